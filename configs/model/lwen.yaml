# @package _global_
defaults:
  - /shared/lwen_recipe
  - _self_

model:
  name: lwen
  architecture: lwen
  width: 512
