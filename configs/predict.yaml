defaults:
  - common
  - source_keys
  - _self_

contour: ??? # a run folder or an export
weight: null # another; without it animals are outlined but not weighed
reject: true # outlines that cannot be trusted get no weight
overlays: true
max_fps: null # look at no more frames a second than this
reconnect_seconds: 300.0 # for so long, a dropped stream is tried again
runtime: auto # onnx or torch
