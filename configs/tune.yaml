# Every key of `train` sets what the trials share.
defaults:
  - train
  - _self_

trials: 20 # in all; the first has the model's own settings, where the search allows them
search: {} # replaces the model's own: +search.train.learning_rate=1e-4..1e-2 '+search.model.width=[32,64]'
prune: true # end a trial that is behind the median of the earlier ones
