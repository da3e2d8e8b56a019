"""A weight run adapted to another camera. The network stays as it is; tasks/cameras.py applies what is fitted here."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from livestock_weight.data.records import Frame
from livestock_weight.errors import UserError
from livestock_weight.inference.evaluation import Outlines, labelled_outlines
from livestock_weight.inference.held_out import day_of, label_key
from livestock_weight.inference.intervals import Residual
from livestock_weight.tasks.cameras import correction_terms
from livestock_weight.tasks.decoding import Scale, weigh_labels
from livestock_weight.tasks.rejection import judge

# Standard deviations of the logarithm of weight.
ANIMAL_SPREAD, FRAME_SPREAD = 0.02, 0.04  # of the model's errors
TERM_SPREADS = (1.0, 0.2, 0.2, 0.03)  # that a moved camera may bring; a tilt of 5 degrees gives the second about 0.25


def zoom_between(trained: dict[str, float], new: dict[str, float], back_height_m: float) -> float:
    """How much larger an animal's back is to the trained camera, as a share of the frame's long side."""

    def seen(name: str, camera: dict[str, float]) -> float:
        if not (camera["height_m"] > back_height_m + 0.2 and 5 <= camera["fov_deg"] <= 150):
            raise UserError(
                f"{name} has height_m={camera['height_m']} and fov_deg={camera['fov_deg']}.",
                f"Give a height of over {back_height_m + 0.2:g} m above the floor, and an angle of 5 to 150 degrees.",
            )
        return (camera["height_m"] - back_height_m) * math.tan(math.radians(camera["fov_deg"]) / 2)

    return seen("camera", new) / seen("trained_camera", trained)


def with_camera(scale: Scale, frame_size: Sequence[int], zoom: float, terms: Sequence[float] = (0, 0, 0, 0)) -> Scale:
    camera = {"frame_size": list(frame_size), "zoom": float(zoom), "terms": [float(term) for term in terms]}
    return replace(scale, profile=scale.profile | {"camera": camera})


def fit_camera(scale: Scale, frames: Sequence[Frame], outlines: Outlines | None) -> tuple[Scale, list[Residual]]:
    """The scale for these frames' camera, and each animal's errors under a fit to the others."""
    size = Counter((frame.width, frame.height) for frame in frames).most_common(1)[0][0]
    zoom, rows = 1.0, _weigh(with_camera(scale, size, 1.0), frames, outlines, strict=False)
    for strict in (False, False, False, True):  # weight goes about with the cube of size
        zoom *= math.exp(-np.median([each.log_ratio for each in rows[0]]) / 3)
        rows = _weigh(with_camera(scale, size, zoom), frames, outlines, strict)
    residuals, terms = rows
    errors, animals = np.array([each.log_ratio for each in residuals]), np.array([each.animal_id for each in residuals])
    held_out = errors.copy()
    for animal in np.unique(animals):
        own = animals == animal
        held_out[own] += terms[own] @ _fit(terms[~own], errors[~own], animals[~own])
    left = [each._replace(log_ratio=float(error)) for each, error in zip(residuals, held_out, strict=True)]
    return with_camera(scale, size, zoom, _fit(terms, errors, animals).tolist()), left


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
        Residual(label_key(frame, label), label.animal_id or "", day_of(label), math.log(weight / label.weight_kg))
        for (frame, label, _), weight in zip(rows, weights.tolist(), strict=True)
    ]
    sizes = np.array([(frame.width, frame.height) for frame, _, _ in rows]).reshape(-1, 2)
    return residuals, correction_terms([ring for _, _, ring in rows], sizes, weights)


def _fit(terms: np.ndarray, errors: np.ndarray, animals: np.ndarray) -> np.ndarray:
    """Bayesian least squares in which an animal's frames share its own error, so that many frames of one animal say
    much about tilt but count once for scale."""
    precision, pull = np.diag(np.power(TERM_SPREADS, -2.0)), np.zeros(len(TERM_SPREADS))
    for animal in np.unique(animals):
        x, y = terms[animals == animal], -errors[animals == animal]
        shared = ANIMAL_SPREAD**2 / (FRAME_SPREAD**2 + len(y) * ANIMAL_SPREAD**2)
        precision += (x.T @ x - shared * np.outer(x.sum(0), x.sum(0))) / FRAME_SPREAD**2
        pull += (x.T @ y - shared * x.sum(0) * y.sum()) / FRAME_SPREAD**2
    return np.linalg.solve(precision, pull)
