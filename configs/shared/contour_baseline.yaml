# @package _global_
# What the baselines of CIEN's Table 2 share. Each sees the same crops as CIEN, for the same time.
model:
  max_animals: 100 # an image

task:
  kind: segmentation
  input_size: 480 # the long side; less where animals would not fit a crop
  outlines_a_view: null
  validation_frames: 8
  augment: {crop: 96, scale: [0.7, 1.25], rotate: 0.7, colour: 0.3, paste: 0.0}

train:
  steps: 3000
  max_minutes: 12.0
  batch_size: 2
  learning_rate: 3e-4
  weight_decay: 0.01
  warmup: 0.08
  hold: 0.3
  clip_norm: 10.0
  pretrained: true
  frozen: [conv1, bn1, layer1]
  frozen_statistics: true
  validations: 1

export: false # tracing these takes longer than a smoke training; the verb `export` does it

budgets:
  smoke:
    model: {max_animals: 2}
    task: {input_size: 96, validation_frames: 2, augment: {crop: 64}}
    train: {steps: 2}
  paper: # the CIEN-LWEN paper gives no recipe for its baselines, so this is CIEN's, from ImageNet weights
    task:
      input_size: 768
      outlines_a_view: null
      validation_frames: null
      augment: {crop: null, scale: [0.6, 1.4], rotate: 0.5, colour: 0.4}
    train:
      epochs: 300
      batch_size: 24
      optimiser: adam
      learning_rate: 1e-4
      weight_decay: 5e-4
      warmup: 0.003
      milestones: [0.16667, 0.33333, 0.5, 0.66667, 0.83333, 0.9]
      decay: 0.5
      clip_norm: null
      clip_value: 40.0
      validations: 60
