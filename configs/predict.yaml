defaults:
  - common
  - _self_

contour: ??? # a run folder or an export
weight: null # another; without it animals are outlined but not weighed
source: ??? # an image, or a folder of them
min_score: 0.3
overlays: true
runtime: auto # onnx or torch
device: auto
