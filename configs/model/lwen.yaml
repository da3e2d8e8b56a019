# @package _global_
defaults:
  - /shared/lwen_recipe
  - _self_

usual_minutes: 0.7

model:
  name: lwen
  architecture: lwen
  width: 512
