# @package _global_
defaults:
  - /shared/contour_baseline
  - _self_

model:
  name: yolact
  architecture: yolact
  backbone: resnet50.tv_in1k

train:
  loss_weights: {classes: 1.0, boxes: 1.5, masks: 6.125, semantic: 1.0}
