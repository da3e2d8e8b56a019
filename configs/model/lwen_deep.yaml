# @package _global_
defaults:
  - lwen
  - _self_

usual_minutes: 2.5

model:
  name: lwen_deep
  architecture: lwen_deep
  layers: 6
  points: 32 # the layers between cannot be folded, and cost 4 GFLOP an outline at 128

task:
  closed_form: 3000

train:
  batch_size: 8

budgets:
  smoke:
    task: {closed_form: 40}
  paper:
    model: {points: 128}
