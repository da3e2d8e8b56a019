"""From a cloud seen from above to each animal's own points, above its own ground."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from livestock_weight.geometry.ground import CELL_M, MAX_SLOPE_DEG, RAISED_M, TALLEST_M, Relief, cells_of, find_relief
from livestock_weight.geometry.planes import Plane, fit_plane
from livestock_weight.geometry.trunks import Trunk, find_trunks

GROUND_TOLERANCE_M = 0.015  # Wang et al.'s, for an animal's own ground
LOWEST_POINT_M = 0.04  # theirs too: what is nearer to the ground is not the animal
CROP_M2 = 10.0  # a smaller scan is taken for a crop around one animal
# A scan is worked through in tiles, so that memory follows its points and not the distance between them.
BLOCK_M, BLOCKS_A_TILE = 3.0, 24
_FEWEST_IN_A_BLOCK = 100
_FEWEST_ON_THE_GROUND = 30


@dataclass(frozen=True)
class Sighting:
    points: np.ndarray  # (N, 3) metres from the trunk's centre: x to the head, y to the left, z up from the ground
    position: np.ndarray  # the scan's x and y of that centre
    trunk: Trunk
    has_ground: bool  # if not, z starts where the cloud was cut off
    cut: bool  # by the scan's edge


@dataclass(frozen=True)
class Tile:
    sightings: list[Sighting]
    relief: Relief
    origin: np.ndarray  # the scan's x and y of the relief's corner
    share: float  # of the scan's points

    def raised(self) -> np.ndarray:
        """(M, 3) the scan's x and y of each cell in which something stands, and its height."""
        cells = np.argwhere(self.relief.top > 0)
        return np.column_stack([self.origin + (cells[:, ::-1] + 0.5) * CELL_M, self.relief.top[tuple(cells.T)]])


def find_animals(points: np.ndarray, ground_z: float | None = None) -> Iterator[Tile]:
    """`points` are metres, z up. `ground_z` is the level of a flat ground that was cut away."""
    for tile, origin, owned, count in _tiles(points):
        relief = find_relief(tile, None if ground_z is None else ground_z - origin[2])
        trunks = find_trunks(relief) if relief.has_ground or _is_a_level_band(tile) else []
        trunks = [each for each in trunks if ((owned[0] <= each.centre) & (each.centre < owned[1])).all()]
        sightings = list(_sightings(tile, origin, relief, trunks)) if trunks else []
        yield Tile(sightings, relief, origin[:2], count / len(points))


