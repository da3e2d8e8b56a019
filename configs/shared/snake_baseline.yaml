# @package _global_
defaults:
  - /shared/contour_baseline
  - _self_

model:
  backbone: dla34.in1k
  neck:
    deformable: false # several times slower on a CPU

task:
  outlines_a_view: 1

train:
  batch_size: 3
  learning_rate: 1e-3
  clip_norm: 20.0
  frozen: []
  frozen_statistics: false

budgets:
  paper:
    model:
      neck: {deformable: true}
