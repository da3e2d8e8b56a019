# @package _global_
defaults:
  - /shared/pmem_detector
  - override /data: aisle
  - _self_

model:
  name: pmem_mask
  architecture: mask_rcnn

task:
  kind: segmentation

train:
  loss_weights: {mask: 1.0}
