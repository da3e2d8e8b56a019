defaults:
  - common
  - source_keys
  - _self_

contour: null # a run that outlines the kept frames, for you to correct
data:
  weigh_sheet: null
duplicates: ssim # PMEM's way; or phash, CIEN-LWEN's; or none
threshold: null # 0.85 for ssim, and a distance of 15 for phash
drop_blurred: true
blur_tolerance: 0.25 # a frame this near to its video's sharpest tenth is never blurred; 0 is about PMEM's own cut
seed: 0
