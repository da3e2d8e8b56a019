"""Weight errors from whole frames, where cut and hidden animals get a weight unless a gate stops them."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from livestock_weight.data.images import read_frame
from livestock_weight.data.records import Frame
from livestock_weight.errors import UserError
from livestock_weight.inference.weigher import Weigher
from livestock_weight.tasks.decoding import Animal
from livestock_weight.tasks.mask_scores import match_labels
from livestock_weight.tasks.weight_scores import errors

GATES: dict[str, Callable[[Animal], bool]] = {
    "none": lambda _: True,
    "keypoints": lambda animal: animal.all_keypoints_found,  # PMEM's
    "outline": lambda animal: not animal.rejected,  # `predict`'s rejection, after the keypoints if there are any
}


def score_gates(weigher: Weigher, frames: Sequence[Frame]) -> dict[str, dict[str, float | None]]:
    """For each gate, the errors of the labelled animals that it lets through, and their shares in per cent."""
    weigher = replace(weigher, reject=False)
    pairs = [
        (label, animal)
        for frame in frames
        for label, animal in zip(frame.labels, match_labels(frame, weigher(read_frame(frame))), strict=True)
        if label.weight_kg
    ]
    if not pairs:
        raise UserError("No animal in the split to score has a weight.", "Add weight_kg, or name another split.")
    weights = np.array([(label.weight_kg, animal and animal.weight_kg) for label, animal in pairs], float)
    whole, ids = np.array([label.whole for label, _ in pairs]), np.array([label.animal_id or "" for label, _ in pairs])
    scores = {}
    for name, gate in GATES.items():
        if name != "keypoints" or weigher.keypoints:
            kept = np.array([bool(animal and gate(animal)) for _, animal in pairs])
            shares = {
                "whole_weighed": kept[whole],
                "others_weighed": kept[~whole],
                "animals_weighed": np.isin(np.unique(ids[ids != ""]), ids[kept]),
            }
            scores[name] = {key: 100 * float(each.mean()) if len(each) else None for key, each in shares.items()}
            scores[name] |= {"weighed": int(kept.sum())} | (errors(*weights[kept].T) if kept.any() else {})
    return scores
