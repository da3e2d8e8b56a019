defaults:
  - common
  - data_keys
  - _self_
  - data: null # the run's own data and split

run: ??? # a run folder or an export
contour: null # score a weight run on this run's outlines, not on the labels
keypoints: null # with contour=, a run: also the errors with and without its gate
split: null # test, or val where there is no test; all scores every frame
view: original # for a weight run: flipping, rotation or shifting; for an image model also crop, flat or erosion
track: false # score tracks through the split's numbered frames
fps: 10.0 # at which those were numbered
runtime: auto # onnx or torch
device: auto
