# @package _global_
defaults:
  - /shared/tabular
  - _self_

model:
  name: stepwise_bic
  architecture: stepwise
  criterion: bic
  terms: boxes # products of a height, a width and a length; or pairs, or plain

search_space:
  model:
    terms: [boxes, pairs, plain]
