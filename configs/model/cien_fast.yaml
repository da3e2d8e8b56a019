# @package _global_
usual_minutes: 10.0

model:
  name: cien_fast
  architecture: cien_fast
  backbone: mobilenetv4_conv_small.e2400_r224_in1k
  taps: [0, 1, 2]
  neck: [64, 32]
  width: 64
  points: [32, 64]
  probes: [5.0, 2.5]
  max_animals: 100 # an image

task:
  kind: segmentation
  input_size: 480 # the long side; less where animals would not fit a crop
  heat_map: shaped
  contour_loss: ordered
  outlines_a_view: 3
  validation_frames: 48
  augment: {crop: 128, scale: [0.7, 1.25], rotate: 0.7, colour: 0.3, paste: 0.7}

train:
  steps: 5000
  max_minutes: 12.0
  batch_size: 12
  optimiser: muon
  learning_rate: 4e-3
  weight_decay: 0.05
  hold: 0.3
  clip_norm: 10.0
  pretrained: true
  frozen: [conv_stem, bn1]
  loss_weights: {heat: 1.0, initial: 2.0, coarse: 3.0, fine: 4.0, quality: 2.0, regions: 5.0}

budgets:
  paper: # there is no paper: this is a long schedule for a GPU
    task: {validation_frames: null}
    train: {steps: 30000, batch_size: 32, validations: 20}
