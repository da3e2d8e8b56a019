# @package _global_
defaults:
  - /shared/tabular
  - _self_

model:
  name: lightgbm
  architecture: lightgbm
  trees: 100
  leaves: 31
  leaf_rows: 20
  learning_rate: 0.1

search_space:
  model:
    trees: 30..500
    leaves: 2..31
    leaf_rows: 2..30
    learning_rate: 0.01..0.3

budgets:
  smoke:
    model: {trees: 10}
