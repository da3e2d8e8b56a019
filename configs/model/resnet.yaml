# @package _global_
defaults:
  - /shared/weight_baseline
  - _self_

usual_minutes: 2.5

model:
  name: resnet
  architecture: image_cnn
  backbone: resnet18.tv_in1k

task:
  input: segmented # or mask
  input_size: 80 # the long side
  closed_form: 2000

train:
  steps: 450
  batch_size: 16
  learning_rate: 2e-4
  pretrained: true
  frozen: [conv1, bn1]
  frozen_statistics: true

budgets:
  smoke:
    task: {closed_form: 50}
    train: {steps: 4}
  paper:
    task: {input_size: 768}
    train: {frozen: [], frozen_statistics: false}
