# @package _global_
model:
  name: lwen
  architecture: lwen

task:
  kind: regression
  fit_prior: true
  augment: {rotation: 180.0, flip: true, random_points: true, noise: 2.0, growth: 0.1}

train:
  steps: 6000
  max_minutes: 13.0
  batch_size: 32
  learning_rate: 1e-3
  clip_norm: 20.0
  validations: 10
  loss_weights: {weight: 1.0}

budgets:
  paper:
    task:
      fit_prior: false
      augment: {growth: 0.0}
    train:
      epochs: 400
      batch_size: 128 # 32 on each of 4 GPUs
      optimiser: adam
      learning_rate: 1e-3
      weight_decay: 5e-4
      warmup: 0.025 # 10 epochs
      milestones: [0.2, 0.4, 0.6, 0.8] # epochs 80, 160, 240 and 320
      decay: 0.1
      clip_norm: null
      clip_value: 40.0
      validations: 80
