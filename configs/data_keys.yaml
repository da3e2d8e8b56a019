# The keys of every data format; docs/data.md explains them.
data:
  format: null
  root: null
  weigh_sheet: null
  target: null # weight or backfat; by default weight, unless the data has backfat alone
  crop: null # of photos of sows: the stall's [left,top,right,bottom], in pixels or in shares of the photo
  date_order: null # day_first or month_first
  split_by: null # auto, user, paper, animal, day or image
  split_seed: null
  folds: null # cross-validate in this many parts
  fold: null # only this part, from 0
  max_train_kg: null # train and validate below this weight, and test above it
