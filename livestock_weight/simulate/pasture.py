"""Cattle as a UAV's LiDAR sees them: one in a crop, or a herd in a fenced pen on sloping, uneven ground."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np
import shapely

from livestock_weight.data.measurement_sheets import SIMULATED_COLUMN
from livestock_weight.errors import UserError
from livestock_weight.files import replacing, write_csv
from livestock_weight.simulate.cattle_body import Cow, pose_cow, random_cow, random_stance
from livestock_weight.simulate.mesh import Mesh, limb, stack
from livestock_weight.simulate.scanner import Scanner, scan, shadow

HERD_KG = (225.4, 20.1)  # the mean and deviation of the UAV paper's
SURVEY_ORIGIN = np.array([748_250.0, 3_790_400.0, 98.0])  # as large as UTM's
LOOKS = 3  # from which directions each place is seen in a flight
PLOT_M = 4.0  # the side of the square that an animal, a pair or a trough has to itself
_SHADOW_CELL_M = 0.02


@dataclass(frozen=True)
class Flight:
    points_per_m2: float = 4000.0
    noise_m: float = 0.006
    gaps: float = 0.05
    strays: float = 0.003
    off_nadir_deg: float = 20.0


@dataclass(frozen=True)
class Placed:
    cow: Cow
    lying: bool
    position: np.ndarray  # x, y of the middle of its torso
    heading: float  # radians from +x
    mesh: Mesh


def place(cow: Cow, lying: bool, position: np.ndarray, heading: float, rng: np.random.Generator) -> Placed:
    return Placed(cow, lying, position, heading, pose_cow(cow, random_stance(rng, lying)).moved(heading, position).mesh)


def scan_crop(animal: Placed, flight: Flight, rng: np.random.Generator, slope: float = 0.03) -> np.ndarray:
    """(N, 3) metres: the animal and a little ground around it."""
    corners = animal.mesh.points[..., :2].reshape(-1, 2)
    points = fly_over([animal.mesh], corners.min(0) - 0.25, corners.max(0) + 0.25, flight, rng)
    return _on_terrain(points, slope, rng)


def scan_pasture(
    animals: int = 24, points: int = 1_500_000, lying: float = 0.35, slope: float = 0.08, seed: int = 0
) -> tuple[np.ndarray, list[Placed]]:
    """About so many points, in metres from the pen's corner. Every fourth plot holds two animals, flank to flank."""
    rng = np.random.default_rng(seed)
    columns = int(np.ceil(np.sqrt(animals + 2) * 1.3))
    size = np.array([columns, int(np.ceil((animals + 2) / columns))])
    plots = iter((rng.permutation(np.argwhere(np.ones(size))) + 0.5) * PLOT_M)
    troughs = [next(plots), next(plots)]
    herd: list[Placed] = []
    groups: list[Mesh] = []
    while len(herd) < animals:
        centre, heading = next(plots) + rng.uniform(-0.4, 0.4, 2), rng.uniform(-np.pi, np.pi)
        down, count = bool(rng.random() < lying), min(1 + (len(groups) % 4 == 1), animals - len(herd))
        for side in (1, -1)[:count]:
            cow = random_cow(rng.normal(*HERD_KG), rng)
            aside = side * (count - 1) * cow.measurements()["abdomen_width_m"] * (0.6 if down else 0.5)
            position = centre + aside * np.array([-np.sin(heading), np.cos(heading)])
            herd.append(place(cow, down, position, heading + np.pi * (rng.random() < 0.5), rng))
        groups.append(stack([each.mesh for each in herd[-count:]]))
    low, high = np.full(2, -1.0), size * PLOT_M + 1
    flight = Flight(points / np.prod(high - low))
    cloud = fly_over([*groups, *_fence(size * PLOT_M)], low, high, flight, rng)
    for centre, full in zip(troughs, (False, True), strict=True):
        _raise_trough(cloud, centre, full)
    return _on_terrain(cloud, slope, rng), herd


