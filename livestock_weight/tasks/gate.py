"""PMEM's gate: an animal is weighed only if all of its keypoints are found."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from pycocotools import mask
from scipy.optimize import linear_sum_assignment

from livestock_weight.data.records import Frame
from livestock_weight.tasks.decoding import MIN_SCORE, Animal

MATCH_IOU = 0.5  # of boxes
KEPT_UNOPPOSED = 0.95  # of whole animals, where validation has no other kind to tell them from


def pair_by_box(outlines: Sequence[np.ndarray], found: Sequence[Animal]) -> list[Animal | None]:
    """For each outline, the keypoint network's animal in the same place. No two share one."""
    pairs: list[Animal | None] = [None] * len(outlines)
    if len(outlines) and found:
        own, other = ([box_of(ring) for ring in rings] for rings in (outlines, [each.contour for each in found]))
        overlaps = mask.iou(own, other, [0] * len(found))
        overlaps[overlaps < MATCH_IOU] = 0
        # Of two boxes on one animal, the network's own choice counts, not the one that happens to fit best.
        for row, column in zip(*linear_sum_assignment(overlaps * [each.score for each in found], True), strict=True):
            pairs[row] = found[column] if overlaps[row, column] else None
    return pairs


def box_of(points: np.ndarray) -> list[float]:
    """COCO's left, top, width and height."""
    return [*points.min(0).tolist(), *np.ptp(points, axis=0).tolist()]


def with_keypoints(animals: Sequence[Animal], found: Sequence[Animal]) -> list[Animal]:
    pairs = pair_by_box([animal.contour for animal in animals], found)
    return [replace(own, keypoints=pair.keypoints) if pair else own for own, pair in zip(animals, pairs, strict=True)]


def _paired_labels(frames: Sequence[Frame], found: Sequence[Sequence[Animal]]) -> list[tuple[bool, Animal | None]]:
    """Whether each labelled animal is whole, and what was found in its place."""
    paired = []
    for frame, animals in zip(frames, found, strict=True):
        labels = [label for label in frame.labels if label.keypoints is not None and not label.crowd]
        sure = [animal for animal in animals if animal.score >= MIN_SCORE]
        pairs = pair_by_box([np.concatenate(label.parts) for label in labels], sure)
        paired += [(label.whole, pair) for label, pair in zip(labels, pairs, strict=True)]
    return paired


def weakest_scores(frames: Sequence[Frame], found: Sequence[Sequence[Animal]]) -> tuple[np.ndarray, np.ndarray]:
    """The lowest keypoint score of each whole animal that was found, and of each of the others."""
    pairs = _paired_labels(frames, found)
    rows = [(whole, each.keypoints[:, 2].min()) for whole, each in pairs if each and each.keypoints is not None]
    whole, scores = np.array(rows, float).reshape(-1, 2).T
    return scores[whole == 1], scores[whole == 0]


def best_threshold(whole: np.ndarray, others: np.ndarray) -> float:
    """The one with the most of (share of whole animals passed) - (share of the others passed): Youden's index."""
    if not (len(whole) and len(others)):
        return float(np.quantile(whole, 1 - KEPT_UNOPPOSED)) if len(whole) else 0.5
    scores = np.unique(np.concatenate([[0, 1], whole, others]))
    cuts = (scores[1:] + scores[:-1]) / 2
    stopped_whole, stopped_others = (np.searchsorted(np.sort(each), cuts) / len(each) for each in (whole, others))
    return float(cuts[(stopped_others - stopped_whole).argmax()])


def gate_scores(frames: Sequence[Frame], found: Sequence[Sequence[Animal]]) -> dict[str, float]:
    """In per cent: the whole animals that pass, and the others that do."""
    pairs = _paired_labels(frames, found)
    kinds = {"gate_recall": True, "gate_leak": False}
    passed = {
        name: [bool(each and each.all_keypoints_found) for whole, each in pairs if whole == kind]
        for name, kind in kinds.items()
    }
    return {name: 100 * float(np.mean(each)) for name, each in passed.items() if each}
