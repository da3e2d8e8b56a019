# @package _global_
usual_minutes: 0.2

model:
  name: lwen_plus
  architecture: lwen_plus
  waves: 512
  smoothness: 2.0

task:
  kind: regression
  closed_form: 12000 # examples from which the law starts; 0 for none
  augment: {rotation: 0.0, flip: false, points: 128, random_points: false, noise: 2.0}

train:
  steps: 1500
  max_minutes: 2.0
  batch_size: 64
  learning_rate: 2e-2
  validations: 1
  loss_weights: {weight: 1.0, penalty: 8.0}

budgets:
  paper: # there is no paper: this is a long schedule for large data sets
    train: {steps: 20000, batch_size: 128, validations: 10}
