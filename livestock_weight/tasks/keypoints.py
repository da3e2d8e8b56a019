"""Images to each animal's box and keypoints, and the threshold at which a keypoint counts as found."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from torch import nn

from livestock_weight.data.records import Dataset, Frame
from livestock_weight.errors import UserError
from livestock_weight.tasks.base import Spread, Validation
from livestock_weight.tasks.gate import best_threshold, weakest_scores
from livestock_weight.tasks.segmentation import Segmentation


class Keypoints(Segmentation):
    merit = "keypoint_ap"

    def __init__(self, dataset: Dataset, model: Any, **options: Any) -> None:
        for split in ("train", "val"):
            if not any(label.keypoints is not None for frame in dataset.splits[split] for label in frame.labels):
                raise UserError(f"No animal in the {split} split has keypoints.", "Label some, or change the split.")
        splits = {name: list(map(_ignoring_unlabelled, frames)) for name, frames in dataset.splits.items()}
        super().__init__(replace(dataset, splits=splits), model, **options)
        self.cropper.mirrored = mirrored_order(dataset.keypoint_names)
        self.profile["keypoints"] = list(dataset.keypoint_names)

    @staticmethod
    def model_arguments(dataset: Dataset) -> dict[str, Any]:
        return {"keypoints": len(dataset.keypoint_names)}

    def validate(self, model: nn.Module, spread: Spread) -> Validation:
        """Also sets the model's threshold, which is then saved with its weights."""
        frames, found = self.find_held_out(model, spread)
        threshold = best_threshold(*weakest_scores(frames, found))
        model.get_buffer("threshold").fill_(threshold)
        for animal in (animal for animals in found for animal in animals):
            assert animal.keypoints is not None
            animal.keypoints[:, 3] = animal.keypoints[:, 2] >= threshold
        validation = self.judge(frames, found)
        return validation._replace(metrics=validation.metrics | {"threshold": threshold})


def mirrored_order(names: Sequence[str]) -> np.ndarray:
    """For each keypoint, the one that it becomes in a mirror: left_ear is right_ear there, and l_hip is r_hip."""
    other = {"left": "right", "right": "left", "l": "r", "r": "l"}
    twins = [re.sub(r"left|right|(?<![a-z])[lr](?![a-z])", lambda side: other[side[0]], name) for name in names]
    return np.array([names.index(twin) if twin in names else own for own, twin in enumerate(twins)])


def _ignoring_unlabelled(frame: Frame) -> Frame:
    labels = (replace(label, crowd=True) if label.keypoints is None else label for label in frame.labels)
    return replace(frame, labels=tuple(labels))
