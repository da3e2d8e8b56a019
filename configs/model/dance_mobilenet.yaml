# @package _global_
defaults:
  - dance
  - _self_

model:
  name: dance_mobilenet
  backbone: mobilenetv2_100.ra_in1k

train:
  learning_rate: 3e-4
  frozen: [conv_stem, bn1, blocks.0, blocks.1]
