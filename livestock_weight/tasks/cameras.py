"""From the frames that a weight model is given to those that it was trained on.

A calibrated run's profile has a `camera`: the new frames' size; a `homography` that undoes its tilt and lens, in long
sides from the middle of the frame; the `zoom` that undoes its height; and the `terms` of a correction for what is left.
The zoom is about each animal's own middle, because how much of its side is seen depends on the angle of view alone.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from livestock_weight.errors import UserError
from livestock_weight.geometry.contours import area, moments, stack_rings

ASPECT_TOLERANCE = 0.01
USUAL_KG, USUAL_GIRTH = 70.0, 3.0


def expected_size(profile: dict[str, Any]) -> list[int]:
    return profile.get("camera", profile)["frame_size"]


def check_aspect(width: float, height: float, reference: Sequence[int]) -> None:
    if abs(width * reference[1] / (height * reference[0]) - 1) > ASPECT_TOLERANCE:
        raise UserError(
            f"A frame is {width:.0f}x{height:.0f} (aspect ratio {width / height:.3f}), but the weight model's frames "
            f"are {reference[0]}x{reference[1]} ({reference[0] / reference[1]:.3f}). Weight is read from an animal's "
            "size in the view, so a cropped, turned or different view would give wrong weights.",
            "Use whole frames of one camera, at any resolution. `calibrate` adapts a run to another camera.",
        )


def to_reference(rings: np.ndarray, sizes: np.ndarray, profile: dict[str, Any]) -> np.ndarray:
    """(K, N, 2) rings from frames of (K, 2) sizes, in the pixels of the training frames."""
    expected, reference = np.array(expected_size(profile)), np.array(profile["frame_size"])
    for width, height in set(map(tuple, sizes.tolist())):
        check_aspect(width, height, expected_size(profile))
    rings = rings * (expected / sizes)[:, None]
    if "camera" in profile:
        matrix = np.array(profile["camera"]["homography"])
        mapped = (rings - expected / 2) / expected.max() @ matrix[:, :2].T + matrix[:, 2]
        rings = mapped[..., :2] / mapped[..., 2:] * reference.max() + reference / 2
        centres = (rings.min(1, keepdims=True) + rings.max(1, keepdims=True)) / 2
        rings = centres + profile["camera"]["zoom"] * (rings - centres)
    return rings.astype(np.float32)


def correction_terms(outlines: Sequence[np.ndarray], sizes: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """(K, 6): one; x, y and x² + y² from the frame's middle, in long sides; the logarithms of weight and of girth.

    A new height changes how much nearer a tall or standing animal is than a small or lying one. Girth tells the last:
    it is the body's width, from its area and its length along any bend, against that length.
    """
    if not len(outlines):
        return np.zeros((0, 6))
    rings = stack_rings(outlines)
    centres, covariances = moments(rings)
    girths = np.maximum(area(rings), 1e-6) / np.maximum(covariances[:, 0, 0] + covariances[:, 1, 1], 1e-6)
    logarithms = np.log([np.maximum(weights, 0.1) / USUAL_KG, girths / USUAL_GIRTH])
    places = (centres - sizes / 2) / sizes.max(1, keepdims=True)
    return np.column_stack([np.ones(len(weights)), places, np.square(places).sum(1), *logarithms])
