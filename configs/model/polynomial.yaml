# @package _global_
defaults:
  - /shared/tabular
  - _self_

model:
  name: polynomial
  architecture: polynomial
  degree: 2

search_space:
  model:
    degree: 1..3
