"""Outlines and weights drawn on their frame."""

from collections.abc import Sequence

import cv2
import numpy as np

from livestock_weight.geometry.contours import SHIFT, to_fixed_point
from livestock_weight.tasks.decoding import Animal

COLOURS = ((0, 255, 120), (255, 214, 0), (0, 200, 255), (255, 80, 200), (255, 120, 0), (150, 130, 255))
FONT = cv2.FONT_HERSHEY_SIMPLEX


def draw_animals(frame: np.ndarray, animals: Sequence[Animal], note: str = "") -> np.ndarray:
    """A copy of the RGB frame. Each animal is tagged with its track, and its weight, why it has none, or its score."""
    picture, zoom = frame.copy(), max(max(frame.shape[:2]) / 900, 0.7)
    colours = [COLOURS[(animal.track_id or number) % len(COLOURS)] for number, animal in enumerate(animals)]
    for animal, colour in zip(animals, colours, strict=True):
        width = 1 if animal.rejected else round(2 * zoom)
        cv2.polylines(picture, [to_fixed_point(animal.contour)], True, colour, width, cv2.LINE_AA, shift=SHIFT)
        for x, y, _, found in () if animal.keypoints is None else animal.keypoints.tolist():
            if found:
                cv2.circle(picture, (round(x), round(y)), round(4 * zoom), colour, -1, cv2.LINE_AA)
    for animal, colour in zip(animals, colours, strict=True):
        text = animal.rejected or f"{animal.score:.2f}" if animal.weight_kg is None else f"{animal.weight_kg:.1f} kg"
        size = 0.4 if animal.weight_kg is None else 0.6
        tag(picture, f"#{animal.track_id} " * bool(animal.track_id) + text, animal.contour.mean(0), size * zoom, colour)
    if note:
        tag(picture, note, np.array([0, frame.shape[0]]), 0.5 * zoom, (255, 255, 255))
    return picture


def tag(picture: np.ndarray, text: str, centre: np.ndarray, size: float, colour: tuple[int, int, int]) -> None:
    (width, height), descent = cv2.getTextSize(text, FONT, size, 1)
    box = np.array([width + 4, height + descent + 2])
    left, top = np.maximum(np.minimum(centre - box / 2, np.array(picture.shape[1::-1]) - box), 0).astype(int).tolist()
    picture[top : top + box[1], left : left + box[0]] //= 4
    cv2.putText(picture, text, (left + 2, top + height + 1), FONT, size, colour, 1, cv2.LINE_AA)
