# @package _global_
# Models from body measurements to weight. They are fitted at once, so the `train` keys do not apply.
usual_minutes: 0.5

task:
  kind: tabular

data:
  herd: {animals: 45, scans: 95, seed: 0} # with data=simulated: standing cattle, measured from above

train: {batch_size: null, learning_rate: null}

budgets:
  paper: {}
  smoke:
    data:
      herd: {animals: 12, scans: 14}
