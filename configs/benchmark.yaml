defaults:
  - common
  - _self_

contour: null # a trained run or a [list], timed and scored on its own held-out frames
weight: null # a weight run, timed on those runs' outlines
video: null # a video file, timed through `predict` with the first contour run and the weight run
pmem: null # [MASK,KEYPOINTS,WEIGHT] runs, timed and scored beside the first contour run and the weight run
peer: null # a peer's {"mask_ap": ..., "ms_per_frame": ...} from the same frames and machine, or a [list] of such files
sections: [parts, stages, animals, mask_rcnn, commands, clouds] # these need no run; [] leaves only the runs above
models: [cien, cien_fast, lwen, lwen_plus] # for stages, animals and commands
seconds: 1.0 # for each thing timed; a training gets ten times as long
device: auto
