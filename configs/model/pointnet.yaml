# @package _global_
defaults:
  - override /data: sides

usual_minutes: 2.0

model:
  name: pointnet
  architecture: pointnet
  width: 16 # of the first layers; the others are multiples
  transforms: true # the two T-Nets

task:
  kind: parts
  points: 512 # a cloud
  cross_sampling: true # twenty clouds of each scan, or else one
  # Standard deviations: degrees, a share, and shares of the scan's radius.
  augment: {mirror: true, rotation: 3.0, stretch: 0.05, bend: 0.02, shift: 0.02}

train:
  steps: 2000
  max_minutes: 12.0
  batch_size: 16
  optimiser: muon
  learning_rate: 5e-3
  weight_decay: 0.02
  validations: 8
  loss_weights: {parts: 1.0, penalty: 0.001}

budgets:
  smoke:
    train: {steps: 30}
    task: {points: 128}
    data:
      sides: {animals: 8}
  paper:
    model: {width: 64}
    task:
      points: 1024
      # The paper has only cross-sampling. Mirroring stays, because PCA leaves open which way the head points.
      augment: {rotation: 0.0, stretch: 0.0, bend: 0.0, shift: 0.0}
    train:
      {epochs: 1000, batch_size: 64, optimiser: adam, learning_rate: 1e-3, weight_decay: 0.0, warmup: 0.0,
       milestones: [], validations: 100, precision: fp32}
    data:
      sides: {animals: 100}
