# @package _global_
defaults:
  - resnet_1d
  - _self_

model:
  name: mobilenet_1d
  backbone: mobilenetv2_100.ra_in1k
