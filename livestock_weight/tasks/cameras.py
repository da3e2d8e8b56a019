"""From the frames that a weight model is given to those that it was trained on.

A calibrated run's profile has a `camera`: the new frames' size, the `zoom` that makes animals as large as they were,
and the `terms` of a correction for what a zoom leaves, such as a tilt.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from livestock_weight.errors import UserError

ASPECT_TOLERANCE = 0.01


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
        rings = (rings - expected / 2) * (profile["camera"]["zoom"] * reference.max() / expected.max()) + reference / 2
    return rings.astype(np.float32)


def correction_terms(outlines: Sequence[np.ndarray], sizes: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """(K, 4): one, x and y from the middle of the frame in long sides, and the logarithm of weight over 70 kg."""
    centres = np.array([ring.min(0) + ring.max(0) for ring in outlines]).reshape(-1, 2) / 2
    places = (centres - sizes / 2) / sizes.max(1, keepdims=True)
    return np.column_stack([np.ones(len(weights)), places, np.log(np.maximum(weights, 0.1) / 70)])
