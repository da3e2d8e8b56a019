defaults:
  - common
  - data_keys
  - _self_
  - data: simulated

table: ??? # such as cien_lwen/3, or cien_lwen, all, your own YAML file, or a [list] of these
budget: laptop # smoke, laptop or paper
seeds: 1 # more give a mean and a standard deviation
repeats: null # random splits, of a table that repeats its split; by default the paper's number, or 1 at smoke
plan_only: false
runs_dir: runs/reproduce # where runs are kept, and found again by any table that needs them
contour: null # weigh this run's outlines, and train no contour model for that
other_pens: null # [ROOT,ROOT] of two more pens, for the test across pens
device: auto

train: # for every run; null leaves each model its own
  epochs: null
  steps: null
  max_minutes: null
  pretrained: null
  precision: null
  workers: null
changes: {} # any key of `train` for one model or all: +changes.e2ec.train.pretrained=false
