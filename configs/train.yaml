# A model's file sets its recipe at the laptop budget, and under `budgets` what the other budgets change.
defaults:
  - common
  - data_keys
  - _self_
  - data: simulated
  - model: cien_fast

budget: laptop # smoke, laptop or paper
seed: 0
init_from: null # a run whose trained backbone this one starts from
device: auto # cpu, cuda or cuda:N
export: true # after training: the ONNX file, and the held-out results that intervals are calibrated on
usual_minutes: 12.0 # that the model's laptop recipe takes on 2 cores; only for `reproduce`'s estimate
resume: false # go on with the run in output_dir

train:
  # Training ends at the first of these three. Any that you give replace all of the budget's.
  epochs: null
  steps: null
  max_minutes: null # the whole learning-rate schedule is fitted into this time
  batch_size: ???
  optimiser: adamw # adam, adamw or muon
  learning_rate: ???
  weight_decay: 0.0
  warmup: 0.02 # share of the schedule
  hold: 0.0 # share at the full rate, before a linear fall to 0
  milestones: null # or shares at which the rate is multiplied by `decay`
  decay: 0.1
  clip_value: null
  clip_norm: null
  loss_weights: {}
  pretrained: false # start the backbone from ImageNet weights
  pretrained_from: null # or from those of a shallower relative, by timm's name
  frozen: [] # backbone layers that then keep those weights; early ones are costly to train and need it least
  frozen_statistics: false # the backbone's batch norms then keep ImageNet's statistics, as small batches need
  precision: auto # bf16 where the hardware has it, otherwise fp32
  validations: 4 # evenly spaced; the best one's weights are kept
  workers: null # none on a CPU, up to 8 on a GPU

budgets:
  laptop: {}
  smoke:
    train: {steps: 10, pretrained: false, validations: 1}
    data:
      pen: {groups: 4, days: 3, frames_per_day: 2}
      aisle: {pigs: 9, drives: 1, frames_a_drive: 4, width: 336}
