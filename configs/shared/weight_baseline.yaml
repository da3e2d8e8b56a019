# @package _global_
# The baselines of LWEN's Table 3 get LWEN's data, augmentation and aids, and at the paper's budget its recipe.
defaults:
  - /shared/lwen_recipe
  - _self_

task:
  augment: {points: 128}

train:
  steps: 700
  learning_rate: 1e-3
  weight_decay: 0.01