def _tiles(points: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray, int]]:
    """Each with a rim one block wide: float32 points from an origin, that origin, and the corners and count within."""
    low, high = (np.array([extreme(column) for column in points.T]) for extreme in (np.min, np.max))
    side = BLOCK_M * BLOCKS_A_TILE
    if (high - low)[:2].max() < side + BLOCK_M:
        if len(points) >= _FEWEST_IN_A_BLOCK:
            yield _near_origin(points, low), low, np.array([[0, 0], [np.inf, np.inf]]), len(points)
        return
    middle = np.median(points[:: 1 + len(points) // 10_000], axis=0)
    half = 2**20  # blocks; a point that is farther from the others is a stray
    keys = np.zeros(len(points), np.int64)
    for axis in (0, 1):
        keys = keys * 4 * half + np.clip((points[:, axis] - middle[axis]) / BLOCK_M + half, 1, 2 * half).astype(int)
    order = np.argsort(keys, kind="stable")
    keys = keys[order]
    starts = np.flatnonzero(np.diff(keys, prepend=-1))
    busy = keys[starts[np.diff(starts, append=len(keys)) >= _FEWEST_IN_A_BLOCK]]
    for x, y in np.unique(np.column_stack(np.divmod(busy, 4 * half)) // BLOCKS_A_TILE, axis=0) * BLOCKS_A_TILE:
        rows = np.arange(x - 1, x + BLOCKS_A_TILE + 1)[:, None] * 4 * half
        spans = np.searchsorted(keys, rows + y + np.array([-1, 0, BLOCKS_A_TILE, BLOCKS_A_TILE + 1]))
        tile = points[np.concatenate([order[start:stop] for start, _, _, stop in spans])]
        corner = middle[:2] + (np.array([x, y]) - half) * BLOCK_M
        tile = tile[np.abs(tile[:, :2] - corner).max(1) < 2 * side]
        if len(tile):
            origin = np.array([column.min() for column in tile.T])
            owned = corner - origin[:2] + np.array([[0], [side]])
            yield _near_origin(tile, origin), origin, owned, int((spans[1:-1, 2] - spans[1:-1, 1]).sum())


def _near_origin(points: np.ndarray, origin: np.ndarray) -> np.ndarray:
    """Moves z of `origin` to the points' middle, where a stray far below cannot cost the others their precision."""
    origin[2] = np.median(points[:: 1 + len(points) // 10_000, 2])
    return np.subtract(points, origin, out=np.empty(points.shape, np.float32, order="F"), casting="same_kind")


def _is_a_level_band(points: np.ndarray) -> bool:
    """A cloud whose ground was cut away, as against one in which it is a wall or a ceiling because z is not up."""
    sample = points[:: 1 + len(points) // 3000].astype(float)
    if np.ptp(np.quantile(sample[:, 2], [0.002, 0.998])) > TALLEST_M:
        return False
    plane = fit_plane(sample, 2 * GROUND_TOLERANCE_M, trials=512)
    if plane is None or plane.normal[2] > 0.8:
        return True
    return bool((np.abs(plane.distances(sample)) < 2 * GROUND_TOLERANCE_M).mean() < 0.12)


def _sightings(points: np.ndarray, origin: np.ndarray, relief: Relief, trunks: list[Trunk]) -> Iterator[Sighting]:
    around = [cv2.dilate(trunk.back.view(np.uint8), np.ones((15, 15), np.uint8)).view(bool) for trunk in trunks]
    wanted = np.zeros(relief.top.shape, bool)
    for trunk, near in zip(trunks, around, strict=True):
        wanted[trunk.window] |= near | trunk.body
    rows, columns = cells_of(points)
    kept = np.flatnonzero(wanted.ravel()[rows * wanted.shape[1] + columns])
    kept = kept[np.argsort(rows[kept].astype(np.uint16), kind="stable")]
    points, rows, columns = points[kept], rows[kept], columns[kept]
    for trunk, near, cut in zip(trunks, around, _cut_by_the_edge(relief, trunks), strict=True):
        down, along = trunk.window
        band = slice(*np.searchsorted(rows, [down.start, down.stop]))
        inside = band.start + np.flatnonzero((columns[band] >= along.start) & (columns[band] < along.stop))
        local, cells = points[inside].astype(float), (rows[inside] - down.start, columns[inside] - along.start)
        levels = relief.ground[trunk.window][cells]
        plane = _own_ground(local[near[cells]], levels[near[cells]], relief.ground_seen)
        forward = np.append(trunk.forward, 0) - plane.normal * (trunk.forward @ plane.normal[:2])
        forward /= np.linalg.norm(forward)
        top = np.append(trunk.centre, plane.height_at(*trunk.centre) + trunk.height)
        own = (local[trunk.body[cells]] - top) @ np.column_stack(
            [forward, np.cross(plane.normal, forward), plane.normal]
        )
        own[:, 2] += plane.distances(top)
        own = own[(own[:, 2] > LOWEST_POINT_M) & (own[:, 2] < trunk.height + 0.5)]
        yield Sighting(own, origin[:2] + trunk.centre, trunk, relief.has_ground, cut)


def _own_ground(points: np.ndarray, levels: np.ndarray, seen: bool) -> Plane:
    """From the points around the animal or, where neighbours hide them, from the relief's ground under those."""
    bare = points[np.abs(points[:, 2] - levels) < RAISED_M]
    wider = fit_plane(np.column_stack([points[:, :2], levels])[:: 1 + len(points) // 300], RAISED_M, trials=8)
    wider = wider or Plane(np.array([0, 0, np.median(levels)]), np.array([0.0, 0.0, 1.0]))
    if not seen or len(bare) < _FEWEST_ON_THE_GROUND:
        return wider
    plane = fit_plane(bare[:: 1 + len(bare) // 5000], GROUND_TOLERANCE_M, MAX_SLOPE_DEG)
    return plane if plane and plane.normal @ wider.normal > np.cos(np.radians(10)) else wider


def _cut_by_the_edge(relief: Relief, trunks: list[Trunk]) -> list[bool]:
    """A crop touches the animal that it was made around, which is the one at its middle. Others must be clear of it."""
    outlines = cv2.findContours(relief.seen.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    hull = cv2.convexHull(np.concatenate(outlines))
    edge = cv2.polylines(np.zeros(relief.seen.shape, np.uint8), [hull], True, 1, 2).view(bool)
    if cv2.contourArea(hull) * CELL_M**2 > CROP_M2:
        return [int((edge[trunk.window] & trunk.back).sum()) > 3 for trunk in trunks]
    middle = (np.array(cv2.minAreaRect(hull)[0]) + 0.5) * CELL_M
    distances = [np.linalg.norm(trunk.places(trunk.back) - middle, axis=1).min() for trunk in trunks]
    cut = []
    for trunk, distance in zip(trunks, distances, strict=True):
        high = relief.top[trunk.window] > trunk.height / 2
        central = distance == min(distances) and distance < trunk.width / 2
        cut.append(not central and bool((edge[trunk.window] & trunk.body & high).any()))
    return cut
