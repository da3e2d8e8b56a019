"""What a run keeps of its held-out labels, so that any two runs of one data set can calibrate intervals without it.

A contour run keeps the outlines that it found, and a weight run the true weights. Errors on labelled outlines would
not do for a video: predicted outlines about double them.
"""

import hashlib
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from livestock_weight.data.records import Frame, Label
from livestock_weight.errors import UserError
from livestock_weight.files import read_json, write_json
from livestock_weight.inference.intervals import Intervals, Residual
from livestock_weight.tasks.cameras import expected_size
from livestock_weight.tasks.rejection import judge
from livestock_weight.tasks.weighing import Scale, weigh_labels
from livestock_weight.training.run import CARD, HELD_OUT, Run

LABELS = "labels"  # in place of a contour run's key


def label_key(frame: Frame, label: Label) -> str:
    name = (
        (frame.path.name, label.animal_id) if label.backfat_mm else frame.path.name
    )  # photos of sows share an outline
    return hashlib.blake2b(f"{name!a}".encode() + label.outline.tobytes(), digest_size=6).hexdigest()


def contour_key(contour: Run | None) -> str:
    """The same for a run and its export."""
    return hashlib.sha256((contour.folder / CARD).read_bytes()).hexdigest()[:12] if contour else LABELS


def save_outlines(folder: Path, frames: Sequence[Frame], outlines: Sequence[Sequence[np.ndarray | None]]) -> None:
    """In ten-thousandths of the frame's sides."""
    found = {
        label_key(frame, label): np.rint(ring * 1e4 / (frame.width, frame.height)).astype(int).ravel().tolist()
        for frame, rings in zip(frames, outlines, strict=True)
        for label, ring in zip(frame.labels, rings, strict=True)
        if ring is not None
    }
    write_json(folder / HELD_OUT, {"outlines": found}, indent=None)


def save_weights(folder: Path, frames: Sequence[Frame], residuals: dict[str, list[Residual]]) -> None:
    """`residuals` are by `contour_key`."""
    truth = {
        label_key(frame, label): [label.animal_id, label.truth]
        for frame in frames
        for label in frame.labels
        if label.animal_id
    }
    write_json(folder / HELD_OUT, {"weights": truth, "residuals": residuals}, indent=None)


def backfat_residuals(scale: Scale, frames: Sequence[Frame]) -> list[Residual]:
    """Of every sow with an id: an estimate of backfat is never rejected."""
    pairs = [(frame, label) for frame in frames for label in frame.labels]
    return [
        Residual(label_key(frame, label), label.animal_id, math.log(estimate / label.backfat_mm))
        for (frame, label), estimate in zip(pairs, weigh_labels(scale, frames).clip(1e-3).tolist(), strict=True)
        if label.animal_id
    ]


def load_intervals(weight: Run, contour: Run | None, scale: Scale, scored: frozenset[str] = frozenset()) -> Intervals:
    """On the contour run's outlines, or else on labels. Animals that have a `scored` label are left out."""
    if not (weight.folder / HELD_OUT).exists():
        return Intervals(0, lack=f"the run has no {HELD_OUT}, which `train` writes unless export=false")
    try:
        own = _stored(weight)
        stored = own.get("residuals", {}).get(contour_key(contour))
        residuals = [Residual(*each) for each in stored] if stored is not None else _join(own, contour, scale)
    except UserError:
        raise
    except (TypeError, ValueError, AttributeError):
        raise UserError(f"The {HELD_OUT} of a run is damaged.", "Restore it, or delete it to go without.") from None
    if residuals is None:
        if "camera" in scale.profile:
            return Intervals(0, lack="the run was not calibrated on weighed animals with these outlines")
        return Intervals(
            0, lack="the runs share no held-out animals; `calibrate run=WEIGHT contour=CONTOUR` measures some"
        )
    barred = {each.animal_id for each in residuals if each.key in scored}
    return Intervals.calibrate([each for each in residuals if each.animal_id not in barred])


def _stored(run: Run) -> dict[str, Any]:
    return read_json(run.folder / HELD_OUT) if (run.folder / HELD_OUT).exists() else {}


def _join(own: dict[str, Any], contour: Run | None, scale: Scale) -> list[Residual] | None:
    truth, outlines = own.get("weights", {}), _stored(contour).get("outlines", {}) if contour else {}
    if not (truth or own.get("residuals") or "camera" in scale.profile):
        return []
    if not (keys := sorted(truth.keys() & outlines.keys())) or scale.profile["input"] == "segmented":
        return None
    size = expected_size(scale.profile)
    rings = {key: np.array(outlines[key], np.float32).reshape(-1, 2) * size / 1e4 for key in keys}
    causes = judge(list(rings.values()), size, scale.profile, together=False).causes
    kept = [key for key, cause in zip(keys, causes, strict=True) if not cause]
    weights = scale([rings[key] for key in kept], np.tile(size, (len(kept), 1))).clip(1e-3)
    ratios = np.log(weights / np.array([truth[key][1] for key in kept])).tolist()
    return [Residual(key, truth[key][0], ratio) for key, ratio in zip(kept, ratios, strict=True)]
