# @package _global_
defaults:
  - /shared/tabular
  - _self_

model:
  name: lasso
  architecture: lasso
  terms: boxes # products of a height, a width and a length; or pairs, or plain
  penalty: null # chosen over folds of the training animals

search_space:
  model:
    terms: [boxes, pairs, plain]
    penalty: 0.01..30.0
