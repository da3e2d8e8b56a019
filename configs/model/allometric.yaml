# @package _global_
defaults:
  - /shared/tabular
  - _self_

model:
  name: allometric
  architecture: allometric
  huber: 1.345 # standard deviations, beyond which an error counts by its size and not its square

search_space:
  model:
    huber: 0.5..4.0
