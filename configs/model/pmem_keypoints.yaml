# @package _global_
defaults:
  - /shared/pmem_detector
  - override /data: aisle
  - _self_

model:
  name: pmem_keypoints
  architecture: keypoint_rcnn
  head_layers: 4

task:
  kind: keypoints

train:
  loss_weights: {keypoint: 0.5}

budgets:
  paper:
    model: {head_layers: 8}
