"""Which outlines should get no weight, and why. A doubt of 1 is where rejection starts."""

import statistics
from collections.abc import Sequence
from typing import Any, NamedTuple

import cv2
import numpy as np

from livestock_weight.geometry.contours import SHIFT, area, moments, stack_rings, to_fixed_point
from livestock_weight.tasks.cameras import to_reference

CAUSES = {
    "edge": "cut by the frame's edge",
    "hidden": "partly hidden",
    "merged": "merged with a neighbour",
    "size": "far larger or smaller than the training animals",
    "shape": "unlike the training animals in shape",
    "keypoints": "one or more of its keypoints not found",
    "unsure": "outlined with too low a score",
}
EDGE_MARGIN = 0.01  # of the frame's long side: an outline of a cut animal often stops just short of the edge
SHARED = 0.15  # of an outline's core that another's may cover
SHRUNK, SWOLLEN = 0.8, 1.3  # of the area that the same animal usually has
SIZE_MARGIN = np.log(1.4)  # of area beyond the training range, which is 1.65 of weight
SHAPE_MARGIN = 0.15  # of the training range, beyond either end
MAP_SIDE = 256


class Verdicts(NamedTuple):
    doubts: np.ndarray  # (K,) from 0
    causes: list[str | None]


def describe(rings: np.ndarray) -> np.ndarray:
    """(K, N, 2) to (K, 3): the logarithms of area, of length over width, and of how well a body fills its ellipse.

    A hidden end makes a body stubby, and a bite out of it or a second body spoils the fill. All three are integrals
    over the body, so labels and smoother predicted outlines agree on them.
    """
    spreads = np.sqrt(np.maximum(np.linalg.eigvalsh(moments(rings)[1]), 1e-6))
    areas = np.maximum(area(rings), 1e-6)
    return np.log(np.stack([areas, spreads[:, 1] / spreads[:, 0], areas / (4 * np.pi * spreads.prod(1))], 1))


def familiar_range(rings: np.ndarray) -> list[list[float]]:
    """The lowest and highest of `describe` among training outlines, less a few strays."""
    return np.quantile(describe(rings), [0.005, 0.995], axis=0).tolist()


def judge(
    outlines: Sequence[np.ndarray],
    frame_size: Sequence[int],
    profile: dict[str, Any] | None = None,
    usual_areas: np.ndarray | None = None,
    together: bool = True,
) -> Verdicts:
    """For all outlines of one frame. `profile` is the weight model's, and `usual_areas` are the tracks', or NaN.

    Outlines that are not `together` are from several frames of that size, and are no neighbours.
    """
    if not len(outlines):
        return Verdicts(np.zeros(0), [])
    rings, size = stack_rings(outlines), np.array(frame_size, np.float32)
    areas = np.maximum(area(rings), 1e-6)
    growth = np.zeros(len(rings)) if usual_areas is None else np.nan_to_num(np.log(areas / usual_areas))
    doubts = {
        "edge": 2 - clearance(rings, size),
        "merged": np.maximum(growth / np.log(SWOLLEN), _shared(rings, size) / SHARED if together else 0),
        "hidden": growth / np.log(SHRUNK),
    }
    if profile:
        low, high = np.array(profile["familiar"])
        values = describe(to_reference(rings, size[None], profile))
        half = np.maximum(high - low, (0, 0.3, 0.1)) / 2
        beyond = (values - (low + high) / 2) / (half + np.append(SIZE_MARGIN, 2 * SHAPE_MARGIN * half[1:]))
        odd = np.maximum(np.abs(beyond[:, 1]), -beyond[:, 2])
        # An odd shape is put down to a neighbour if the outline is much larger or smaller than the others'.
        relative = areas / statistics.median(areas.tolist())
        doubts["merged"] = np.maximum(doubts["merged"], odd * (relative > SWOLLEN))
        doubts["hidden"] = np.maximum(doubts["hidden"], odd * (relative < SHRUNK))
        doubts |= {"size": np.abs(beyond[:, 0]), "shape": odd}
    table, names = np.stack(list(doubts.values()), 1), list(doubts)
    return Verdicts(table.max(1).clip(0), [names[row.argmax()] if row.any() else None for row in table > 1])


def clearance(rings: np.ndarray, size: np.ndarray) -> np.ndarray:
    """(K,) distances from the frame's edge. Below 1, the animal counts as cut."""
    return np.minimum(rings, size - rings).min((1, 2)) / (EDGE_MARGIN * size.max())


def _shared(rings: np.ndarray, size: np.ndarray) -> np.ndarray:
    """The share of each outline's core that lies in another's. Cores are shrunk, so touching does not count."""
    low, high, shares = rings.min(1), rings.max(1), np.zeros(len(rings))
    crowded = np.flatnonzero(((low[:, None] < high) & (high[:, None] > low)).all(2).sum(1) > 1)
    if not len(crowded):
        return shares
    centres, zoom = rings[crowded].mean(1, keepdims=True), MAP_SIDE / size.max()
    cores = to_fixed_point((centres + 0.85 * (rings[crowded] - centres)) * zoom)
    # Painted in one order and then the other, a place keeps two different animals only if several cover it.
    top, bottom = np.zeros((2, *np.ceil(size[::-1] * zoom).astype(int)), np.uint16)
    for number in range(len(cores)):
        cv2.fillPoly(top, [cores[number]], (number + 1,), shift=SHIFT)
        cv2.fillPoly(bottom, [cores[-1 - number]], (len(cores) - number,), shift=SHIFT)
    several = top != bottom
    covered = np.bincount(np.concatenate([top[several], bottom[several]]), minlength=len(cores) + 1)[1:]
    shares[crowded] = covered / np.maximum(area(rings[crowded]) * (0.85 * zoom) ** 2, 1)
    return shares
