# @package _global_
# What PMEM's two R-CNNs share. On a laptop their pyramid and heads are a quarter as wide; the backbone is whole.
usual_minutes: 8.0

model:
  backbone: improved_resnet # or resnet50.tv_in1k, or convnext_tiny.fb_in1k
  width: 64
  proposals: 100
  samples: 32
  max_animals: 100 # an image

task:
  input_size: 480 # the long side; less where animals would not fit a crop
  outlines_a_view: null
  least_shown: 0.4 # cut animals are what the gate has to know
  validation_frames: 64
  augment: {crop: 128, scale: [0.8, 1.2], rotate: 0.0, colour: 0.3, paste: 0.0}

train:
  steps: 1500
  max_minutes: 12.0
  batch_size: 2
  learning_rate: 5e-4
  weight_decay: 0.05
  warmup: 0.05
  hold: 0.3
  clip_norm: 10.0
  pretrained: true
  frozen: [stride8]
  frozen_statistics: true
  validations: 3
  loss_weights: {objectness: 1.0, rpn_box_reg: 1.0, classifier: 1.0, box_reg: 1.0}

budgets:
  smoke:
    model: {max_animals: 2, proposals: 10}
    task: {input_size: 64, validation_frames: 2, augment: {crop: 64}}
    train: {steps: 2}
    export: false # tracing takes longer than this training; the verb `export` does it
  paper: # Table 1, which does not say when the rate falls
    model: {width: 256, proposals: 1000, samples: 512}
    task: {input_size: 1344, validation_frames: null, augment: {crop: null}}
    train: {steps: 9000, batch_size: 4, learning_rate: 1e-4, milestones: [0.667, 0.917], decay: 0.1, frozen: [], validations: 18}
