"""The measurements of a lying animal, from "Body Weight Estimation of Cattle in Standing and Lying Postures Using
Point Clouds Derived from Unmanned Aerial Vehicle-Based LiDAR", section 2.3.3.

Departures: heights start at the animal's ground, not at its lowest point. The 2.5D volume is integrated exactly over
the triangles between the points, which is what a raster with interpolated gaps tends to. A slice that the scan does
not see from all sides takes the outline of everything above it.
"""

import numpy as np
import shapely
from scipy.spatial import Delaunay

from livestock_weight.geometry.findings import Findings, loneliness, thinned

LYING_MEASUREMENTS = ("average_height_m", "area_m2", "lower_area_m2", "raster_volume_m3", "slice_volume_m3")
SLICE_M, LOWER_SLICE_M = 0.01, 0.1  # the first is the paper's best
NARROWEST_BAY_M = 0.1  # an outline does not enter a gap that is narrower
# Between a slice's points, as seen from its middle. The lowest has legs and brisket, which the belly partly hides.
WIDEST_GAP_DEG, WIDEST_LOWER_GAP_DEG = 60.0, 150.0
STRAY = 2.5  # of `loneliness`
_FEWEST_POINTS = 100
_TOP_CELL_M = 0.025


def measure_lying(points: np.ndarray) -> Findings:
    """`points` (N, 3) are in the animal's frame, without the ground's own."""
    points = thinned(points)
    found = Findings(points[loneliness(points) < STRAY])
    points = found.points
    if len(points) < _FEWEST_POINTS:
        found.causes = dict.fromkeys(LYING_MEASUREMENTS, "too few points fell on the animal")
        return found
    outline = concave_outline(points)
    lower = _slice_outline(points, 0, points[:, 2].min() + LOWER_SLICE_M, WIDEST_LOWER_GAP_DEG)
    average, ends = points[:, 2].mean(), [points[:, 0].min(), points[:, 0].max()]
    found.add("average_height_m", average, np.column_stack([ends, [0, 0], [average, average]]))
    found.add("area_m2", _area(outline), np.concatenate([outline, outline[:1]]))
    found.add("lower_area_m2", _area(lower), np.concatenate([lower, lower[:1]]))
    found.add("raster_volume_m3", raster_volume(points, outline))
    found.add("slice_volume_m3", slice_volume(points, SLICE_M))
    return found


def concave_outline(points: np.ndarray) -> np.ndarray:
    """The points on the rim as seen from above, in order."""
    from concave_hull import concave_hull_indexes

    flat = np.ascontiguousarray(points[:, :2])
    spacing = np.sqrt(np.ptp(flat, axis=0).prod() / len(flat))
    return points[concave_hull_indexes(flat, length_threshold=max(NARROWEST_BAY_M, 4 * spacing))]


def slice_volume(points: np.ndarray, thickness: float) -> float:
    """Eq. 2. The slices start at the ground, and the first reaches up to the lowest points."""
    points = points[np.argsort(points[:, 2])]
    levels = np.arange(points[0, 2], points[-1, 2], thickness)
    areas = [_area(_slice_outline(points, level, level + thickness)) for level in levels]
    return float(thickness * sum(areas) + points[0, 2] * sum(areas[:1]))


def raster_volume(points: np.ndarray, outline: np.ndarray) -> float:
    """All that lies under the upper surface."""
    cells = np.floor(points[:, :2] / _TOP_CELL_M) @ [1e6, 1]
    order = np.lexsort((points[:, 2], cells))
    tops = points[order[np.flatnonzero(np.diff(cells[order], append=np.inf))]]
    corners = np.concatenate([tops, outline])
    triangles = corners[Delaunay(corners[:, :2]).simplices]
    x, y, z = triangles.mean(1).T
    areas = np.abs(np.linalg.det(triangles[:, 1:, :2] - triangles[:, :1, :2])) / 2
    return float((areas * z)[shapely.contains_xy(shapely.Polygon(outline[:, :2]), x, y)].sum())


def _slice_outline(points: np.ndarray, bottom: float, top: float, gap_deg: float = WIDEST_GAP_DEG) -> np.ndarray:
    """As in the paper, the hull's points are sorted around their middle, which mends a hull that fell into the ring."""
    above = points[points[:, 2] >= bottom]
    ring = above[above[:, 2] < top]
    if len(above) < 4 or np.ptp(above[:, :2], axis=0).min() == 0:
        return above[:0]
    middle = above[:, :2].mean(0)
    bearings = np.sort(_bearings(ring, middle))
    if len(ring) < 4 or np.diff(bearings, append=bearings[0] + 2 * np.pi).max() > np.radians(gap_deg):
        return concave_outline(thinned(above, 1000))
    rim = concave_outline(ring)
    return rim[np.argsort(_bearings(rim, middle))]


def _bearings(points: np.ndarray, middle: np.ndarray) -> np.ndarray:
    return np.arctan2(points[:, 1] - middle[1], points[:, 0] - middle[0])


def _area(outline: np.ndarray) -> float:
    return shapely.Polygon(outline[:, :2]).area if len(outline) > 2 else 0.0
