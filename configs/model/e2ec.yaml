# @package _global_
defaults:
  - /shared/snake_baseline
  - _self_

model:
  name: e2ec
  architecture: e2ec

train:
  loss_weights: {heat: 1.0, initial: 0.1, coarse: 0.1, snakes: 1.0}
