# @package _global_
defaults:
  - /shared/weight_baseline
  - _self_

usual_minutes: 0.8

model:
  name: mlp
  architecture: mlp
  width: 2000

train:
  steps: 2000
  learning_rate: 3e-4
