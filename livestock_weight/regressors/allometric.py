"""Ours: weight as a product of powers of the measurements, fitted robustly and drawn towards a body's geometry.

A body's measurements rise together, so a few dozen animals cannot tell their exponents apart, and least squares
fits noise. Here the exponents have a Gaussian prior. Its mean is half the law of similar bodies (all measurements
count alike, and the exponents of lengths add up to 3) and half Schaeffer's rule (girth squared times length), where
there is a girth. Its width is averaged over by the evidence, so there is nothing to tune, and a large herd overrules
it. Huber's weights keep a mistyped weight from bending the law. Unlike a forest, it extrapolates as animals grow.
"""

import re

import numpy as np

from livestock_weight.regressors.examples import Examples, check_range, standardise
from livestock_weight.regressors.forms import PowerLaw

DIMENSIONS = {"height": 1, "width": 1, "length": 1, "girth": 1, "area": 2, "volume": 3, "other": 0}
PENALTIES = np.logspace(-5, 2, 40)[:, None]  # the variance of log weight's noise over that of an exponent
OTHER_SPREAD = 0.1  # a column that is no size, such as age, counts like a length that varies by this share
REWEIGHTINGS = 10
SD_PER_MAD = 1.4826


def fit_allometric(examples: Examples, huber: float = 1.345) -> PowerLaw:
    """An error beyond `huber` standard deviations counts by its size, not its square."""
    check_range(0.1, 1e6, huber=huber)
    dimensions = np.array([DIMENSIONS[kind] for kind in examples.kinds])
    sized = dimensions > 0
    scale = np.where(sized, dimensions, standardise(examples.values)[2] / OTHER_SPREAD)
    sizes, logs = np.log(examples.values, out=examples.values.copy(), where=sized) / scale, np.log(examples.weights)
    _, animal, rows = np.unique(examples.animals, return_inverse=True, return_counts=True)
    prior, trust = _prior(examples, sized), np.ones(len(logs))
    for _ in range(REWEIGHTINGS):
        shares = trust / rows[animal]  # an animal counts once, however often it was measured
        centre, level = np.average(sizes, 0, shares), np.average(logs, 0, shares)
        apart, root = sizes - centre, np.sqrt(shares)
        slopes = prior + _departure(apart * root[:, None], (logs - level - apart @ prior) * root, len(rows))
        misses = np.maximum(np.abs(logs - level - apart @ slopes), 1e-9)
        trust = np.minimum(huber * SD_PER_MAD * np.median(misses) / misses, 1)
    return PowerLaw(sized, slopes / scale, np.array(level - centre @ slopes))


def _prior(examples: Examples, sized: np.ndarray) -> np.ndarray:
    similar = 3 * sized / max(sized.sum(), 1)
    girth, length = (
        np.array([bool(re.search(part, name)) for name in examples.names]) & sized
        for part in ("chest.*girth", "body.*length")
    )
    if not girth.any():
        return similar
    lengthwise = length if length.any() else girth
    return (similar + 2 * girth / girth.sum() + lengthwise / lengthwise.sum()) / 2


def _departure(sizes: np.ndarray, unexplained: np.ndarray, animals: int) -> np.ndarray:
    """The posterior mean of ridge regression's slopes, with the noise and the penalty integrated out."""
    squares, directions = np.linalg.eigh(sizes.T @ sizes)
    along = directions.T @ (sizes.T @ unexplained)
    slopes = along / (squares + PENALTIES)
    left = np.maximum(unexplained @ unexplained - slopes @ along, 1e-18)
    evidence = -(np.log1p(squares / PENALTIES).sum(1) + (animals - 1) * np.log(left)) / 2
    return directions @ np.average(slopes, 0, np.exp(evidence - evidence.max()))
