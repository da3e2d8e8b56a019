"""One animal's cloud, in metres with z up, set on the floor and turned along x by PCA."""

import cv2
import numpy as np

from livestock_weight.geometry.planes import Plane, fit_plane

CELL_M = 0.03
FLOOR_BAND_M = 0.04
_LEAST_FLOOR_M2 = 0.3  # hooves cover far less


def principal_angle(points: np.ndarray) -> float:
    """Radians from the first axis to the long axis of the silhouette of (N, 2) points, within a quarter turn.

    Each cell of the silhouette counts once, so that the side which was scanned more densely does not pull.
    """
    (xx, xy), (_, yy) = np.cov(points[_one_a_cell(points, CELL_M)].T, bias=True)
    return float(np.arctan2(2 * xy, xx - yy) / 2)


def back_line(points: np.ndarray) -> np.ndarray:
    """(M, 2) x and z of the top of each slice along x, less the rounded ends. The very highest points may be strays."""
    slices = points[:, 0] // CELL_M
    order = np.lexsort([-points[:, 2], slices])
    _, starts, counts = np.unique(slices[order], return_index=True, return_counts=True)
    line = points[order[starts + counts // 60]][:, [0, 2]]
    return line[len(line) // 10 : len(line) - len(line) // 10]


def turned(points: np.ndarray, angle: float, towards: int) -> np.ndarray:
    """What lay `angle` from x, towards axis 1 (y) or 2 (z), then lies along x."""
    matrix = np.eye(3)
    matrix[np.ix_([0, towards], [0, towards])] = [[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]]
    return points @ matrix


def stand(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The largest object, without any floor, centred over the origin and along x; and which of the points it is.

    z = 0 is the floor, or where none was scanned, the hooves. Which way the head points is left open.
    """
    points = points - np.median(points, axis=0)
    kept = np.arange(len(points))
    if (floor := _floor(points)) is not None:
        ahead = np.cross([0, 1, 0], floor.normal) / np.hypot(*floor.normal[[0, 2]])
        points = (points - floor.point) @ np.column_stack([ahead, np.cross(floor.normal, ahead), floor.normal])
        kept = np.flatnonzero(points[:, 2] > FLOOR_BAND_M)
    if not len(kept):
        return points[kept], kept
    kept = kept[_largest_object(points[kept, :2])]
    points = points[kept]
    points -= [*points[:, :2].mean(0), 0 if floor is not None else np.quantile(points[:, 2], 0.001)]
    return turned(points, principal_angle(points[:, :2]), 1), kept


def _one_a_cell(points: np.ndarray, cell: float) -> np.ndarray:
    """The index of the first of the (N, 2) points in each cell."""
    cells = np.floor(points / cell).astype(np.int64)
    return np.unique((cells[:, 0] << 32) + cells[:, 1], return_index=True)[1]


def _floor(points: np.ndarray) -> Plane | None:
    """There is one if the lowest points cover enough of a plane, and little lies just above that."""
    rising = points[np.argsort(points[:, 2])]
    lowest = rising[_one_a_cell(rising[:, :2], 0.1)]
    low, high = np.quantile(points[:, 2], [0.001, 0.99])
    lowest = lowest[lowest[:, 2] < low + 0.3 * (high - low)]
    plane = fit_plane(lowest, FLOOR_BAND_M / 2, max_slope_deg=15, lowest=True)
    if plane is None or (np.abs(plane.distances(lowest)) < FLOOR_BAND_M).sum() * 0.1**2 < _LEAST_FLOOR_M2:
        return None
    heights = plane.distances(points)
    near = heights[np.abs(heights) < 1.5 * FLOOR_BAND_M]
    if len(near) <= 3 * (np.abs(heights - 4 * FLOOR_BAND_M) < 1.5 * FLOOR_BAND_M).sum():  # a back or a flank
        return None
    return Plane(plane.point + np.median(near) * plane.normal, plane.normal)  # the lowest lie below it by their noise


def _largest_object(plan: np.ndarray) -> np.ndarray:
    """Which points belong to it, as seen from above, where legs join the body whatever the gaps."""
    cells = (np.clip(plan, -10, 10) // (2 * CELL_M)).astype(int)
    cells -= cells.min(0)
    image = np.zeros(cells.max(0) + 1, np.uint8)
    image[tuple(cells.T)] = 1
    objects = cv2.connectedComponents(image)[1][tuple(cells.T)]
    return objects == np.bincount(objects).argmax()
