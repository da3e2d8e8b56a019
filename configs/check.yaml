defaults:
  - common
  - data_keys
  - _self_
  - data: simulated

source: null # in place of a data set: a sheet, or photos and videos, which are decoded to their ends
