"""90% intervals by split conformal prediction, where the unit is an animal and never a frame."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

COVERAGE = 0.9
LEAST_ANIMALS = 9  # with fewer, even the largest error gives less than 90%
MOST_VIEWS = 3  # further views hardly help: what is left is the animal's own build
DRAWS = 501


class Residual(NamedTuple):
    """Of one held-out outline."""

    key: str  # of its label
    animal_id: str
    day: str
    log_ratio: float  # predicted to true


@dataclass(frozen=True)
class Intervals:
    animals: int  # that it was calibrated on
    half_widths: tuple[float, ...] = ()  # of the logarithm of weight, for a median of 1, 2 and 3 or more views
    lack: str = ""  # why there are none

    @classmethod
    def calibrate(cls, residuals: Sequence[Residual]) -> "Intervals":
        """One error is drawn for each animal, which makes them exchangeable, and the conformal rank is taken.

        The median of many such draws removes the luck of one (after Dunn, Wasserman and Ramdas, 2023).
        """
        animals: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
        for each in residuals:
            animals[each.animal_id][each.day].append(each.log_ratio)
        if len(animals) < LEAST_ANIMALS:
            lack = f"a 90% interval needs {LEAST_ANIMALS} held-out animals with ids, and there are {len(animals)}"
            return cls(len(animals), lack=lack)
        random, rank, widths = np.random.default_rng(0), math.ceil(COVERAGE * (len(animals) + 1) - 1e-9), []
        for views in range(1, MOST_VIEWS + 1):
            errors = np.stack([_draw(list(days.values()), views, random) for days in animals.values()], 1)
            widths.append(float(np.median(np.sort(errors)[:, rank - 1])))
        return cls(len(animals), tuple(widths))

    def around(self, weight: float | None, views: int) -> tuple[float, float] | None:
        if weight is None or not self.half_widths:
            return None
        factor = math.exp(self.half_widths[min(views, MOST_VIEWS) - 1])
        return weight / factor, weight * factor


def _draw(days: list[list[float]], views: int, random: np.random.Generator) -> np.ndarray:
    """(DRAWS,) errors of the median of so many of one day's frames; an animal with fewer gives what it has."""
    views = min(views, max(map(len, days)))
    errors = [
        np.median(np.array(day)[random.random((8, len(day))).argsort()[:, :views]], axis=1)
        for day in days
        if len(day) >= views
    ]
    return np.abs(random.choice(np.concatenate(errors), DRAWS))
