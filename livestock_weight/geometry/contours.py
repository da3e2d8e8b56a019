"""Closed polygons as (..., N, 2) arrays, without a repeated closing vertex."""

import numpy as np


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
