format: simulated
root: null # data/simulated/<settings>, made on first use
split_by: animal
pen: {groups: 12, pigs_per_group: 5, days: 21, frames_per_day: 5, width: 768, seed: 0}
