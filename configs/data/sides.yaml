format: simulated
root: null # data/simulated/<settings>, made on first use
split_by: animal
sides: {animals: 300, scans_an_animal: 1, noise_m: 0.003, both_sides: 0.25, seed: 0}
