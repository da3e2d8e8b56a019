"""What a distant scanner sees of meshes: the first surface that each of its parallel rays meets."""

from dataclasses import dataclass

import numpy as np
import shapely

from livestock_weight.simulate.mesh import SIDES, Mesh, flat_cover


@dataclass(frozen=True, slots=True)
class Scanner:
    spacing_m: float = 0.015  # between rays, each of which lies anywhere in its square
    noise_m: float = 0.003  # standard deviation along the ray
    gaps: float = 0.05  # share of the rays lost, in round patches, as to dark or wet hair
    gap_radius_m: float = 0.05
    strays: float = 0.0  # share of the points that land about 10 cm off, as from dust and edges
    max_incidence_deg: float = 85.0  # skin that is met more obliquely returns nothing


def scan(
    mesh: Mesh, direction: np.ndarray, scanner: Scanner, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """(N, 3) points in metres and the ring that each lies after. Rays travel along `direction`: (0, 0, -1) looks down.

    Meshes hide one another once joined by `stack`. Time and memory follow the area of the box around them.
    """
    way = np.asarray(direction, float) / np.linalg.norm(direction)
    across = np.cross(way, np.eye(3)[np.abs(way).argmin()])
    across /= np.linalg.norm(across)
    axes = np.stack([across, np.cross(way, across), way])
    grid = mesh.points @ axes.T / scanner.spacing_m
    corner = grid.min((0, 1))
    triangles, rings = _triangles(grid - corner, mesh.joined)
    normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    facing = normals[:, 2] < -1e-9
    triangles, rings, normals = triangles[facing], rings[facing], normals[facing]

    size = np.ptp(grid, axis=(0, 1))[:2].astype(int) + 2
    points, faces = _first_hits(triangles, rng.random((*size, 2)))
    cosines = -normals[:, 2] / np.linalg.norm(normals, axis=1)
    kept = cosines[faces] > np.cos(np.radians(scanner.max_incidence_deg))
    kept &= ~_gaps(size, scanner, rng)[tuple(points[:, :2].astype(int).T)]
    points = (points[kept] + corner) * scanner.spacing_m
    points[:, 2] += rng.normal(0, np.where(rng.random(len(points)) < scanner.strays, 0.1, scanner.noise_m))
    return points @ axes, rings[faces[kept]]


def shadow(mesh: Mesh, direction: np.ndarray) -> shapely.Geometry:
    """The part of the floor, z = 0, that the mesh hides from rays that come down along `direction`."""
    rings = mesh.points[..., :2] - mesh.points[..., 2:] * np.asarray(direction[:2]) / direction[2]
    return flat_cover(rings, mesh.joined)


def _triangles(grid: np.ndarray, joined: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """(F, 3, 3) corners, anticlockwise from outside, and each one's ring."""
    rings = np.flatnonzero(joined)
    a, b, c, d = grid[rings, :-1], grid[rings + 1, :-1], grid[rings + 1, 1:], grid[rings, 1:]
    return np.stack([a, b, c, a, c, d], axis=2).reshape(-1, 3, 3), np.repeat(rings, 2 * SIDES)


def _first_hits(triangles: np.ndarray, jitter: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """One ray passes along z through each unit square, at `jitter` within it. Gives its hit and that triangle."""
    low = triangles[..., :2].min(1).astype(int)
    spans = triangles[..., :2].max(1).astype(int) - low + 1
    counts = spans.prod(1)
    faces = np.repeat(np.arange(len(triangles)), counts)
    rows, columns = np.divmod(np.arange(len(faces)) - (counts.cumsum() - counts)[faces], spans[faces, 1])
    rows, columns = rows + low[faces, 0], columns + low[faces, 1]
    cells = rows * jitter.shape[1] + columns
    x, y = rows + jitter[..., 0].ravel()[cells], columns + jitter[..., 1].ravel()[cells]

    first, u, v = triangles[:, 0], triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]
    area = u[:, 0] * v[:, 1] - u[:, 1] * v[:, 0]
    dx, dy = x - first[:, 0][faces], y - first[:, 1][faces]
    s = dx * (v[:, 1] / area)[faces] - dy * (v[:, 0] / area)[faces]
    t = dy * (u[:, 0] / area)[faces] - dx * (u[:, 1] / area)[faces]
    hits = np.flatnonzero((s >= 0) & (t >= 0) & (s + t <= 1))
    faces, cells = faces[hits], cells[hits]
    depths = first[faces, 2] + s[hits] * u[faces, 2] + t[hits] * v[faces, 2]
    nearest = np.full(jitter[..., 0].size, np.inf)
    np.minimum.at(nearest, cells, depths)
    seen = depths == nearest[cells]
    return np.column_stack([x[hits], y[hits], depths])[seen], faces[seen]


def _gaps(size: np.ndarray, scanner: Scanner, rng: np.random.Generator) -> np.ndarray:
    radius = max(round(scanner.gap_radius_m / scanner.spacing_m), 1)
    disc = np.argwhere(np.hypot(*np.mgrid[-radius : radius + 1, -radius : radius + 1]) <= radius)
    centres = rng.integers(size, size=(rng.poisson(-np.log1p(-scanner.gaps) * size.prod() / len(disc)), 1, 2))
    lost = np.zeros(size, bool)
    lost[tuple(((centres + disc) % size).reshape(-1, 2).T)] = True
    return lost
