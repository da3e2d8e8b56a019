"""Which outline is which animal, from frame to frame.

An outline is summed up as the Gaussian of its body, so that place, size and heading count in one distance
(Bhattacharyya's), and animals that lie side by side are far apart in it. Sure outlines are matched first, and doubtful
ones may only continue a track, as in ByteTrack (Zhang et al., 2022).
"""

import math
import statistics
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from livestock_weight.geometry.contours import area, moments, stack_rings
from livestock_weight.tasks.rejection import clearance

GATE = 1.5  # the distance beyond which an outline is another animal's
DOUBLE = 0.5  # and within which it is the same one again
WANDER = 1.0  # body sizes a second by which an animal may stray from its course
COASTING_SECONDS = 0.4  # for about which it keeps that course
LONGEST_GAP_SECONDS, LONGEST_GAP_AT_EDGE = 5.0, 1.0  # what comes in where one went out may be another
FRAMES_TO_CONFIRM = 3


@dataclass(eq=False)
class Trail:
    """One animal as the tracker holds it."""

    centre: np.ndarray
    covariance: np.ndarray
    seconds: float  # when it was last seen
    velocity: np.ndarray = field(default_factory=lambda: np.zeros(2))
    frames: int = 0
    at_edge: bool = False
    areas: deque[float] = field(default_factory=lambda: deque(maxlen=51))  # of recent whole outlines

    @property
    def confirmed(self) -> bool:
        return self.frames >= FRAMES_TO_CONFIRM

    @property
    def usual_area(self) -> float:
        return statistics.median(self.areas) if len(self.areas) >= FRAMES_TO_CONFIRM else np.nan


@dataclass
class Tracker:
    min_score: float
    trails: list[Trail] = field(default_factory=list)
    seconds: float = -math.inf  # of the last frame

    def update(
        self, outlines: Sequence[np.ndarray], scores: np.ndarray, seconds: float, frame_size: Sequence[int]
    ) -> list[Trail | None]:
        """Each outline's trail, or None for one that is nobody. Outlines come best first."""
        from scipy.optimize import linear_sum_assignment  # a slow import that photos do without

        self.trails = [trail for trail in self.trails if seconds - trail.seconds <= self._patience(trail)]
        self.seconds = seconds
        owners: list[Trail | None] = [None] * len(outlines)
        if not len(outlines):
            return owners
        rings = stack_rings(outlines)
        centres, covariances = moments(rings)
        covariances = _positive(covariances)
        costs, free = self._costs(centres, covariances, seconds), np.ones(len(self.trails), bool)
        apart = distances(centres, covariances, centres, covariances)
        sure = scores >= self.min_score
        for group in (each for each in (sure, ~sure) if each.any()):
            taken = np.array([owner is not None for owner in owners])
            rows, columns = np.flatnonzero(free), np.flatnonzero(group & ~(apart[:, taken] < DOUBLE).any(1))
            part = np.minimum(costs[np.ix_(rows, columns)], GATE)
            for row, column in zip(*linear_sum_assignment(part), strict=True):
                if part[row, column] < GATE:
                    owners[columns[column]], free[rows[row]] = self.trails[rows[row]], False
        for index in np.flatnonzero(sure):
            if owners[index] is None and not any(owners[other] for other in np.flatnonzero(apart[index] < DOUBLE)):
                owners[index] = trail = Trail(centres[index], covariances[index], seconds)
                self.trails.append(trail)
        at_edge = clearance(rings, np.array(frame_size)) < 1
        for owner, *seen in zip(owners, centres, covariances, area(rings).tolist(), at_edge.tolist(), strict=True):
            if owner:
                _follow(owner, seconds, *seen)
        return owners

    def _patience(self, trail: Trail) -> float:
        """A gap between frames is not the animal's doing, so only one that a frame has missed is given up early."""
        missed = trail.seconds < self.seconds
        return LONGEST_GAP_AT_EDGE if missed and (trail.at_edge or not trail.confirmed) else LONGEST_GAP_SECONDS

    def _costs(self, centres: np.ndarray, covariances: np.ndarray, seconds: float) -> np.ndarray:
        if not self.trails:
            return np.zeros((0, len(centres)))
        gaps = np.array([seconds - trail.seconds for trail in self.trails])
        last, velocities, shapes = (
            np.array([getattr(trail, name) for trail in self.trails]) for name in ("centre", "velocity", "covariance")
        )
        expected = last + velocities * (COASTING_SECONDS * -np.expm1(-gaps / COASTING_SECONDS))[:, None]
        # The longer the gap, the further it may have gone, and the less a near outline says.
        strayed = WANDER**2 * np.minimum(gaps, 1.0) ** 2
        slack = (strayed * np.sqrt(_determinant(shapes)))[:, None, None] * np.eye(2)
        unproven = np.array([not trail.confirmed for trail in self.trails])
        return (
            distances(expected, shapes + slack, centres, covariances, slack)
            + (0.4 * np.minimum(gaps, 1.0) + 0.2 * unproven)[:, None]
        )


def distances(
    centres: np.ndarray,
    covariances: np.ndarray,
    other_centres: np.ndarray,
    other_covariances: np.ndarray,
    slack: np.ndarray | float = 0.0,
) -> np.ndarray:
    """(A, B) Bhattacharyya distances. `slack`, which `covariances` already hold, is added to the others too."""
    first = covariances[:, None]
    second = other_covariances + (slack[:, None] if isinstance(slack, np.ndarray) else slack)
    mean, (dx, dy) = (first + second) / 2, (centres[:, None] - other_centres).transpose(2, 0, 1)
    spread = _determinant(mean)
    apart = (mean[..., 1, 1] * dx * dx - 2 * mean[..., 0, 1] * dx * dy + mean[..., 0, 0] * dy * dy) / spread
    return apart / 8 + np.log(spread / np.sqrt(_determinant(first) * _determinant(second))) / 2


def _determinant(matrices: np.ndarray) -> np.ndarray:
    return matrices[..., 0, 0] * matrices[..., 1, 1] - matrices[..., 0, 1] ** 2


def _positive(covariances: np.ndarray) -> np.ndarray:
    """A sliver of an outline still gets a pixel's spread."""
    sound = (_determinant(covariances) > 0) & (covariances[:, 0, 0] > 0)
    return covariances * sound[:, None, None] + np.eye(2)


def _follow(
    trail: Trail, seconds: float, centre: np.ndarray, covariance: np.ndarray, size: float, at_edge: bool
) -> None:
    if (gap := seconds - trail.seconds) > 0:
        share = -math.expm1(-gap / COASTING_SECONDS)
        trail.velocity = trail.velocity + share * ((centre - trail.centre) / gap - trail.velocity)
    trail.centre, trail.covariance, trail.seconds, trail.at_edge = centre, covariance, seconds, at_edge
    trail.frames += 1
    if not at_edge:
        trail.areas.append(size)
