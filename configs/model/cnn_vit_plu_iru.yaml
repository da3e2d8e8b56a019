# @package _global_
defaults:
  - cnn_vit
  - _self_

model:
  name: cnn_vit_plu_iru
  lvit: false
