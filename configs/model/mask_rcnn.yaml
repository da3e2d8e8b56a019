# @package _global_
defaults:
  - /shared/contour_baseline
  - _self_

model:
  name: mask_rcnn
  architecture: mask_rcnn
  backbone: resnet50.tv_in1k
  width: 256 # of the pyramid and the heads
  proposals: 100
  samples: 16

train:
  frozen: [stride4]
  loss_weights: {objectness: 1.0, rpn_box_reg: 1.0, classifier: 1.0, box_reg: 1.0, mask: 1.0}

budgets:
  smoke:
    model: {proposals: 10}
  paper:
    model: {proposals: 1000, samples: 512}
