"""Surfaces made of elliptical rings, and their silhouettes. Nothing here knows which animal it is."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import shapely

from livestock_weight.geometry.camera import Camera

SIDES = 24
_ANGLES = np.linspace(-np.pi, np.pi, SIDES + 1)[:, None]  # from the underside, so that a texture's seam is never seen


@dataclass(frozen=True, slots=True, eq=False)
class Mesh:
    """One or more tubes, stacked ring after ring so that they share a grid and a texture."""

    points: np.ndarray  # (R, SIDES + 1, 3) metres; each ring ends on its first point
    joined: np.ndarray  # (R - 1,) bool, whether skin runs from this ring to the next

    def moved(self, heading: float, position: np.ndarray) -> "Mesh":
        """Turned `heading` radians about the z axis, then shifted to (x, y) `position`."""
        sin, cos = np.sin(heading), np.cos(heading)
        turn = np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]])
        return replace(self, points=self.points @ turn + np.append(position, 0))

    def normals(self) -> np.ndarray:
        """Outward unit normals, one for each point."""
        steps = np.diff(self.points, axis=0) * self.joined[:, None, None]
        along = np.zeros_like(self.points)
        along[1:] += steps
        along[:-1] += steps
        normals = np.cross(along, np.gradient(self.points, axis=1))
        return normals / (np.linalg.norm(normals, axis=-1, keepdims=True) + 1e-15)


def tube(centres: np.ndarray, left: np.ndarray, up: np.ndarray) -> Mesh:
    """Ellipses from (R, 3) centres and semi-axes, where `left` and `up` are as seen facing along the tube."""
    points = centres[:, None] + left[:, None] * np.sin(_ANGLES) + up[:, None] * np.cos(_ANGLES)
    return Mesh(points, np.ones(len(centres) - 1, bool))


def limb(start: np.ndarray, end: np.ndarray, half_widths: np.ndarray, flatness: float = 1.0) -> Mesh:
    """A straight tube with evenly spaced rings, `flatness` times as thick as it is wide."""
    x, y, z = (end - start) / np.linalg.norm(end - start)
    bearing = np.arctan2(y, x)
    sin, cos = np.sin(bearing), np.cos(bearing)
    left, up = np.array([-sin, cos, 0]), np.array([-z * cos, -z * sin, np.hypot(x, y)])
    radii = half_widths[:, None]
    return tube(np.linspace(start, end, len(radii)), radii * left, radii * flatness * up)


def stack(meshes: Sequence[Mesh]) -> Mesh:
    joined = np.concatenate([np.append(mesh.joined, False) for mesh in meshes])[:-1]
    return Mesh(np.concatenate([mesh.points for mesh in meshes]), joined)


def flat_cover(rings: np.ndarray, joined: np.ndarray) -> shapely.Geometry:
    """Of rings projected onto a plane. The solid between two is convex, so its picture is the hull of theirs."""
    slices = np.concatenate([rings[:-1], rings[1:]], axis=1)[joined]
    return shapely.union_all(shapely.convex_hull(shapely.linestrings(slices)))


def silhouette(mesh: Mesh, camera: Camera) -> shapely.Polygon:
    """The mesh's outline in pixels, without holes, whether or not it lies in the frame."""
    union = flat_cover(camera.project(mesh.points[:, :-1]), mesh.joined)
    return shapely.Polygon(max(shapely.get_parts(union), key=lambda part: part.area).exterior)
