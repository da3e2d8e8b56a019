"""Frames scaled to a network's input, the same way in training and in use."""

from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np

from livestock_weight.errors import UserError

WHOLE = [0.0, 0.0, 1.0, 1.0]  # as a crop, in shares of the photo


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


def stall_picture(photo: np.ndarray, profile: dict[str, Any]) -> np.ndarray:
    """An RGB uint8 photo to a run's input: grey, but still with three channels."""
    crop, (width, height) = profile["crop"], profile["frame_size"]
    if crop == WHOLE and (photo.shape[1] - photo.shape[0]) * (width - height) < 0:
        photo = cv2.rotate(photo, cv2.ROTATE_90_CLOCKWISE)  # a phone that points down cannot tell which way is up
    left, top, right, bottom = np.rint(np.tile(photo.shape[1::-1], 2) * crop).astype(int)
    grey = cv2.cvtColor(photo[top:bottom, left:right], cv2.COLOR_RGB2GRAY)
    return cv2.cvtColor(cv2.resize(grey, profile["input_shape"], interpolation=cv2.INTER_AREA), cv2.COLOR_GRAY2RGB)


def check_rgb(frame: np.ndarray) -> None:
    if not (isinstance(frame, np.ndarray) and frame.dtype == np.uint8 and frame.shape[2:] == (3,) and frame.size):
        given = f"{frame.dtype} {frame.shape}" if isinstance(frame, np.ndarray) else type(frame).__name__
        raise UserError(
            f"A frame must be an RGB uint8 array of shape (H, W, 3), not {given}.",
            "livestock_weight.read_image(path) reads a file as one.",
        )
