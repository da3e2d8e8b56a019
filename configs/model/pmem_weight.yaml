# @package _global_
defaults:
  - /shared/weight_baseline
  - override /data: aisle
  - _self_

usual_minutes: 4.0

model:
  name: pmem_weight
  architecture: image_cnn
  backbone: improved_resnet # or resnet50.tv_in1k, or convnext_tiny.fb_in1k

task:
  input: mask
  input_size: 112 # the long side
  closed_form: 1500
  augment: {rotation: 10.0}

train:
  steps: 400
  batch_size: 8
  learning_rate: 1e-4
  warmup: 0.1
  pretrained: true
  frozen: [stride8]
  frozen_statistics: true
  validations: 3

budgets:
  smoke:
    task: {closed_form: 8, input_size: 64}
    train: {steps: 2, batch_size: 2}
    export: false
  paper: # Table 4, which names neither the optimiser nor when the rate falls
    task: {input_size: 448}
    train: {epochs: 800, batch_size: 1, learning_rate: 0.0025, weight_decay: 5e-4, frozen: []}
