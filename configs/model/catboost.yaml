# @package _global_
defaults:
  - /shared/tabular
  - _self_

model:
  name: catboost
  architecture: catboost
  trees: 1000
  depth: 6
  learning_rate: null # CatBoost's own choice for the number of rows

search_space:
  model:
    trees: 100..1000
    depth: 2..7
    learning_rate: 0.01..0.3

budgets:
  smoke:
    model: {trees: 10}
