"""What a regressor learns from, and its division by animal."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from livestock_weight.errors import UserError

TUNING_FOLDS = 10  # as in the UAV paper
ENOUGH_ROWS, ENOUGH_ANIMALS = 400, 100  # held out, to tune or calibrate on

Split = tuple[np.ndarray, np.ndarray]  # the rows to fit, and those held out


@dataclass(frozen=True)
class Examples:
    values: np.ndarray  # (N, F) float64, with no gaps
    weights: np.ndarray  # (N,) kg
    animals: np.ndarray  # (N,) whole numbers, equal for the rows of one animal
    kinds: Sequence[str]  # of each column: height, width, length, girth, area, volume or other
    names: Sequence[str]
    seed: int = 0

    def __getitem__(self, rows: np.ndarray) -> "Examples":
        return replace(self, values=self.values[rows], weights=self.weights[rows], animals=self.animals[rows])

    def tuning_splits(self) -> list[Split]:
        return inner_splits(self.animals, TUNING_FOLDS, self.seed)


def deal_folds(animals: np.ndarray, folds: int, seed: int) -> np.ndarray:
    """Each row's fold. The animals are shuffled and dealt out in turn."""
    distinct, index = np.unique(animals, return_inverse=True)
    return (np.random.default_rng(seed).permutation(len(distinct)) % folds)[index]


def splits_of(fold_of: np.ndarray) -> Iterator[Split]:
    return ((np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold)) for fold in range(fold_of.max() + 1))


def inner_splits(animals: np.ndarray, folds: int, seed: int) -> list[Split]:
    """All the folds of a small herd, and of a large one only as many as hold out enough."""
    share = max(ENOUGH_ROWS / len(animals), ENOUGH_ANIMALS / len(np.unique(animals)))
    return list(itertools.islice(splits_of(deal_folds(animals, folds, seed)), math.ceil(share * folds)))


def standardise(columns: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The columns with mean 0 and variance 1, and the centres and scales that made them so. A constant one is 0."""
    centre, scale = columns.mean(0), np.where(np.ptp(columns, axis=0) > 0, columns.std(0), 1.0)
    return (columns - centre) / scale, centre, scale


def check_range(least: float, most: float, **settings: float | None) -> None:
    for name, value in settings.items():
        if value is not None and not (isinstance(value, int | float) and least <= value <= most):
            raise UserError(f"model.{name}={value} is out of range.", f"Give a number from {least:g} to {most:g}.")
