# @package _global_
defaults:
  - /shared/tabular
  - _self_

model:
  name: svm
  architecture: svm
  epsilon: 0.1 # standard deviations of weight, within which an error costs nothing
  cost: null # this and gamma are chosen over folds of the training animals
  gamma: null

search_space:
  model:
    epsilon: 0.01..0.5
    cost: 0.1..100.0
    gamma: 0.003..3.0
