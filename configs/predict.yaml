defaults:
  - common
  - source_keys
  - _self_

contour: null # a run folder or an export
weight: null # another; without it animals are outlined but not weighed
keypoints: null # a run; only animals whose keypoints it all finds are then weighed
backfat: null # a run, given alone: source is then photos of sows
reject: true # outlines that cannot be trusted get no weight
overlays: true
max_fps: null # look at no more frames a second than this
reconnect_seconds: 300.0 # for so long, a dropped stream is tried again
runtime: auto # onnx or torch
