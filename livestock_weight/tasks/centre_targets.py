"""A training view's heat map, and the cells from which its outlines are learned."""

from typing import NamedTuple

import cv2
import numpy as np
from pycocotools import mask

from livestock_weight.data.augment_crops import View
from livestock_weight.geometry.contours import SHIFT, moments, to_fixed_point
from livestock_weight.models.layers.centres import STRIDE

WHOLE = 0.85  # an animal with less of its outline in view is one that the crop cut, and is neither found nor floor
SHAPED_SPREAD = 0.45  # of the body's own standard deviations


class Targets(NamedTuple):
    heat: np.ndarray  # (H / 4, W / 4)
    counted: np.ndarray  # the same shape; false where nothing is known
    cells: list[tuple[int, int]]  # row and column
    outlines: np.ndarray  # one for each cell, clipped to the view
    ignored: np.ndarray  # (M, 4) boxes around what is not counted
    animals: np.ndarray  # for each cell, its animal's number in the view


def centre_targets(
    view: View, shaped: bool, outlines_a_view: int | None, random: np.random.Generator, whole: float = WHOLE
) -> Targets:
    """CenterNet's round Gaussians on box centres, or with `shaped` ones that lie along each body, on its centroid."""
    size = np.array(view.image.shape[1::-1], np.float32)
    columns, rows = (size // STRIDE).astype(int)
    clipped = np.minimum(np.maximum(view.outlines, 0), size)
    near = np.abs(clipped - view.outlines) < 1
    shown = (near[..., 0] & near[..., 1]).mean(1)
    unknown = np.zeros((rows, columns), np.uint8)
    doubtful = [*view.crowds, *view.outlines[shown < whole]]
    for ring in doubtful:
        cv2.fillPoly(unknown, [to_fixed_point(ring / STRIDE)], (1,), shift=SHIFT)
    learned = shown >= (0.5 if shaped else whole)
    outlines = clipped[learned]
    centres, covariances = (_shaped if shaped else _round)(outlines / STRIDE)
    peaks = np.clip(np.rint(centres), 0, [columns - 1, rows - 1]).T[..., None, None]
    bumps = _gaussians(np.arange(columns) - peaks[0], np.arange(rows)[:, None] - peaks[1], covariances)
    # A shaped Gaussian has many cells to start from, so a lone animal can fill the view's quota.
    order = np.tile(random.permutation(len(outlines)), 2 if shaped else 1)[:outlines_a_view]
    starts = [np.flatnonzero(bumps[index] >= (0.3 if shaped else 1)) for index in order]
    cells = [divmod(int(each[random.integers(len(each))]), columns) for each in starts]
    boxes = np.array([[ring.min(0), ring.max(0)] for ring in doubtful], np.float32).reshape(-1, 2, 2).clip(0, size)
    ignored = boxes[(boxes[:, 1] > boxes[:, 0] + 1).all(1)].reshape(-1, 4)
    heat = bumps[shown[learned] >= whole].max(0, initial=0)
    return Targets(heat, unknown == 0, cells, outlines[order], ignored, np.flatnonzero(learned)[order])


def _regions(view: View, _: Targets) -> np.ndarray:
    """uint8 (1, 2, H / 2, W / 2): the bodies, and their boundaries."""
    maps = np.zeros((2, view.image.shape[0] // 2, view.image.shape[1] // 2), np.uint8)
    for ring in to_fixed_point(view.outlines[:, ::2] / 2):
        cv2.fillPoly(maps[0], [ring], (255,), shift=SHIFT)
        cv2.polylines(maps[1], [ring], True, (255,), 1, cv2.LINE_AA, shift=SHIFT)
    return maps[None]


def _masks(view: View, targets: Targets) -> np.ndarray:
    """uint8 (K, H, W), filled as they are scored."""
    outlines, (height, width) = targets.outlines, view.image.shape[:2]
    if not len(outlines):
        return np.zeros((0, height, width), np.uint8)
    return mask.decode(mask.frPyObjects(outlines.reshape(len(outlines), -1).tolist(), height, width)).transpose(2, 0, 1)


def _corners(_: View, targets: Targets) -> np.ndarray:
    """bool (K, 128): the vertices that Douglas-Peucker keeps, at E2EC's tolerance of 3 cells."""
    kept = [(cv2.approxPolyDP(ring, 3 * STRIDE, True) == ring).all(2).any(0) for ring in targets.outlines]
    return np.array(kept, bool).reshape(targets.outlines.shape[:2])


def _keypoints(view: View, targets: Targets) -> np.ndarray:
    assert view.keypoints is not None
    return view.keypoints[targets.animals]


# A model names those that it needs.
EXTRA_TARGETS = {"regions": _regions, "masks": _masks, "corners": _corners, "keypoints": _keypoints}


def _gaussians(x: np.ndarray, y: np.ndarray, covariances: np.ndarray) -> np.ndarray:
    (xx, xy), (_, yy) = np.linalg.inv(covariances).transpose(1, 2, 0)[..., None, None]
    return np.exp(np.maximum(-0.5 * (xx * x * x + 2 * xy * x * y + yy * y * y), -20).astype(np.float32))


def _shaped(rings: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    centres, covariances = moments(rings)
    for sliver in np.flatnonzero((covariances[:, 0, 0] <= 0) | (np.linalg.det(covariances) <= 0)):  # or a crossed label
        centres[sliver], covariances[sliver] = rings[sliver].mean(0), np.cov(rings[sliver].T) / 2
    return centres - 0.5, SHAPED_SPREAD**2 * covariances + 0.1 * np.eye(2)


def _round(rings: np.ndarray, overlap: float = 0.7) -> tuple[np.ndarray, np.ndarray]:
    """The radius is CornerNet's as released, whose smallest root is always this one."""
    low, high = rings.min(1), rings.max(1)
    width, height = np.ceil(high - low).T
    linear = 2 * overlap * (width + height)
    radius = (np.sqrt(linear**2 + 16 * overlap * (1 - overlap) * width * height) - linear) // 2
    return (low + high) / 2, ((2 * radius[:, None, None] + 1) / 6) ** 2 * np.eye(2)
