defaults:
  - common
  - _self_

kind: photos # of a pen; or video, aisle, sows, sides or pasture

pen:
  groups: 12
  pigs_per_group: 5
  days: 21
  frames_per_day: 5
  width: 768
  seed: 0
  camera_height_m: 2.72
  camera_tilt_deg: 0.0

aisle: {pigs: 117, pigs_a_drive: 3, drives: 3, frames_a_drive: 8, width: 672, seed: 0}
sows: {sows: 106, frames_per_sow: 12, width: 320, noise_mm: 0.8, seed: 0}
sides: {animals: 300, scans_an_animal: 1, lightest_kg: 150.0, heaviest_kg: 800.0, noise_m: 0.003, both_sides: 0.25, seed: 0}
pasture: {animals: 24, points: 1500000, seed: 0}

video: # of one group, from the pen's camera
  days: 3 # two weeks apart
  seconds: 20.0
  fps: 10.0
  labels: false # also write each frame with its true outlines, ids and weights, as COCO
