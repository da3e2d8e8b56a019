# @package _global_
# LWEN's recipe, which its baselines share.
model:
  log_output: true

task:
  kind: regression
  closed_form: 12000 # examples for the least-squares fits before and after training; 0 for none
  augment: {rotation: 180.0, flip: true, points: 32, random_points: false, noise: 2.0, blur: 0.03, wobble: 0.03}

train:
  steps: 300
  max_minutes: 12.0
  batch_size: 32
  learning_rate: 1e-4
  clip_norm: 20.0
  validations: 1
  loss_weights: {weight: 1.0}

budgets:
  smoke:
    task: {closed_form: 200}
  paper:
    model: {log_output: false}
    task:
      closed_form: 0
      augment: {points: 128, random_points: true, blur: 0.0, wobble: 0.0}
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
