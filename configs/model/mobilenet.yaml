# @package _global_
defaults:
  - resnet
  - _self_

usual_minutes: 1.8

model:
  name: mobilenet
  backbone: mobilenetv2_100.ra_in1k

task:
  input: mask # or segmented
  input_size: 96

train:
  steps: 900
  learning_rate: 1e-3
  frozen: [conv_stem, bn1, blocks.0]
  frozen_statistics: false
