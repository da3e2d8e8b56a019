defaults:
  - common
  - data_keys
  - _self_
  - data: null # a few weighed animals, outlined in the new camera's frames

run: null # the weight run
weight: null # another name for it
contour: null # the run whose outlines it will be given
animals: null # use only so many of the data's
trained_camera: {height_m: null, fov_deg: null} # or, with no data: height above the floor, and angle of the long side
camera: {height_m: null, fov_deg: null, frame_size: null}
back_height_m: 0.45 # of the animals' widest part
device: auto
