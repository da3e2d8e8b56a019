"""A run's predictions for labelled frames."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from livestock_weight.data.images import read_frame
from livestock_weight.data.records import Frame, Label
from livestock_weight.geometry.contours import area
from livestock_weight.tasks.cameras import to_reference
from livestock_weight.tasks.decoding import MIN_SCORE, Animal, Outliner
from livestock_weight.tasks.mask_scores import match_labels
from livestock_weight.tasks.weighing import Scale, weigh_labels
from livestock_weight.tasks.weight_scores import predict_baselines

Outlines = list[list[np.ndarray | None]]  # for each frame and label, the outline that a contour model found


@dataclass(frozen=True)
class Weighings:
    """One entry for each weighed label."""

    file_names: list[str]
    labels: list[Label]
    predictions: dict[str, np.ndarray]  # by method: "model", "mean" and, where there are outlines, "area_law"
    missed: int  # labels that the contour model did not find

    @classmethod
    def pooled(cls, parts: Sequence["Weighings"]) -> "Weighings":
        return cls(
            [name for part in parts for name in part.file_names],
            [label for part in parts for label in part.labels],
            {method: np.concatenate([part.predictions[method] for part in parts]) for method in parts[0].predictions},
            sum(part.missed for part in parts),
        )


def outline_frames(outliner: Outliner, frames: Sequence[Frame], min_score: float) -> Iterator[list[Animal]]:
    return (outliner([read_frame(frame)], min_score)[0] for frame in frames)


def labelled_outlines(frames: Sequence[Frame]) -> Outlines:
    return [[label.outline for label in frame.labels] for frame in frames]


def match_outlines(outliner: Outliner, frames: Sequence[Frame]) -> Outlines:
    matches = map(match_labels, frames, outline_frames(outliner, frames, MIN_SCORE))
    return [[animal.contour if animal else None for animal in animals] for animals in matches]


def weigh_frames(scale: Scale, frames: Sequence[Frame], outlines: Outlines | None = None) -> Weighings:
    """Weighs each label's own outline, or the one given for it.

    Every method gives a missed animal the mean training weight, so that a miss counts against it.
    """
    pairs = [(frame, label) for frame in frames for label in frame.labels]
    if outlines is None:
        outlines = labelled_outlines(frames)
    found = np.array([outline is not None for each in outlines for outline in each])
    rings = [[outline for outline in each if outline is not None] for each in outlines]
    sizes = np.array([(frame.width, frame.height) for frame, _ in pairs])[found]
    baselines, flat = scale.profile["baselines"], [ring for each in rings for ring in each]
    areas = np.zeros(len(flat))
    if scale.profile["input"] != "photo":
        seen = (to_reference(ring[None], size[None], scale.profile) for ring, size in zip(flat, sizes, strict=True))
        areas = np.array([area(ring)[0] for ring in seen])
    predictions = {}
    for method, values in {"model": weigh_labels(scale, frames, rings), **predict_baselines(baselines, areas)}.items():
        predictions[method] = np.full(len(pairs), baselines["mean"])
        predictions[method][found] = values
    names, labels = [frame.file_name for frame, _ in pairs], [label for _, label in pairs]
    return Weighings(names, labels, predictions, int((~found).sum()))
