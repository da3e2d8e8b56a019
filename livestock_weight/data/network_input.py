"""Frames scaled to a network's input, the same way in training and in use."""

from collections.abc import Sequence

import cv2
import numpy as np


def halve_towards(image: np.ndarray, long_side: float) -> np.ndarray:
    """Averages 2x2 blocks until less than a halving is left, so that a bilinear step after it does not alias."""
    while max(image.shape[:2]) >= 2 * long_side and min(image.shape[:2]) >= 2:
        height, width = image.shape[:2]
        image = cv2.resize(image, (width // 2, height // 2), interpolation=cv2.INTER_LINEAR)
    return image


def input_shape(width: int, height: int, long_side: int, multiple: int) -> tuple[int, int]:
    """Width and height. Stretching by a few per cent is cheaper than padding, and is undone afterwards."""
    scale = long_side / max(width, height) / multiple
    return max(round(width * scale), 1) * multiple, max(round(height * scale), 1) * multiple


def to_input(image: np.ndarray, long_side: int, multiple: int) -> np.ndarray:
    return to_shape(image, input_shape(image.shape[1], image.shape[0], long_side, multiple))


def to_shape(image: np.ndarray, size: Sequence[int]) -> np.ndarray:
    return cv2.resize(halve_towards(image, max(size)), size, interpolation=cv2.INTER_LINEAR)
