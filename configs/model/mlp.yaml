# @package _global_
defaults:
  - /shared/weight_baseline
  - _self_

model:
  name: mlp
  architecture: mlp
  width: 2000

train:
  steps: 2000
  learning_rate: 3e-4
