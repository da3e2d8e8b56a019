"""A cloud as a relief: the ground, flat or not, and the height of what stands on it. Metres, z up."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy import ndimage

from livestock_weight.geometry.planes import fit_plane

CELL_M = 0.04
RAISED_M = 0.12  # what is lower is ground, grass or dung
TALLEST_M = 2.1  # what is higher is a roof or a beam, and must not hide the animal below
MAX_SLOPE_DEG = 35.0
_PATCH = 6  # cells along the side of a patch, which has one ground level
_WIDEST_HUDDLE = 13  # patches
_POINTS_A_PATCH = 24  # are enough to find its level
_SOLID = 0.25  # of the points at a place are raised; fewer are scatter, through which the ground was seen


@dataclass(frozen=True)
class Relief:
    """Rasters are (rows, columns), and cell (0, 0) has its corner at x = y = 0."""

    ground: np.ndarray  # its z; without a ground, the level at which the cloud was cut off
    top: np.ndarray  # the height of the upper surface over `ground`, or 0
    seen: np.ndarray  # whether any point fell here
    hull: np.ndarray  # (M, 1, 2) column and row of the corners of the scanned area, less lone points
    has_ground: bool
    ground_seen: bool  # and not merely given


def cells_of(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return (points[:, 1] / CELL_M).astype(np.int32), (points[:, 0] / CELL_M).astype(np.int32)


def find_relief(points: np.ndarray, ground_z: float | None = None) -> Relief:
    """`points` are float32 near the origin, with no negative x or y.

    `ground_z` is the level of a flat ground, and counts only if the cloud shows none.
    """
    rows, columns = cells_of(points)
    patches = int(rows.max()) // _PATCH + 1, int(columns.max()) // _PATCH + 1
    shape = patches[0] * _PATCH, patches[1] * _PATCH
    cells = (rows * shape[1] + columns).astype(np.intp)
    counts = np.bincount(cells, minlength=shape[0] * shape[1]).reshape(shape).astype(np.float32)
    seen = counts > 0
    busy = cv2.resize(counts, patches[::-1], interpolation=cv2.INTER_AREA) * _PATCH**2 > 2.5
    hull = _hull(seen & busy.repeat(_PATCH, 0).repeat(_PATCH, 1) if busy.any() else seen)
    stride = 1 + len(points) * _PATCH**2 // (_POINTS_A_PATCH * int(seen.sum()))
    sample = points[::stride]
    ground = _lowest_surface(sample, patches)
    ground_seen = _is_a_sheet(busy, hull) and _is_a_layer(sample[:, 2] - ground.ravel()[cells[::stride]])
    has_ground = ground_seen or ground_z is not None
    if not ground_seen:
        ground = np.full(
            shape, np.quantile(sample[:, 2], 0.002) - RAISED_M if ground_z is None else ground_z, np.float32
        )
    heights = points[:, 2] - ground.take(cells)
    raised = np.flatnonzero((heights > RAISED_M) & (heights < TALLEST_M))
    return Relief(ground, _tops(cells[raised], heights[raised], counts), seen, hull, has_ground, ground_seen)


def _tops(cells: np.ndarray, heights: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """A high quantile of each cell, since a dense scan has a stray point over most of them."""
    ordered = np.sort(cells * 4.0 + heights)  # sorting one number is far faster than sorting by two
    raised = np.bincount(cells, minlength=counts.size)
    filled = np.flatnonzero(raised)
    top = np.zeros(counts.shape, np.float32)
    top.ravel()[filled] = ordered[np.cumsum(raised[filled]) - 1 - raised[filled] // 4] - filled * 4.0
    solid = cv2.blur(raised.reshape(counts.shape).astype(np.float32), (3, 3)) > _SOLID * cv2.blur(counts, (3, 3))
    return top * solid


def _lowest_surface(points: np.ndarray, patches: tuple[int, int]) -> np.ndarray:
    """One plane takes out the slope. An opening of what is left passes under the animals, and follows the hills."""
    rows, columns = cells_of(points)
    patch = rows // _PATCH * patches[1] + columns // _PATCH
    order = np.argsort(patch * 2000.0 + points[:, 2].clip(-999, 999))
    counts = np.bincount(patch)
    filled = np.flatnonzero(counts)
    # Not the very lowest point, for a LiDAR puts a few under the ground.
    lows = points[order[(np.cumsum(counts) - counts + (counts + 7) // 10)[filled]]].astype(np.float64)
    plane = fit_plane(lows, RAISED_M / 2, MAX_SLOPE_DEG, lowest=True)
    rest = np.full(patches, np.inf, np.float32)
    rest.ravel()[filled] = lows[:, 2] - (plane.height_at(lows[:, 0], lows[:, 1]) if plane else 0)
    rest = np.where(_is_pit(rest), np.inf, rest)
    eroded = np.where(np.isfinite(rest), ndimage.minimum_filter(rest, _WIDEST_HUDDLE), -np.inf)
    bare = rest < ndimage.maximum_filter(eroded, _WIDEST_HUDDLE) + RAISED_M
    nearest = ndimage.distance_transform_edt(~bare, return_distances=False, return_indices=True)
    surface = cv2.blur(rest[tuple(nearest)], (3, 3))
    surface = cv2.resize(surface, None, fx=_PATCH, fy=_PATCH, interpolation=cv2.INTER_LINEAR)
    if plane:
        y, x = ((np.arange(size) + 0.5) * CELL_M for size in surface.shape)
        surface += plane.height_at(x, plane.point[1]).astype(np.float32)
        surface += (plane.height_at(plane.point[0], y) - plane.point[2]).astype(np.float32)[:, None]
    return surface


def _is_pit(levels: np.ndarray) -> np.ndarray:
    """Far beneath both the plane and most of its neighbours: stray points, not a hollow."""
    around = cv2.medianBlur(np.where(np.isfinite(levels), levels, 0), 5)
    pits = levels < np.minimum(around, 0) - RAISED_M
    return pits if pits.sum() < np.isfinite(levels).sum() else np.zeros_like(pits)


def _hull(mask: np.ndarray) -> np.ndarray:
    outlines = cv2.findContours(mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    return cv2.convexHull(np.concatenate(outlines))


def _is_a_sheet(busy: np.ndarray, hull: np.ndarray) -> bool:
    """A ground fills the space between the things that stand on it."""
    inside = cv2.fillConvexPoly(np.zeros(busy.shape, np.uint8), hull // _PATCH, 1)
    return bool(busy.sum() > 0.5 * (inside & ndimage.maximum_filter(busy, _WIDEST_HUDDLE)).sum())


def _is_a_layer(heights: np.ndarray) -> bool:
    """A ground gathers points in a thin layer. Where a cloud was cut off, they are as dense just above."""
    on, above = np.histogram(heights, [-RAISED_M, RAISED_M, 2 * RAISED_M])[0]
    return bool(on > 2.5 * above and on > 0.03 * len(heights))
