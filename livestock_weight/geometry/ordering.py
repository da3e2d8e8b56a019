"""Points to polygons that do not cross themselves.

Two edges that cross can always be swapped for two shorter ones, so a tour that no such swap (2-opt) shortens is simple.
"""

import functools

import numpy as np


def order_points(points: np.ndarray) -> np.ndarray:
    """Unordered (N, 2) points as a short closed tour."""
    distances = _distances(points)
    # Sorting by angle suits noisy points on a convex body; walking to the nearest point suits a bent one.
    tours = _by_angle(points), _by_nearest(distances)
    tour = min(tours, key=lambda order: distances[order, np.roll(order, 1)].sum())
    return points[_shorten(tour, distances)]


def untangle(rings: np.ndarray) -> np.ndarray:
    """Ordered (K, N, 2) rings, reordered only where they cross or touch themselves."""
    rings = rings.copy()
    doubtful = np.flatnonzero(~_star_shaped(rings))
    for index in doubtful[_may_cross(rings[doubtful])]:
        ring = rings[index]
        rings[index] = ring[_shorten(np.arange(len(ring)), _distances(ring))]
    return rings


def _star_shaped(rings: np.ndarray) -> np.ndarray:
    """Whether a ring goes once around its mean, always clockwise: most do, and such a ring cannot cross itself."""
    rays = np.ascontiguousarray(rings, np.float64).view(np.complex128)[..., 0]
    rays = rays - rays.mean(1, keepdims=True)
    turns = np.angle(np.roll(rays, -1, 1) * rays.conj())
    return (turns > 0).all(1) & (turns.sum(1) < 3 * np.pi)


def _may_cross(rings: np.ndarray) -> np.ndarray:
    closed = np.concatenate([rings, rings[:, :1]], axis=1) - rings[:, :1]
    normals = np.diff(closed, axis=1)[..., ::-1] * np.array([1, -1], rings.dtype)
    side = normals @ closed.transpose(0, 2, 1) - (normals * closed[:, :-1]).sum(-1, keepdims=True)
    straddles = side[..., :-1] * side[..., 1:] <= 1e-4
    return (straddles & straddles.transpose(0, 2, 1) & _apart(rings.shape[1])).any((1, 2))


@functools.cache
def _apart(count: int) -> np.ndarray:
    """Which pairs of a ring's edges share no vertex."""
    gap = np.abs(np.arange(count)[:, None] - np.arange(count))
    return (gap > 1) & (gap < count - 1)


def _distances(points: np.ndarray) -> np.ndarray:
    x, y = points.astype(np.float64).T
    return np.sqrt(np.square(x[:, None] - x) + np.square(y[:, None] - y))


def _by_angle(points: np.ndarray) -> np.ndarray:
    x, y = (points - points.mean(0)).T
    return np.argsort(np.arctan2(y, x))


def _by_nearest(distances: np.ndarray) -> np.ndarray:
    remaining, tour = distances.copy(), [0]
    for _ in range(len(distances) - 1):
        remaining[:, tour[-1]] = np.inf
        tour.append(int(remaining[tour[-1]].argmin()))
    return np.array(tour)


def _shorten(tour: np.ndarray, distances: np.ndarray) -> np.ndarray:
    """2-opt, making in each round as many swaps as share no edge."""
    count = len(tour)
    closed = np.append(tour, tour[0])
    later = np.arange(count)[:, None] + 1 < np.arange(count)
    while True:
        between = distances.take(closed, 0).take(closed, 1)
        edges = between.diagonal(1)
        gain = (edges[:, None] + edges - between[:-1, :-1] - between[1:, 1:]) * later
        partner = gain.argmax(1)
        best = gain[np.arange(count), partner]
        useful = np.flatnonzero(best > 1e-9)
        if not len(useful):
            return closed[:-1]
        taken = 0  # a bit for each edge
        for first in useful[np.argsort(partner[useful] - useful)].tolist():
            last = int(partner[first])
            ends = 1 << first | 1 << last
            if not taken & ends:  # short spans go first, so a later one holds any earlier span whole or not at all
                closed[first + 1 : last + 1] = closed[last:first:-1]
                taken |= (2 << last) - (1 << first)
