"""Measurements that are missing or mistyped, filled in from the animal's others."""

from dataclasses import dataclass

import numpy as np

from livestock_weight.data.plausibility import FAR_FACTOR, FAR_SPREADS
from livestock_weight.regressors.allometric import SD_PER_MAD

SHRINKAGE = 0.05  # of correlations, which keeps their matrix invertible for any herd
DRAWS = 32


@dataclass(frozen=True)
class Build:
    """How a herd's measurements go together: a Gaussian over the logarithms of sizes, and other values as they are."""

    dimensions: np.ndarray  # (F,) 1 for a length, 2 for an area, 3 for a volume, 0 for what is no size
    centre: np.ndarray  # (F,)
    tolerance: np.ndarray  # (F,) how far a logarithm may lie from what the animal's size suggests
    covariance: np.ndarray  # (F, F)

    @classmethod
    def learn(cls, values: np.ndarray, dimensions: np.ndarray) -> "Build":
        logs = _logs(values, dimensions)
        centre = _medians(logs, 0)
        spread = SD_PER_MAD * _medians(np.abs(_disproportion(logs - centre, dimensions)), 0)
        tolerance = np.maximum(FAR_SPREADS * spread, dimensions * np.log(FAR_FACTOR))
        mistyped = np.abs(_disproportion(logs - centre, dimensions)) > tolerance
        apart = np.nan_to_num(np.where(mistyped, 0, logs - centre))
        known = np.sqrt(np.maximum((np.isfinite(logs) & ~mistyped).sum(0), 1))
        covariance = apart.T @ apart / np.outer(known, known)
        covariance = (1 - SHRINKAGE) * covariance + np.diag(SHRINKAGE * covariance.diagonal() + 1e-12)
        return cls(dimensions, centre, tolerance, covariance)

    @property
    def usual(self) -> np.ndarray:
        return self._values(np.zeros(len(self.centre)))

    def mistyped(self, values: np.ndarray) -> np.ndarray:
        """(N, F) bool. A small or large animal is small or large all over, and a slip of the pen is in one place."""
        return np.abs(_disproportion(self._apart(values), self.dimensions)) > self.tolerance

    def without_slips(self, values: np.ndarray) -> np.ndarray:
        return np.where(self.mistyped(values), np.nan, values)

    def fill(self, values: np.ndarray) -> np.ndarray:
        """Each gap gets its likeliest value, given the rest of its row."""
        return np.where(np.isnan(values), self._values(self._expect(self._apart(values))), values)

    def draw(self, values: np.ndarray) -> np.ndarray:
        """(DRAWS, N, F): values that the gaps might have had. Every row gets the same luck."""
        luck = np.random.default_rng(0).standard_normal((DRAWS, 1, len(self.centre)))
        noise = (luck - luck.mean(0)) / luck.std(0) @ np.linalg.cholesky(self.covariance).T
        return self._values(self._expect(self._apart(values) - noise) + noise)

    def _expect(self, apart: np.ndarray) -> np.ndarray:
        filled = apart.reshape(-1, len(self.centre)).copy()
        lacking = np.flatnonzero(np.isnan(filled).any(1))
        patterns, which = np.unique(np.isnan(filled[lacking]), axis=0, return_inverse=True)
        groups = np.split(lacking[np.argsort(which, kind="stable")], np.bincount(which).cumsum()[:-1])
        for gaps, rows in zip(patterns, groups, strict=False):
            known = self.covariance[~gaps]
            filled[np.ix_(rows, gaps)] = filled[rows][:, ~gaps] @ np.linalg.solve(known[:, ~gaps], known[:, gaps])
        return filled.reshape(apart.shape)

    def _apart(self, values: np.ndarray) -> np.ndarray:
        return _logs(values, self.dimensions) - self.centre

    def _values(self, apart: np.ndarray) -> np.ndarray:
        logs = apart + self.centre
        return np.exp(logs, out=logs.copy(), where=self.dimensions > 0)


def _logs(values: np.ndarray, dimensions: np.ndarray) -> np.ndarray:
    return np.log(values, out=values.copy(), where=dimensions > 0)


def _disproportion(apart: np.ndarray, dimensions: np.ndarray) -> np.ndarray:
    """What is left of each size once the animal's overall size is taken out; 0 for other values."""
    sizes = apart[:, dimensions > 0] / dimensions[dimensions > 0]
    # With under three sizes there is no majority, so the herd's usual size has a vote too.
    vote = np.where(np.isfinite(sizes).sum(1) < 3, 0.0, np.nan)
    overall = _medians(np.column_stack([sizes, vote]), 1)
    return np.where(dimensions > 0, apart - overall[:, None] * dimensions, 0.0)


def _medians(values: np.ndarray, axis: int) -> np.ndarray:
    """Of the finite values, or 0 where there is none. Ten times as fast as np.nanmedian on many short rows."""
    ordered, counts = np.sort(values, axis), np.isfinite(values).sum(axis, keepdims=True)
    middle = (np.take_along_axis(ordered, at, axis) for at in ((counts - 1) // 2, counts // 2))
    return np.nan_to_num(np.mean(list(middle), 0)).squeeze(axis)
