defaults:
  - override hydra/job_logging: none
  - override hydra/hydra_logging: none
  - _self_

output_dir: null # a new folder under runs/ or outputs/
overwrite: false # replace earlier results in output_dir

hydra:
  run:
    dir: .
  output_subdir: null
  help:
    template: |
      Usage: livestock-weight ${hydra.job.config_name} key=value ...

      Keys and their defaults (??? must be given; docs/usage.md explains them):

      $CONFIG
