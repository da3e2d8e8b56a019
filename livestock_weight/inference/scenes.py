"""From a cloud seen from above to each animal's own points, above its own ground."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from livestock_weight.geometry.ground import CELL_M, MAX_SLOPE_DEG, RAISED_M, TALLEST_M, Relief, cells_of, find_relief
from livestock_weight.geometry.planes import Plane, fit_plane, plane_through
from livestock_weight.geometry.tiles import tiles
from livestock_weight.geometry.trunks import Trunk, find_trunks

GROUND_TOLERANCE_M = 0.015  # Wang et al.'s, for an animal's own ground
LOWEST_POINT_M = 0.04  # theirs too: what is nearer to the ground is not the animal
CROP_M2 = 10.0  # a smaller scan is taken for a crop around one animal
_FEWEST_ON_THE_GROUND, _MOST_AROUND = 30, 5000  # points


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
    for tile, origin, owned, count in tiles(points):
        relief = find_relief(tile, None if ground_z is None else ground_z - origin[2])
        trunks = find_trunks(relief) if relief.has_ground or _is_a_level_band(tile) else []
        trunks = [each for each in trunks if ((owned[0] <= each.centre) & (each.centre < owned[1])).all()]
        sightings = list(_sightings(tile, origin, relief, trunks)) if trunks else []
        yield Tile(sightings, relief, origin[:2], count / len(points))


def _is_a_level_band(points: np.ndarray) -> bool:
    """A cloud whose ground was cut away, as against one in which it is a wall or a ceiling because z is not up."""
    sample = points[:: 1 + len(points) // 1500].astype(float)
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
    kept = np.flatnonzero(wanted.ravel()[rows * relief.top.shape[1] + columns])
    kept = kept[np.argsort(rows[kept].astype(np.uint16), kind="stable")]
    coordinates, rows, columns = points.T.take(kept, 1), rows[kept], columns[kept]
    for trunk, near, cut in zip(trunks, around, _cut_by_the_edge(relief, trunks), strict=True):
        down, along = trunk.window
        band = slice(*np.searchsorted(rows, [down.start, down.stop]))
        inside = band.start + np.flatnonzero((columns[band] >= along.start) & (columns[band] < along.stop))
        local = coordinates.take(inside, 1).T
        cells = ((rows[inside] - down.start) * near.shape[1] + columns[inside] - along.start).astype(np.intp)
        levels, close = relief.ground[trunk.window].take(cells), np.flatnonzero(near.take(cells))
        close = close[:: 1 + len(close) // _MOST_AROUND]
        if not _is_seen_from_above(trunk, relief, near, cells[close], local[close, 2] - levels[close]):
            continue
        if trunk.lying and _is_by_a_wall(local[close].astype(float)):
            continue
        plane = _own_ground(local[close].astype(float), levels[close], relief.ground_seen)
        if plane.normal[2] < np.cos(np.radians(MAX_SLOPE_DEG)):  # no animal stands on that: the scan is tilted
            continue
        forward = np.append(trunk.forward, 0) - plane.normal * (trunk.forward @ plane.normal[:2])
        forward /= np.linalg.norm(forward)
        top = np.append(trunk.centre, plane.height_at(*trunk.centre) + trunk.height)
        axes, foot = (
            np.stack([forward, np.cross(plane.normal, forward), plane.normal]),
            top - plane.normal * plane.distances(top),
        )
        own = axes @ (local.T - foot[:, None])
        belongs = trunk.body.take(cells) & (own[2] > LOWEST_POINT_M) & (own[2] < trunk.height + 0.5)
        yield Sighting(own.compress(belongs, 1).T, origin[:2] + trunk.centre, trunk, relief.has_ground, cut)


def _is_seen_from_above(trunk: Trunk, relief: Relief, near: np.ndarray, cells: np.ndarray, heights: np.ndarray) -> bool:
    """Scatter, and a cloud with the wrong units or up axis, can have humps of an animal's size. But they are not a
    skin with ground around it, nothing beneath that, and little above."""
    on_the_back = trunk.back.take(cells) & (heights > RAISED_M)
    on_the_skin = np.abs(relief.top[trunk.window].take(cells) - heights)[on_the_back] < 0.2 * trunk.width
    if on_the_skin.sum() <= (0.65 if relief.ground_seen else 0.78) * len(on_the_skin):
        return False
    if not relief.ground_seen:
        return True
    beneath, above = (heights < -RAISED_M).mean(), (heights > trunk.height + 0.5).mean()
    bare = np.zeros(near.shape, np.uint8)
    bare.put(cells[np.abs(heights) < RAISED_M / 2], 1)
    ringed = cv2.dilate(bare, np.ones((3, 3), np.uint8))[near & ~trunk.back].mean()
    # Most such humps are low, so more is asked of a lying animal. A standing one may be in a huddle or under eaves.
    return bool(beneath < 0.1 and (above < 0.1 and ringed > 0.35 if trunk.lying else above < 0.5 and ringed > 0.03))


def _is_by_a_wall(points: np.ndarray) -> bool:
    """Whether their main plane is upright, as the ground is when z is not up."""
    plane = fit_plane(points[:: 1 + len(points) // 1000], 2 * GROUND_TOLERANCE_M)
    return bool(plane and plane.normal[2] < 0.5)


def _own_ground(points: np.ndarray, levels: np.ndarray, seen: bool) -> Plane:
    """From the points around the animal or, where neighbours hide them, from the relief's ground under those."""
    wider = plane_through(np.column_stack([points[:, :2], levels])[:: 1 + len(points) // 200])
    bare = points[np.abs(points[:, 2] - levels) < RAISED_M]
    plane = fit_plane(bare, GROUND_TOLERANCE_M, MAX_SLOPE_DEG) if seen and len(bare) >= _FEWEST_ON_THE_GROUND else None
    return plane if plane and plane.normal @ wider.normal > np.cos(np.radians(10)) else wider


def _cut_by_the_edge(relief: Relief, trunks: list[Trunk]) -> list[bool]:
    """A crop touches the animal that it was made around, which is the one at its middle. Others must be clear of it."""
    edge = cv2.polylines(np.zeros(relief.seen.shape, np.uint8), [relief.hull], True, 1, 2).view(bool)
    if cv2.contourArea(relief.hull) * CELL_M**2 > CROP_M2:
        return [int((edge[trunk.window] & trunk.back).sum()) > 3 for trunk in trunks]
    middle = (np.array(cv2.minAreaRect(relief.hull)[0]) + 0.5) * CELL_M
    distances = [np.linalg.norm(trunk.places(trunk.back) - middle, axis=1).min() for trunk in trunks]
    cut = []
    for trunk, distance in zip(trunks, distances, strict=True):
        touching = edge[trunk.window] & trunk.body & (relief.top[trunk.window] > trunk.height / 2)
        central = distance == min(distances) and distance < trunk.width / 2
        cut.append(_loses_its_spine(trunk, relief, touching) if central else bool(touching.any()))
    return cut


def _loses_its_spine(trunk: Trunk, relief: Relief, touching: np.ndarray) -> bool:
    """Whether the edge crosses the rump at its full width, or runs close along the spine. Crops do shave both."""
    spine = np.abs(relief.top[trunk.window] - trunk.height) < 0.13 * trunk.width
    along, across = trunk.in_frame(spine & touching)
    short = trunk.length < 0.8 * trunk.height  # may be half an animal, whose ends cannot be told apart
    for end in (along < -0.3, short & (along > 0.3)):
        crossed = across[end & (np.abs(across) < 0.6)]
        if len(crossed) and np.ptp(crossed) > (0.35 if short else 0.62):
            return True
    middle = trunk.places(spine & trunk.back)[np.abs(trunk.in_frame(spine & trunk.back)[0]) < 0.25]
    if not len(middle):
        return False
    clear = cv2.pointPolygonTest(relief.hull, (middle.mean(0) / CELL_M - 0.5).tolist(), True) * CELL_M
    return clear < 0.13 * trunk.height
