# @package _global_
defaults:
  - /shared/tabular
  - _self_

model:
  name: ridge
  architecture: ridge
  terms: boxes # products of a height, a width and a length; or pairs, or plain
  penalty: null # chosen over folds of the training animals

search_space:
  model:
    terms: [boxes, pairs, plain]
    penalty: 0.0001..100.0
