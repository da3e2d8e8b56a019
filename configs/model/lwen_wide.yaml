# @package _global_
defaults:
  - lwen
  - _self_

model:
  name: lwen_wide
  width: 1024
