"""Polygons and masks to `Label.parts`: the one place where outlines are normalised, for every reader."""

from collections import Counter
from collections.abc import Iterable

import cv2
import numpy as np
import shapely

from livestock_weight.errors import UserError
from livestock_weight.geometry.contours import area

MAX_VERTICES = 20_000  # of one animal
MAX_CROSSINGS = 5_000
MAX_PARTS = 1_000
MIN_AREA = 1.0  # square pixels
_FAR_AWAY = 1e6  # pixels; a vertex beyond this is garbage, not an animal that leaves the frame
_SMOOTHING = (1 / 16, 4 / 16, 6 / 16, 4 / 16, 1 / 16)
_TRACE_TOLERANCE = 0.15  # pixels

Parts = tuple[np.ndarray, ...]


def polygon_parts(rings: Iterable[np.ndarray], width: int, height: int, repairs: Counter[str]) -> Parts:
    """Simple rings inside the frame, largest first, from (N, 2) rings. A sound ring keeps its vertices and order."""
    rings = list(rings)
    if len(rings) == 1 and _is_sound(rings[0], width, height):
        return (rings[0],)
    if len(rings) > MAX_PARTS or sum(map(len, rings)) > MAX_VERTICES:
        raise UserError(
            f"An outline is over the limit of {MAX_VERTICES:,} vertices and {MAX_PARTS:,} parts.", "Simplify it."
        )
    parts = [part for ring in rings for part in _mend(ring, width, height, repairs)]
    if len(parts) > 1:
        parts = _without_holes(sorted(parts, key=lambda part: -area(part)), repairs)
    return tuple(parts)


