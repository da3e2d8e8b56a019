# @package _global_
defaults:
  - /shared/contour_baseline
  - _self_

model:
  name: dance
  architecture: dance
  backbone: resnet50.tv_in1k
  outlines_a_step: 2

train:
  learning_rate: 7e-5
  loss_weights: {classes: 1.0, boxes: 1.0, centreness: 1.0, edges: 1.0, snakes: 10.0}

budgets:
  paper:
    model: {outlines_a_step: 100}
