defaults:
  - common
  - _self_

run: ??? # a run folder
