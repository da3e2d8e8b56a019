# @package _global_
defaults:
  - yolact
  - _self_

model:
  name: yolact_r101
  backbone: resnet101.tv_in1k
