# The keys of every data format; docs/data.md explains them.
data:
  format: null
  root: null
  weigh_sheet: null
  date_order: null # day_first or month_first
  split_by: null # auto, user, paper, animal, day or image
  split_seed: null
  folds: null # cross-validate in this many parts
  fold: null # only this part, from 0
  max_train_kg: null # train and validate below this weight, and test above it
