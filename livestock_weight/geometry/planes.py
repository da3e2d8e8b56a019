"""Planes through noisy points."""

from dataclasses import dataclass

import numpy as np

_SCORED_POINTS = 1000


@dataclass(frozen=True)
class Plane:
    point: np.ndarray  # (3,)
    normal: np.ndarray  # (3,) of length 1, and never pointing down

    def distances(self, points: np.ndarray) -> np.ndarray:
        """Signed: positive above."""
        return points @ self.normal - self.point @ self.normal

    def height_at(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        rise = (x - self.point[0]) * self.normal[0] + (y - self.point[1]) * self.normal[1]
        return self.point[2] - rise / self.normal[2]


def plane_through(points: np.ndarray) -> Plane:
    """By least squares."""
    centre = np.ones(len(points)) @ points / len(points)  # several times as fast as a mean down three columns
    centred = points - centre
    normal = np.linalg.eigh(centred.T @ centred)[1][:, 0]
    return Plane(centre, normal * np.copysign(1, normal[2]))


def fit_plane(
    points: np.ndarray, tolerance: float, max_slope_deg: float = 90.0, lowest: bool = False, trials: int = 128
) -> Plane | None:
    """The plane that most points lie near (RANSAC, seeded), refined by least squares. None if no three span one.

    With `lowest`, points beneath a plane count against it, as they do against a ground.
    """
    if len(points) < 3:
        return None
    centred = points - points[0]
    corners = centred[np.random.default_rng(0).integers(len(points), size=(3, trials))]
    normals = np.cross(corners[1] - corners[0], corners[2] - corners[0])
    lengths = np.linalg.norm(normals, axis=1)
    usable = (lengths > 1e-12) & (np.abs(normals[:, 2]) >= lengths * np.cos(np.radians(max_slope_deg)) - 1e-12)
    if not usable.any():
        return None
    normals = normals[usable] / np.copysign(lengths, normals[:, 2])[usable, None]
    anchors = corners[0][usable]
    scored = centred[:: 1 + len(points) // _SCORED_POINTS]
    distances = (normals @ scored.T - (anchors * normals).sum(1, keepdims=True)).astype(np.float32)
    scores = np.count_nonzero(np.abs(distances) < tolerance, 1)
    if lowest:
        scores -= 3 * np.count_nonzero(distances < -tolerance, 1)
    plane = Plane(anchors[scores.argmax()], normals[scores.argmax()])
    for _ in range(3):
        near = centred.compress(np.abs(plane.distances(centred)) < tolerance, 0)
        if len(near) > 3 and abs((fitted := plane_through(near)).normal @ plane.normal) > 0.9:
            plane = fitted  # and otherwise the points are in a line, about which it is free to spin
    return Plane(plane.point + points[0], plane.normal)
