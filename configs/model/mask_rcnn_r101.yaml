# @package _global_
defaults:
  - mask_rcnn
  - _self_

model:
  name: mask_rcnn_r101
  backbone: resnet101.tv_in1k
