# @package _global_
# CNN-ViT's recipe, which its ablations and baselines share.
defaults:
  - override /data: sows

model:
  log_output: true

task:
  kind: regression
  input: auto # the photo of a sow; of outlined animals, the segmented image, or the mask where there are no photos
  input_size: 64 # a stall is stretched to a square of this side; of other pictures, the long side
  loss: mse
  closed_form: 2000 # examples for the least-squares fits before and after training; 0 for none
  # Of these, photos heed only `flip`, which also shifts them a little and varies their exposure.
  augment: {rotation: 10.0, flip: true, points: 128, random_points: false, noise: 0.0}

train:
  steps: 1500
  max_minutes: 12.0
  batch_size: 16
  optimiser: muon
  learning_rate: 8e-3
  weight_decay: 0.05
  warmup: 0.05
  clip_norm: 20.0
  validations: 1
  loss_weights: {weight: 1.0}

budgets:
  smoke:
    task: {closed_form: 32, input_size: 32}
    train: {steps: 2, batch_size: 4}
    data:
      sows: {sows: 20, frames_per_sow: 2, width: 96}
  paper:
    model: {log_output: false}
    task:
      input_size: 224 # the paper does not say, but its baselines' FLOPs are of this size
      closed_form: 0
      augment: {rotation: 0.0, flip: false}
    data:
      sows: {frames_per_sow: 90, width: 1280}
    train:
      epochs: 30
      optimiser: adam
      learning_rate: 1e-3
      weight_decay: 0.0
      warmup: 0.0
      milestones: [0.5, 0.75]
      clip_norm: null
      validations: 30
