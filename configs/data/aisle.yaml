format: simulated
root: null # data/simulated/<settings>, made on first use
split_by: auto # its files' own 7:2:1, by pig
aisle: {pigs: 117, pigs_a_drive: 3, drives: 3, frames_a_drive: 8, width: 672, seed: 0}