def write_pasture(
    root: Path, animals: int = 24, points: int = 1_500_000, seed: int = 0, on_frame: Callable[[int], None] | None = None
) -> None:
    """`simulated-pasture.laz`, in survey coordinates, and each animal's true weight and size in `truth.csv`."""
    if not (1 <= animals <= 2000 and 10_000 * animals <= points <= 20_000_000):
        raise UserError("A pasture has 1 to 2,000 animals, 10,000 points for each, and 20 million points at most.")
    cloud, herd = scan_pasture(animals, points, seed=seed)
    write_laz(root / "simulated-pasture.laz", cloud + SURVEY_ORIGIN)
    rows = [
        {"posture": "lying" if each.lying else "standing", "weight_kg": round(each.cow.weight_kg, 1)}
        | dict(zip("xy", (each.position + SURVEY_ORIGIN[:2]).round(3).tolist(), strict=True))
        | {name: round(value, 4) for name, value in each.cow.measurements().items()}
        for each in herd
    ]
    write_csv(root / "truth.csv", [*rows[0], SIMULATED_COLUMN], ([*row.values(), "true"] for row in rows))
    if on_frame:
        on_frame(1)


def write_laz(path: Path, points: np.ndarray) -> None:
    import laspy

    header = laspy.LasHeader(point_format=0, version="1.2")
    header.offsets, header.scales = points[0].round(), np.full(3, 0.001)
    cloud = laspy.LasData(header)
    cloud.x, cloud.y, cloud.z = points.T
    with replacing(path) as partial:
        cloud.write(partial)


def fly_over(
    meshes: Sequence[Mesh], low: np.ndarray, high: np.ndarray, flight: Flight, rng: np.random.Generator
) -> np.ndarray:
    """The meshes, and what they leave in view of the level ground between these corners."""
    density, parts = flight.points_per_m2 / LOOKS, []
    scanner = Scanner(density**-0.5, flight.noise_m, flight.gaps, strays=flight.strays)
    for bearing in rng.uniform(0, 2 * np.pi) + np.arange(LOOKS) * 2 * np.pi / LOOKS:
        lean = np.tan(np.radians(flight.off_nadir_deg * rng.uniform(0.3, 1.5)))
        direction = np.array([lean * np.cos(bearing), lean * np.sin(bearing), -1])
        hidden = np.zeros(((high - low) / _SHADOW_CELL_M).astype(int)[::-1] + 1, np.uint8)
        for mesh in meshes:
            parts.append(scan(mesh, direction, scanner, rng)[0])
            for part in shapely.get_parts(shadow(mesh, direction)):
                rings = [(shapely.get_coordinates(ring) - low) / _SHADOW_CELL_M for ring in shapely.get_rings(part)]
                cv2.fillPoly(hidden, [ring.astype(np.int32) for ring in rings], 1)
        places = rng.uniform(low, high, (int(density * np.prod(high - low)), 2))
        columns, rows = ((places - low) / _SHADOW_CELL_M).astype(np.int32).T
        places = places[hidden[rows, columns] == 0]
        spread = np.where(rng.random(len(places)) < flight.strays, 0.1, 1.5 * flight.noise_m)  # the ground is rough
        parts.append(np.column_stack([places, rng.normal(0, spread)]))
    return np.concatenate(parts)


def _fence(size: np.ndarray) -> list[Mesh]:
    """A post and three rails for each plot's length."""
    corners, panels = np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0], [0, 0, 0]]) * np.append(size, 0), []
    for first, last in pairwise(corners):
        posts = np.linspace(first, last, round(np.linalg.norm(last - first) / PLOT_M) + 1)
        for start, end in pairwise(posts):
            rails = [limb(start + rise, end + rise, np.full(2, 0.03)) for rise in np.outer([0.4, 0.8, 1.2], [0, 0, 1])]
            panels.append(stack([*rails, limb(start, start + np.array([0.01, 0, 1.4]), np.array([0.05, 0.05]))]))
    return panels


def _raise_trough(points: np.ndarray, centre: np.ndarray, full: bool) -> None:
    """Of the size of a lying animal, and hollow or filled to the brim."""
    near = np.flatnonzero(np.abs(points[:, 0] - centre[0]) < 0.8)
    inset = (np.array([0.8, 0.33]) - np.abs(points[near, :2] - centre)).min(1)
    points[near, 2] += np.where(inset < 0, 0, np.where((inset < 0.06) | full, 0.55, 0.25))


def _on_terrain(points: np.ndarray, slope: float, rng: np.random.Generator) -> np.ndarray:
    bearing, phase = rng.uniform(0, 2 * np.pi, 2)
    x, y = points[:, 0], points[:, 1]
    points[:, 2] += slope * (x * np.cos(bearing) + y * np.sin(bearing) + 2 * np.sin(x / 5 + phase) * np.cos(y / 6))
    return points
