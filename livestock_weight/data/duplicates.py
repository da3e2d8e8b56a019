"""Frames that are nearly the same picture. A fixed camera makes all frames alike, so every part must agree."""

import cv2
import numpy as np

from livestock_weight.data.network_input import to_shape

THUMBNAIL, COARSE = (32, 24), (4, 3)
TOLERANCE = 12  # grey levels, in any cell of a thumbnail
CANDIDATES = 8


def thumbnail(image: np.ndarray) -> np.ndarray:
    small = to_shape(image, (8 * THUMBNAIL[0], 8 * THUMBNAIL[1]))
    return cv2.resize(cv2.cvtColor(small, cv2.COLOR_RGB2GRAY), THUMBNAIL, interpolation=cv2.INTER_AREA)


def near_duplicates(first: list[np.ndarray], second: list[np.ndarray]) -> list[tuple[int, int]]:
    """For each thumbnail of `second` that has a twin in `first`, the twin's position and its own."""
    from scipy.spatial import KDTree

    if not (first and second):
        return []
    coarse = [
        np.stack([_levelled(cv2.resize(each, COARSE, interpolation=cv2.INTER_AREA)).ravel() for each in group])
        for group in (first, second)
    ]
    _, nearest = KDTree(coarse[0]).query(coarse[1], list(range(1, CANDIDATES + 1)), distance_upper_bound=2 * TOLERANCE)
    pairs = []
    for own, candidates in enumerate(nearest.tolist()):
        twins = (
            other
            for other in candidates
            if other < len(first) and np.abs(_levelled(first[other]) - _levelled(second[own])).max() <= TOLERANCE
        )
        if (twin := next(twins, None)) is not None:
            pairs.append((twin, own))
    return pairs


def _levelled(picture: np.ndarray) -> np.ndarray:
    return picture - np.float32(picture.mean())
