# @package _global_
defaults:
  - /shared/backfat_recipe
  - _self_

usual_minutes: 5.0

model:
  name: backfat_vit
  architecture: vit
  width: 1024
  depth: 6
  heads: 16
  patch: 32

task:
  closed_form: 1000

train:
  steps: 600
  optimiser: adamw
  learning_rate: 5e-5

budgets:
  smoke:
    model: {width: 64, depth: 2}
