# @package _global_
defaults:
  - /shared/tabular
  - _self_

model:
  name: random_forest
  architecture: random_forest
  trees: 100
  leaf_rows: 2
  share: null # of the measurements that a split chooses among; by default a third or all, by folds of the training animals

search_space:
  model:
    leaf_rows: 1..16
    share: 0.2..1.0

budgets:
  smoke:
    model: {trees: 10, share: 1.0}
  paper:
    model: {trees: 500}
