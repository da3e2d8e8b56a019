defaults:
  - common
  - _self_

pen:
  groups: 12
  pigs_per_group: 5
  days: 21
  frames_per_day: 5
  width: 768
  seed: 0
  camera_height_m: 2.72
  camera_tilt_deg: 0.0
