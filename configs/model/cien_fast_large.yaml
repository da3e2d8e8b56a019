# @package _global_
defaults:
  - cien_fast
  - _self_

usual_minutes: 12.0

model:
  name: cien_fast_large
  neck: [96, 48]
  width: 80
  points: [32, 64, 128]
  probes: [6.0, 3.0, 2.0]

task:
  input_size: 576
  augment: {crop: 160}
