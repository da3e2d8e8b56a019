"""An ellipse through part of a section."""

from dataclasses import dataclass

import numpy as np

MIN_POINTS = 20
_ROUNDS = 12
_LEAST_GAP = 0.05  # of the perimeter, for a stretch without points to count as open


@dataclass(frozen=True, slots=True, eq=False)
class Ellipse:
    centre: np.ndarray  # (2,)
    axes: np.ndarray  # (2, 2): the major and the minor semi-axis, as rows

    @property
    def radii(self) -> np.ndarray:
        return np.linalg.norm(self.axes, axis=1)

    @property
    def perimeter(self) -> float:
        """Ramanujan's second formula, within a millionth up to five times as long as wide."""
        a, b = self.radii
        h = 3 * ((a - b) / (a + b)) ** 2
        return float(np.pi * (a + b) * (1 + h / (10 + np.sqrt(4 - h))))

    def outline(self, count: int = 181) -> np.ndarray:
        angles = np.linspace(-np.pi, np.pi, count)
        return self.centre + np.column_stack([np.cos(angles), np.sin(angles)]) @ self.axes

    def distances(self, points: np.ndarray) -> np.ndarray:
        """Signed, positive outside, and exact to first order."""
        matrix = self.axes.T @ (self.axes / self.radii[:, None] ** 3)
        return _misses(np.array([[*self.centre, *matrix[0], matrix[1, 1]]]), points)[0]

    def closed(self, points: np.ndarray) -> float:
        """The share of the perimeter that these points cover."""
        x, y = ((points - self.centre) @ np.linalg.inv(self.axes)).T
        steps = np.linalg.norm(np.diff(self.outline(), axis=0), axis=1)
        arcs = np.append(0, steps.cumsum()) / steps.sum()
        places = np.sort(np.interp(np.arctan2(y, x), np.linspace(-np.pi, np.pi, len(arcs)), arcs))
        gaps = np.diff(places, append=places[0] + 1)
        return float(1 - gaps[gaps > _LEAST_GAP].sum())


def fit_ellipse(points: np.ndarray) -> Ellipse | None:
    """The ellipse nearest to (N, 2) points, strays aside; None if they are too few or lie on no ellipse.

    An algebraic fit shrinks the ellipse of an open arc, so it only starts Gauss-Newton steps on the distances.
    """
    if len(points) < MIN_POINTS:
        return None
    middle, scale = points.mean(0), points.std(0).max()
    if not scale:
        return None
    local = (points - middle) / scale
    # The ellipse is |(point - centre) @ [[p, q], [q, r]]| = 1. It starts as the nearest circle.
    *centre, rest = np.linalg.lstsq(np.column_stack([2 * local, np.ones(len(local))]), (local**2).sum(1))[0]
    inverse_radius = (rest + np.dot(centre, centre)) ** -0.5
    guess, nudges = np.array([*centre, inverse_radius, 0, inverse_radius]), 1e-6 * np.eye(5)
    for _ in range(_ROUNDS):
        misses = _misses(np.vstack([guess, guess + nudges]), local)
        spread = 1.4826 * np.median(np.abs(misses[0])) + 1e-9
        weights = np.clip(1 - (misses[0] / (4.685 * spread)) ** 2, 0, None)  # the root of Tukey's
        step = np.linalg.lstsq(((misses[1:] - misses[0]) * 1e6 * weights).T, -misses[0] * weights)[0]
        guess = guess + step / max(1, 3 * np.abs(step).max())
    shrinks, directions = np.linalg.eigh(guess[[[2, 3], [3, 4]]])
    if shrinks[0] < 0.05 or np.abs(step).max() > 0.01:
        return None
    return Ellipse(middle + scale * guess[:2], scale * directions.T / shrinks[:, None])


def _misses(guesses: np.ndarray, points: np.ndarray) -> np.ndarray:
    """(G, N) distances from each of G guesses."""
    matrices = guesses[:, [[2, 3], [3, 4]]]
    unit = (points - guesses[:, None, :2]) @ matrices
    reach = np.linalg.norm(unit, axis=2)
    return (reach - 1) * reach / (np.linalg.norm(unit @ matrices, axis=2) + 1e-12)
