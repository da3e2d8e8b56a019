format: simulated
root: null # data/simulated/<settings>, made on first use
split_by: animal
crop: [0.078125, 0.1875, 0.921875, 0.8125] # the paper's 1080x450 of 1280x720
sows: {sows: 106, frames_per_sow: 12, width: 320, noise_mm: 0.8, seed: 0}
