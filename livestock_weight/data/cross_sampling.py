"""The Korean paper's cross-sampling: twenty sparse clouds from each dense scan."""

import numpy as np

SHARES = 10
CLOUDS = 2 * SHARES


def deal(count: int, points: int, clouds: int, random: np.random.Generator) -> np.ndarray:
    """(clouds, points) indices into a scan of `count` points, none twice before every one is used."""
    return np.resize(random.permutation(count), (clouds, points))


def cross_sample(count: int, points: int, random: np.random.Generator) -> np.ndarray:
    """(20, points) indices: ten separate clouds, then ten more that each take a tenth from every one of those."""
    first = deal(count, points, SHARES, random)
    return np.concatenate([first, first.T.reshape(SHARES, points)])
