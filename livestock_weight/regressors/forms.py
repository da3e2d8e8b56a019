"""Fitted models as plain arrays. NumPy alone evaluates them, so a run needs no library to parse or unpickle it.

Each is called with measurements (N, F) and gives (N,) kg.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

BLOCK = 2_000_000  # entries of the largest temporary array


@dataclass(frozen=True)
class PowerLaw:
    """log kg = intercept + the sum of slope x log(size) + the sum of slope x any other value."""

    sized: np.ndarray  # (F,) bool
    slopes: np.ndarray  # (F,)
    intercept: np.ndarray  # ()

    def __call__(self, values: np.ndarray) -> np.ndarray:
        return np.exp(np.log(values, out=values.copy(), where=self.sized) @ self.slopes + self.intercept)


@dataclass(frozen=True)
class Polynomial:
    powers: np.ndarray  # (T, F) of each measurement in each term
    centre: np.ndarray  # (F,) taken from the measurements first
    slopes: np.ndarray  # (T,)
    intercept: np.ndarray  # ()

    def __call__(self, values: np.ndarray) -> np.ndarray:
        blocks = _blocks(values - self.centre, len(self.powers))
        return np.concatenate([multiply_out(block, self.powers) @ self.slopes for block in blocks]) + self.intercept


@dataclass(frozen=True)
class Kernel:
    """A sum of Gaussian bumps, exp(-distance^2), in a space where each measurement is divided by its `scale`."""

    scale: np.ndarray  # (F,)
    centres: np.ndarray  # (S, F), already divided
    heights: np.ndarray  # (S,)
    intercept: np.ndarray  # ()

    def __call__(self, values: np.ndarray) -> np.ndarray:
        blocks = _blocks(values / self.scale, self.centres.size)
        bumps = (np.exp(-np.square(block[:, None] - self.centres).sum(2)) @ self.heights for block in blocks)
        return np.concatenate(list(bumps)) + self.intercept


@dataclass(frozen=True)
class Trees:
    """A sum of trees, whose nodes lie in one list. Values are compared as float32, which the libraries were given."""

    roots: np.ndarray  # (T,)
    columns: np.ndarray  # (M,) that each node asks about; -1 at a leaf
    numbers: np.ndarray  # (M,) the highest value that goes to the first child; at a leaf, its kg
    children: np.ndarray  # (M, 2)
    intercept: np.ndarray  # ()

    def __post_init__(self) -> None:
        if ((self.children.min(1) <= np.arange(len(self.children))) & (self.columns >= 0)).any():
            raise ValueError("A child must follow its parent, or the way down might not end.")

    def __call__(self, values: np.ndarray) -> np.ndarray:
        blocks = _blocks(values.astype(np.float32), len(self.roots))
        return np.concatenate([self._descend(block) for block in blocks]) + self.intercept

    def _descend(self, values: np.ndarray) -> np.ndarray:
        nodes = np.tile(self.roots, len(values))
        moving = np.flatnonzero(self.columns[nodes] >= 0)
        while len(moving):
            at = nodes[moving]
            above = values[moving // len(self.roots), self.columns[at]] > self.numbers[at]
            nodes[moving] = at = self.children[at, above.view(np.uint8)]
            moving = moving[self.columns[at] >= 0]
        return self.numbers[nodes].reshape(len(values), len(self.roots)).sum(1)


Form = PowerLaw | Polynomial | Kernel | Trees
FORMS: dict[str, type[Form]] = {form.__name__: form for form in (PowerLaw, Polynomial, Kernel, Trees)}


def multiply_out(values: np.ndarray, powers: np.ndarray) -> np.ndarray:
    """(N, F) and (T, F) to (N, T)."""
    terms = np.ones((len(values), len(powers)))
    for column, own in zip(values.T, powers.T, strict=True):
        terms[:, own > 0] *= column[:, None] ** own[own > 0]
    return terms


def _blocks(values: np.ndarray, entries_a_row: int) -> Iterator[np.ndarray]:
    step = max(BLOCK // max(entries_a_row, 1), 1)
    return (values[start : start + step] for start in range(0, max(len(values), 1), step))
