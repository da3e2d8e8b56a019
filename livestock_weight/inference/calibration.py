"""A weight run adapted to another camera. The network stays as it is; tasks/cameras.py applies what is fitted here."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import cv2
import numpy as np

from livestock_weight.data.records import Frame
from livestock_weight.errors import UserError
from livestock_weight.inference.evaluation import Outlines, labelled_outlines
from livestock_weight.inference.held_out import label_key
from livestock_weight.inference.intervals import Residual
from livestock_weight.tasks.cameras import correction_terms
from livestock_weight.tasks.rejection import judge
from livestock_weight.tasks.weighing import Scale, weigh_labels

# Standard deviations of the logarithm of weight.
ANIMAL_SPREAD, FRAME_SPREAD = 0.02, 0.04  # of the model's errors
TERM_SPREADS = (
    1.0,
    0.4,
    0.4,
    0.2,
    0.03,
    0.25,
)  # that a moved camera may bring; a tilt of 5 degrees gives the second about 0.4
USUAL_FOCAL = 0.9  # long sides, for a lens of about 60 degrees; a fit depends little on it
ROUNDS, STEEPEST = 6, 0.4


def from_geometry(
    scale: Scale, frame_size: Sequence[int], trained: dict[str, float], new: dict[str, float], back_height_m: float
) -> Scale:
    """Each camera has a `height_m` above the floor, and `fov_deg` across the frame's long side."""
    for name, camera in (("trained_camera", trained), ("camera", new)):
        if not (back_height_m + 0.2 < camera["height_m"] <= 20 and 5 <= camera["fov_deg"] <= 150):
            raise UserError(
                f"{name} has height_m={camera['height_m']} and fov_deg={camera['fov_deg']}.",
                f"Give a height above the floor of {back_height_m + 0.2:g} to 20 m, and an angle of 5 to 150 degrees.",
            )
    zoom = (new["height_m"] - back_height_m) / (trained["height_m"] - back_height_m)
    lens_ratio = math.tan(math.radians(new["fov_deg"]) / 2) / math.tan(math.radians(trained["fov_deg"]) / 2)
    return with_camera(scale, frame_size, zoom, lens_ratio=lens_ratio)


def with_camera(
    scale: Scale,
    frame_size: Sequence[int],
    zoom: float,
    tilt: Sequence[float] = (0, 0),
    terms: Sequence[float] = (0, 0, 0, 0, 0, 0),
    lens_ratio: float = 1.0,
) -> Scale:
    """`tilt` is the tangents of the angles by which the camera is turned to the right and to the bottom of its picture.

    Turning a camera back changes its picture by a homography, whatever the height of what it sees.
    """
    lens = np.diag([USUAL_FOCAL, USUAL_FOCAL, 1])
    turn = cv2.Rodrigues(np.arctan([-tilt[1], tilt[0], 0.0]))[0]
    homography = np.diag([lens_ratio, lens_ratio, 1]) @ lens @ turn @ np.linalg.inv(lens)
    camera = {"frame_size": list(frame_size), "zoom": zoom, "homography": homography.tolist(), "terms": list(terms)}
    return replace(scale, profile=scale.profile | {"camera": camera})


def fit_camera(scale: Scale, frames: Sequence[Frame], outlines: Outlines | None) -> tuple[Scale, list[Residual]]:
    """The scale for these frames' camera, and each animal's errors when the last correction is fitted to the others."""
    size = Counter((frame.width, frame.height) for frame in frames).most_common(1)[0][0]
    zoom, tilt = 1.0, np.zeros(2)
    for round_number in range(ROUNDS):
        residuals, terms = _weigh(with_camera(scale, size, zoom, tilt.tolist()), frames, outlines, round_number > 1)
        errors = np.array([each.log_ratio for each in residuals])
        animals = np.array([each.animal_id for each in residuals])
        # Weight goes with the cube of size, and a tilt scales area by the cube of depth across the picture.
        slopes = np.array([0, *(4.5 * tilt / USUAL_FOCAL), 0, 0, 0])
        fitted = _fit(terms, errors, animals, -slopes)
        if round_number < ROUNDS - 1:
            zoom *= math.exp((terms @ fitted).mean() / 3 - (terms[:, 1:3] @ fitted[1:3]).mean() / 3)
            tilt = np.clip(tilt + fitted[1:3] * USUAL_FOCAL / 4.5 * (round_number > 0), -STEEPEST, STEEPEST)
    for animal in np.unique(animals):
        own = animals == animal
        left_out = errors[own] + terms[own] @ _fit(terms[~own], errors[~own], animals[~own], -slopes)
        for index, error in zip(np.flatnonzero(own), left_out.tolist(), strict=True):
            residuals[index] = residuals[index]._replace(log_ratio=error)
    return with_camera(scale, size, zoom, tilt.tolist(), fitted.tolist()), residuals


def measure_residuals(scale: Scale, frames: Sequence[Frame], outlines: Outlines | None) -> list[Residual]:
    """Of the outlines that rejection keeps, for animals with an id."""
    return [each for each in _weigh(scale, frames, outlines, strict=True, needed=False)[0] if each.animal_id]


def _weigh(
    scale: Scale, frames: Sequence[Frame], outlines: Outlines | None, strict: bool, needed: bool = True
) -> tuple[list[Residual], np.ndarray]:
    """`strict` also rejects by size and shape, which needs the zoom to be about right."""
    kept: list[list[tuple[Any, np.ndarray]]] = []
    for frame, rings in zip(frames, outlines or labelled_outlines(frames), strict=True):
        found = [(label, ring) for label, ring in zip(frame.labels, rings, strict=True) if ring is not None]
        verdicts = judge([ring for _, ring in found], (frame.width, frame.height), scale.profile if strict else None)
        kept.append([pair for pair, cause in zip(found, verdicts.causes, strict=True) if not cause])
    rows = [(frame, label, ring) for frame, pairs in zip(frames, kept, strict=True) for label, ring in pairs]
    if needed and not rows:
        raise UserError(
            "No weighed animal is found whole, clear of the frame's edge and shaped like the training animals.",
            "Give frames from above in which each is seen whole.",
        )
    weights = weigh_labels(scale, frames, [[ring for _, ring in pairs] for pairs in kept]).clip(1e-3)
    residuals = [
        Residual(label_key(frame, label), label.animal_id or "", math.log(weight / label.weight_kg))
        for (frame, label, _), weight in zip(rows, weights.tolist(), strict=True)
    ]
    sizes = np.array([(frame.width, frame.height) for frame, _, _ in rows]).reshape(-1, 2)
    return residuals, correction_terms([ring for _, _, ring in rows], sizes, weights)


def _fit(terms: np.ndarray, errors: np.ndarray, animals: np.ndarray, prior: np.ndarray) -> np.ndarray:
    """Bayesian least squares about `prior`. An animal's frames share its own error, so many frames of one animal say
    much about tilt but count once for scale."""
    precision = np.diag(np.power(TERM_SPREADS, -2.0))
    pull = precision @ prior
    for animal in np.unique(animals):
        x, y = terms[animals == animal], -errors[animals == animal]
        shared = ANIMAL_SPREAD**2 / (FRAME_SPREAD**2 + len(y) * ANIMAL_SPREAD**2)
        precision += (x.T @ x - shared * np.outer(x.sum(0), x.sum(0))) / FRAME_SPREAD**2
        pull += (x.T @ y - shared * x.sum(0) * y.sum()) / FRAME_SPREAD**2
    return np.linalg.solve(precision, pull)
