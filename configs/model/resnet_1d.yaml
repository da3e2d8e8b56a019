# @package _global_
defaults:
  - /shared/weight_baseline
  - _self_

usual_minutes: 1.2

model:
  name: resnet_1d
  architecture: contour_cnn
  backbone: resnet18.a1_in1k

task:
  closed_form: 6000