def mask_parts(mask: np.ndarray, repairs: Counter[str]) -> Parts:
    """Rings round the true pixels of an (H, W) mask, each enclosing as much area as it has pixels."""
    height, width = mask.shape
    pixels = np.ascontiguousarray(mask, dtype=np.uint8)
    left, top, box_width, box_height = cv2.boundingRect(pixels)
    if not box_width:
        return ()
    # OpenCV traces pixel centres. At twice the size, each traced centre names one corner of an original pixel.
    doubled = pixels[top : top + box_height, left : left + box_width].repeat(2, axis=0).repeat(2, axis=1)
    traces, _ = cv2.findContours(doubled, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    if len(traces) > MAX_PARTS:
        raise UserError(f"A mask is over the limit of {MAX_PARTS:,} parts.", "Remove its speckles.")
    staircases = [_without_repeats((trace[:, 0] + 1) // 2 + (left, top)) for trace in traces]
    if sum(area(staircase) for staircase in staircases) > cv2.countNonZero(pixels):
        repairs["holes in outlines filled"] += 1
    rings = (_smooth(staircase).clip(0, (width, height)) for staircase in staircases)
    return polygon_parts(rings, width, height, repairs)


def box_ring(left: float, top: float, width: float, height: float) -> np.ndarray:
    return np.array([[left, top], [left + width, top], [left + width, top + height], [left, top + height]])


def _is_sound(ring: np.ndarray, width: int, height: int) -> bool:
    """A quick yes for the usual outline, which needs none of `_mend`. A data set may hold hundreds of thousands."""
    if not (3 <= len(ring) <= MAX_VERTICES and ring.dtype == np.float32 and ring.flags.c_contiguous):
        return False
    left, top, across, down = cv2.boundingRect(ring)
    inside = 0 <= left < left + across <= width and 0 <= top < top + down <= height
    if not (inside and MIN_AREA <= cv2.contourArea(ring) <= width * height):  # NaN fails this too
        return False
    points = ring.view(np.uint64)[:, 0]
    moves_on = points[0] != points[-1] and np.count_nonzero(points[1:] - points[:-1]) == len(ring) - 1
    return bool(moves_on and shapely.is_simple(shapely.linearrings(ring)))


def _mend(labelled: np.ndarray, width: int, height: int, repairs: Counter[str]) -> list[np.ndarray]:
    if len(labelled) < 3:
        repairs["polygons of fewer than 3 points dropped"] += 1
        return []
    low, right, bottom = labelled.min(), labelled[:, 0].max(), labelled[:, 1].max()
    if not (low > -_FAR_AWAY and right < _FAR_AWAY and bottom < _FAR_AWAY):  # NaN fails this too
        repairs["polygons with impossible coordinates dropped"] += 1
        return []
    ring = _without_repeats(labelled)
    if len(ring) < len(labelled) - 1 or (len(ring) < len(labelled) and (labelled[0] != labelled[-1]).any()):
        repairs["polygons with repeated vertices mended"] += 1  # closing a ring is a convention, not a fault
    pieces = []
    if len(ring) >= 3:
        outside = low < 0 or right > width or bottom > height
        simple = shapely.is_simple(shapely.linearrings(ring))
        pieces = [ring] if simple and not outside else _rebuild(ring, simple, outside, (width, height), repairs)
    pieces = [piece for piece in pieces if len(piece) >= 3 and cv2.contourArea(piece) >= MIN_AREA]
    if not pieces:
        repairs["polygons with no area in the frame dropped"] += 1
    return pieces


def _rebuild(
    ring: np.ndarray, simple: bool, outside: bool, size: tuple[int, int], repairs: Counter[str]
) -> list[np.ndarray]:
    polygons = [shapely.Polygon(ring)]
    if not simple:
        _check_crossings(ring)
        repairs["self-crossing polygons untangled"] += 1
        polygons = _polygons(shapely.make_valid(polygons[0]))  # even-odd, as pycocotools fills it
    if outside:
        repairs["polygons clipped to the frame"] += 1
        frame = shapely.box(0, 0, *size)
        polygons = [piece for polygon in polygons for piece in _polygons(polygon & frame)]
    if any(polygon.interiors for polygon in polygons):
        repairs["holes in outlines filled"] += 1
    return [_without_repeats(shapely.get_coordinates(polygon.exterior).clip(0, size)) for polygon in polygons]


def _check_crossings(ring: np.ndarray) -> None:
    """Untangling costs time and memory for each crossing, and unordered points make millions."""
    edges = shapely.linestrings(np.stack([ring, np.roll(ring, -1, axis=0)], axis=1))
    tree, crossings = shapely.STRtree(edges), 0
    for start in range(0, len(edges), 16):
        crossings += tree.query(edges[start : start + 16], predicate="crosses").shape[1]
        if crossings > 2 * MAX_CROSSINGS:  # each is found from both of its edges
            raise UserError(
                f"An outline crosses itself more than {MAX_CROSSINGS:,} times.", "List its vertices in order."
            )


def _polygons(shape: shapely.Geometry) -> list[shapely.Polygon]:
    members = shapely.get_parts(shapely.get_parts(shape))  # a collection may hold a multipolygon
    return [member for member in members if isinstance(member, shapely.Polygon) and not member.is_empty]


def _without_repeats(ring: np.ndarray) -> np.ndarray:
    ring = np.ascontiguousarray(ring, dtype=np.float32)
    points = ring.view(np.complex64)[:, 0]  # one comparison a vertex
    moves_on = points != np.concatenate([points[1:], points[:1]])
    return ring if moves_on.all() else ring[moves_on]


def _without_holes(parts: list[np.ndarray], repairs: Counter[str]) -> list[np.ndarray]:
    """Some tools write a hole as one more ring, inside a larger one."""
    polygons = [shapely.Polygon(part) for part in parts]
    outer, inner = shapely.STRtree(polygons).query(polygons, predicate="covers")
    holes = set(inner[outer < inner].tolist())
    if holes:
        repairs["holes in outlines filled"] += 1
    return [part for index, part in enumerate(parts) if index not in holes]


def _smooth(staircase: np.ndarray) -> np.ndarray:
    """A ring of pixel corners without its steps, which would add up to 41% to its length, and of the same area."""
    if len(staircase) < 32:  # a speck would shrink to nothing
        return staircase
    midpoints = (staircase + np.roll(staircase, 1, axis=0)).astype(np.float64) / 2
    ring = sum(weight * np.roll(midpoints, shift, axis=0) for shift, weight in enumerate(_SMOOTHING))
    ring = shapely.get_coordinates(shapely.simplify(shapely.linearrings(ring), _TRACE_TOLERANCE))[:-1]
    centre = midpoints.mean(axis=0)
    return centre + (ring - centre) * np.sqrt(area(staircase) / area(ring))
