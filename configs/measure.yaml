defaults:
  - common
  - _self_

# docs/cattle.md explains these.
source: ??? # a PCD, PLY, LAS, LAZ, OBJ, STL or XYZ file, or a folder of them
weight: null # a run of `train data=table`, or a [list] with one for each posture
parts: null # a PointNet run; the scans are then from the side, with one animal each
units: m # of the files: m, dm, cm, mm, ft or in
up: z # their axis that points up: z, y, x, -z, -y or -x
ground_z: null # in metres, the level of a flat ground that was cut out of the scans
pictures: true
