# @package _global_
defaults:
  - /shared/backfat_recipe
  - _self_

usual_minutes: 4.0

model:
  name: backfat_resnet50
  architecture: image_cnn
  backbone: resnet50.tv_in1k

task:
  closed_form: 1000

train:
  steps: 800
  optimiser: adamw
  learning_rate: 1e-4
  pretrained: true
  frozen: [conv1, bn1]
  frozen_statistics: true

budgets:
  paper:
    train: {pretrained: false, frozen: [], frozen_statistics: false}
