"""What is found of one scanned animal, and the cleaning of its points."""

from dataclasses import dataclass, field

import numpy as np
from scipy.spatial import KDTree

MOST_POINTS = 12_000  # of one animal; more add time and no accuracy
NO_GROUND = "the scan has no ground (give its level as ground_z=)"
_NEIGHBOURS = 10


@dataclass
class Findings:
    """Points and marks are metres in the animal's own frame: x to the head, y to the left, z up from the ground."""

    points: np.ndarray
    values: dict[str, float] = field(default_factory=dict)
    causes: dict[str, str] = field(default_factory=dict)  # of the measurements that failed
    marks: dict[str, np.ndarray] = field(default_factory=dict)  # (M, 3) lines along which values were taken

    def add(self, name: str, value: float, mark: np.ndarray | None = None) -> None:
        self.values[name] = float(value)
        if mark is not None:
            self.marks[name] = mark


def thinned(points: np.ndarray, most: int = MOST_POINTS) -> np.ndarray:
    """Evenly, whatever their order in the file."""
    if len(points) <= most:
        return points
    return points[np.argsort(points[:, 1])[np.linspace(0, len(points) - 1, most).astype(int)]]


def loneliness(points: np.ndarray) -> np.ndarray:
    """How far each point must reach for its neighbours, as a multiple of what is usual here. Strays reach farthest."""
    if len(points) <= _NEIGHBOURS:
        return np.full(len(points), np.inf)
    reach = KDTree(points).query(points, [_NEIGHBOURS + 1])[0][:, 0]
    return reach / max(float(np.median(reach)), 1e-6)
