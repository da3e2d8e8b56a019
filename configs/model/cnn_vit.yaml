# @package _global_
defaults:
  - /shared/backfat_recipe
  - _self_

usual_minutes: 2.0

model:
  name: cnn_vit
  architecture: cnn_vit
  kernels1: 128 # of the PLU's four layers
  kernels2: 32
  kernels3: 256
  kernels4: 256
  width: 46 # of a patch
  heads: 1
  reduction: 2 # of keys and values, along each side
  expansion: 3.6
  features: 128
  stride: 4 # of the first layer; the PLU is nearly all of the cost, and this quarters it
  plu: true
  lvit: true
  iru: true

search_space: # the paper's Table 3
  model:
    kernels1: [32, 64, 128, 256]
    kernels2: [32, 64, 128, 256]
    kernels3: [32, 64, 128, 256]
    kernels4: [32, 64, 128, 256]
    features: [32, 64, 128, 256]

budgets:
  paper:
    model: {stride: 2, reduction: 8}
