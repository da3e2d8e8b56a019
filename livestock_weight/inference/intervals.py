"""90% intervals by split conformal prediction, where the unit is an animal and never a frame."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

COVERAGE = 0.9
LEAST_ANIMALS = 9  # with fewer, even the largest error gives less than 90%
DRAWS = 501


class Residual(NamedTuple):
    """Of one held-out outline."""

    key: str  # of its label
    animal_id: str
    log_ratio: float  # predicted to true


@dataclass(frozen=True)
class Intervals:
    """A track gets the interval of one outline. Its frames share the animal's build, the light and the floor, and so
    most of their error: an interval that narrowed with their number would cover too little."""

    animals: int  # that it was calibrated on
    half_width: float | None = None  # of the logarithm of weight
    lack: str = ""  # why there is none

    @classmethod
    def calibrate(cls, residuals: Sequence[Residual]) -> "Intervals":
        """One error is drawn for each animal, which makes them exchangeable, and the conformal rank is taken.

        The median of many such draws removes the luck of one (after Dunn, Wasserman and Ramdas, 2023).
        """
        animals = defaultdict(list)
        for each in residuals:
            animals[each.animal_id].append(abs(each.log_ratio))
        if len(animals) < LEAST_ANIMALS:
            lack = f"a 90% interval needs {LEAST_ANIMALS} held-out animals with ids, and there are {len(animals)}"
            return cls(len(animals), lack=lack)
        random, rank = np.random.default_rng(0), math.ceil(COVERAGE * (len(animals) + 1) - 1e-9)
        errors = np.stack([random.choice(own, DRAWS) for own in animals.values()], 1)
        return cls(len(animals), float(np.median(np.sort(errors)[:, rank - 1])))

    def around(self, weight: float | None) -> tuple[float, float] | None:
        if weight is None or self.half_width is None:
            return None
        return weight * math.exp(-self.half_width), weight * math.exp(self.half_width)
