# @package _global_
defaults:
  - /shared/tabular
  - _self_

model:
  name: stepwise_aic
  architecture: stepwise
  criterion: aic
  terms: boxes # products of a height, a width and a length; or pairs, or plain

search_space:
  model:
    terms: [boxes, pairs, plain]
