"""Closed polygons as (..., N, 2) arrays, without a repeated closing vertex."""

from collections.abc import Sequence

import numpy as np

SHIFT = 4  # bits of a pixel in `to_fixed_point`


def signed_area(rings: np.ndarray) -> np.ndarray:
    """Positive for rings that run clockwise on screen (y down)."""
    centred = rings.astype(np.float64) - rings[..., :1, :]
    x, y = centred[..., 0], centred[..., 1]
    return 0.5 * (x[..., :-1] * y[..., 1:] - x[..., 1:] * y[..., :-1]).sum(-1)


def area(rings: np.ndarray) -> np.ndarray:
    return np.abs(signed_area(rings))


def resample(ring: np.ndarray, count: int) -> np.ndarray:
    """`count` float32 points evenly spaced along the ring, clockwise on screen, from its first vertex."""
    closed = np.concatenate([ring, ring[:1]]).astype(np.float64)
    if signed_area(ring) < 0:
        closed = closed[::-1]
    along = np.concatenate([[0.0], np.hypot(*np.diff(closed, axis=0).T).cumsum()])
    wanted = np.arange(count) * (along[-1] / count)
    return np.stack([np.interp(wanted, along, axis) for axis in closed.T], axis=1).astype(np.float32)


def moments(rings: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Centroids (..., 2) and covariances (..., 2, 2) of the areas that the rings enclose."""
    origin = rings[..., :1, :].astype(np.float64)
    here = rings - origin
    ahead = np.roll(here, -1, -2)
    share = (here[..., 0] * ahead[..., 1] - ahead[..., 0] * here[..., 1])[..., None, :]
    total = share.sum(-1, keepdims=True)
    share /= np.where(total, total, 1)
    both = here + ahead
    centre = share @ both / 3
    second = sum((corner.mT * share) @ corner for corner in (here, ahead, both)) / 12
    return (origin + centre)[..., 0, :], second - centre.mT * centre


def to_fixed_point(rings: np.ndarray) -> np.ndarray:
    """For OpenCV's drawing with `shift=SHIFT`. It puts a pixel's centre on whole numbers, not its corner."""
    return np.rint((rings - 0.5) * 2**SHIFT).astype(np.int32)


def stack_rings(rings: Sequence[np.ndarray]) -> np.ndarray:
    """Rings of any lengths as one float32 (K, N, 2) array. Repeating a last vertex leaves a shape as it is."""
    stacked = np.empty((len(rings), max(map(len, rings), default=3), 2), np.float32)
    for row, ring in zip(stacked, rings, strict=True):
        row[: len(ring)], row[len(ring) :] = ring, ring[-1]
    return stacked
