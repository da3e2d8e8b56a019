title: PMEM's frame filters
data: aisle
published_on: the paper's aisle
figures:
  - {name: figure-3, kind: sharpness, title: Sharpness of the frames}
  - {name: figure-4, kind: similarity, title: Frames kept at each SSIM threshold}
