"""A training view's heat map, and the cells from which its outlines are learned."""

from typing import NamedTuple

import cv2
import numpy as np

from livestock_weight.data.augment_crops import View
from livestock_weight.geometry.contours import moments
from livestock_weight.models.layers.centres import STRIDE

WHOLE = 0.85  # an animal with less of its outline in view is one that the crop cut, and is neither found nor floor
SHAPED_SPREAD = 0.45  # of the body's own standard deviations


class Targets(NamedTuple):
    heat: np.ndarray  # (H / 4, W / 4)
    counted: np.ndarray  # the same shape; false where nothing is known
    cells: list[tuple[int, int]]  # row and column
    outlines: list[np.ndarray]  # one for each cell, clipped to the view


def centre_targets(view: View, shaped: bool, outlines_a_view: int | None, random: np.random.Generator) -> Targets:
    """CenterNet's round Gaussians on box centres, or with `shaped` ones that lie along each body, on its centroid."""
    size = np.array(view.image.shape[1::-1], np.float32)
    columns, rows = (size // STRIDE).astype(int)
    heat, unknown = np.zeros((rows, columns), np.float32), np.zeros((rows, columns), np.uint8)
    left_out, candidates = list(view.crowds), []
    for outline in view.outlines:
        clipped = np.minimum(np.maximum(outline, 0), size)
        shown = (np.abs(clipped - outline) < 1).all(1).mean()
        if shown < WHOLE:
            left_out.append(outline)
        if shown < (0.5 if shaped else WHOLE):
            continue
        centre, covariance = (_shaped if shaped else _round)(clipped / STRIDE)
        column, row = np.clip(np.rint(centre), 0, [columns - 1, rows - 1]).astype(int).tolist()
        bump = _gaussian(np.arange(columns) - column, np.arange(rows)[:, None] - row, covariance)
        if shown >= WHOLE:
            np.maximum(heat, bump, out=heat)
        candidates.append((np.flatnonzero(bump >= (0.3 if shaped else 1)), clipped))
    for ring in left_out:
        cv2.fillPoly(unknown, [np.rint((ring / STRIDE - 0.5) * 16).astype(np.int32)], (1,), shift=4)
    # A shaped Gaussian has many cells to start from, so a lone animal can fill the view's quota.
    order = np.tile(random.permutation(len(candidates)), 2 if shaped else 1)[:outlines_a_view]
    cells = [divmod(int(candidates[index][0][random.integers(len(candidates[index][0]))]), columns) for index in order]
    return Targets(heat, unknown == 0, cells, [candidates[index][1] for index in order])


def regions(view: View) -> np.ndarray:
    maps = np.zeros((2, view.image.shape[0] // 2, view.image.shape[1] // 2), np.uint8)
    for outline in view.outlines:
        ring = [np.rint((outline / 2 - 0.5) * 16).astype(np.int32)]
        cv2.fillPoly(maps[0], ring, (255,), shift=4)
        cv2.polylines(maps[1], ring, True, (255,), 1, cv2.LINE_AA, shift=4)
    return maps


def _gaussian(x: np.ndarray, y: np.ndarray, covariance: np.ndarray) -> np.ndarray:
    (xx, xy), (_, yy) = covariance.tolist()
    squared = (yy * x * x - 2 * xy * x * y + xx * y * y) / (xx * yy - xy * xy)
    return np.exp(np.maximum(-0.5 * squared, -20).astype(np.float32))


def _shaped(ring: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    centre, covariance = moments(ring)
    if not (covariance[0, 0] > 0 and np.linalg.det(covariance) > 0):  # a sliver, or a label that crosses itself
        centre, covariance = ring.mean(0), np.cov(ring.T) / 2
    return centre - 0.5, SHAPED_SPREAD**2 * covariance + 0.1 * np.eye(2)


def _round(ring: np.ndarray, overlap: float = 0.7) -> tuple[np.ndarray, np.ndarray]:
    """The radius is CornerNet's as released, whose smallest root is always this one."""
    low, high = ring.min(0), ring.max(0)
    width, height = np.ceil(high - low)
    linear = 2 * overlap * (width + height)
    radius = int((np.sqrt(linear**2 + 16 * overlap * (1 - overlap) * width * height) - linear) / 2)
    return (low + high) / 2, ((2 * radius + 1) / 6) ** 2 * np.eye(2)
