# @package _global_
defaults:
  - resnet_1d
  - _self_

usual_minutes: 0.8

model:
  name: mobilenet_1d
  backbone: mobilenetv2_100.ra_in1k
