# @package _global_
usual_minutes: 10.0

model:
  name: cien
  architecture: cien
  neck:
    deformable: false
  refinement: attention # or global, circular or none
  positions: true # the contour positional embedding
  max_animals: 100 # an image
  training_stride: 4 # learn from every fourth point, so that a step can hold more animals

task:
  kind: segmentation
  input_size: 480 # the long side; less where animals would not fit a crop
  heat_map: round
  contour_loss: sinkhorn # or kuhn_munkres; geomloss is sinkhorn's reference
  outlines_a_view: 4
  validation_frames: 48
  augment: {crop: 128, scale: [0.7, 1.25], rotate: 0.7, colour: 0.3, paste: 0.0}

train:
  steps: 3000
  max_minutes: 12.0
  batch_size: 6
  learning_rate: 1.5e-3
  weight_decay: 0.01
  clip_norm: 20.0
  pretrained: true
  frozen: [conv_stem, bn1, blocks.0, blocks.1.0]
  loss_weights: {heat: 1.0, initial: 0.5, coarse: 0.5, fine: 1.0}

budgets:
  smoke:
    model: {max_animals: 3}
    train: {batch_size: 2}
  paper:
    model: {training_stride: 1}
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
      warmup: 0.0
      milestones: [0.16667, 0.33333, 0.5, 0.66667, 0.83333, 0.9] # epochs 50, 100, 150, 200, 250 and 270
      decay: 0.5
      clip_norm: null
      clip_value: 40.0
      pretrained: false
      validations: 60
