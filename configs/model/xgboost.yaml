# @package _global_
defaults:
  - /shared/tabular
  - _self_

model:
  name: xgboost
  architecture: xgboost
  trees: 100
  depth: 6
  learning_rate: 0.3

search_space:
  model:
    trees: 30..500
    depth: 1..6
    learning_rate: 0.01..0.3

budgets:
  smoke:
    model: {trees: 10}
