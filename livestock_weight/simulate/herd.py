"""Individual pigs: their build, their coats and how they grow."""

from dataclasses import dataclass, replace

import numpy as np

from livestock_weight.simulate.body import Body

FIRST_KG, LAST_KG = 33.0, 112.0
# Depth varies between pigs and, with gut fill, between days: together 2.25 % of weight that no outline shows.
DEPTH_SD, FILL_SD = 0.02, 0.01


@dataclass(frozen=True, slots=True)
class Pig:
    animal_id: int
    coat_seed: int
    bodies: tuple[Body, ...]  # one for each weighing


def random_pig(animal_id: int, ages: np.ndarray, rng: np.random.Generator) -> Pig:
    """`ages` run from 0 on the trial's first day to 1 on its last."""
    start, vigour, slender, hams, shoulders, ears, depth = np.clip(rng.normal(size=7), -2.5, 2.5)
    first, last = FIRST_KG * (1 + 0.07 * start), LAST_KG * (1 + 0.03 * start + 0.04 * vigour)
    lag = rng.uniform(0.05, 0.3)  # daily gain rises with age
    bodies = []
    for age in ages:
        length = (1 + 0.02 * slender) * (1.37 - 0.07 * age)  # young pigs are leaner
        build = Body(length, 0.33, 0.41, hams=0.03 * hams, shoulders=0.03 * shoulders, ears=1 + 0.08 * ears)
        body = build.scaled_to(first + (last - first) * (age - lag * age * (1 - age)))
        bodies.append(replace(body, depth_m=body.depth_m * (1 + DEPTH_SD * depth + rng.normal(0, FILL_SD))))
    return Pig(animal_id, int(rng.integers(2**32)), tuple(bodies))
