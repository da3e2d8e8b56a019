# @package _global_
defaults:
  - /shared/snake_baseline
  - _self_

model:
  name: deepsnake
  architecture: deepsnake

train:
  loss_weights: {heat: 1.0, size: 0.1, extremes: 1.0, snakes: 1.0}
