# @package _global_
defaults:
  - lwen
  - _self_

usual_minutes: 1.5

model:
  name: lwen_wide
  width: 1024
