# @package _global_
defaults:
  - cnn_vit
  - _self_

usual_minutes: 0.4

model:
  name: cnn_vit_lvit_iru
  plu: false

search_space:
  model: {kernels1: null, kernels2: null, kernels3: null, kernels4: null}
