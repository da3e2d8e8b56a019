"""Outlines, boxes and keypoints against labels, by pycocotools."""

import contextlib
import io
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from pycocotools import mask
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from livestock_weight.data.records import Frame, Label
from livestock_weight.errors import UserError
from livestock_weight.geometry.contours import area
from livestock_weight.tasks.decoding import Animal
from livestock_weight.tasks.gate import box_of, gate_scores

MATCH_IOU = 0.5
OKS_SIGMA = 0.079  # COCO's for a person's shoulder; PMEM gives none
KINDS = {"mask": "segm", "box": "bbox", "keypoint": "keypoints"}  # as pycocotools calls them
Entry = dict[str, Any]
Found = Sequence[Sequence[Animal]]


def score_found(frames: Sequence[Frame], found: Found, profile: dict[str, Any]) -> dict[str, float]:
    """All the scores of a network that finds animals."""
    if "keypoints" not in profile:
        return mask_ap(frames, found) | box_ap(frames, found)
    return keypoint_ap(frames, found, len(profile["keypoints"])) | box_ap(frames, found) | gate_scores(frames, found)


def mask_ap(frames: Sequence[Frame], found: Found) -> dict[str, float]:
    """COCO mask AP in per cent, over every frame, with or without labels or detections."""

    def entry(rings: Sequence[np.ndarray], frame: Frame) -> Entry:
        return {"segmentation": (encoded := _encode(rings, frame)), "area": mask.area(encoded)}

    return _precision("mask", frames, found, lambda a, f: entry(a.parts, f), lambda a, f: entry([a.contour], f))


def box_ap(frames: Sequence[Frame], found: Found) -> dict[str, float]:
    """Of the boxes round the outlines."""
    return _precision("box", frames, found, lambda a, _: _box(np.concatenate(a.parts)), lambda a, _: _box(a.contour))


def keypoint_ap(frames: Sequence[Frame], found: Found, count: int) -> dict[str, float]:
    """By object keypoint similarity. As in COCO, an animal with no keypoint labelled counts neither way."""

    def labelled(label: Label, _: Frame) -> Entry:
        points = np.zeros((count, 3)) if label.keypoints is None else label.keypoints
        if len(points) != count:
            raise UserError(f"The labels have {len(points)} keypoints, and the run {count}.", "Name other data.")
        facts = {"keypoints": points.ravel(), "num_keypoints": int((points[:, 2] > 0).sum())}
        return _box(np.concatenate(label.parts)) | facts | {"area": sum(map(area, label.parts))}

    def detected(animal: Animal, _: Frame) -> Entry:
        assert animal.keypoints is not None
        return _box(animal.contour) | {"keypoints": animal.keypoints[:, :3].ravel()}

    if all(label.keypoints is None for frame in frames for label in frame.labels):
        raise UserError("No animal in the split to score has keypoints.", "Label some, or name another split.")
    return _precision("keypoint", frames, found, labelled, detected, count)


def _precision(
    kind: str,
    frames: Sequence[Frame],
    found: Found,
    labelled: Callable[[Label, Frame], Entry],
    detected: Callable[[Animal, Frame], Entry],
    keypoints: int = 0,
) -> dict[str, float]:
    if all(label.crowd for frame in frames for label in frame.labels):
        raise UserError(
            "The split to score has no outlined animal.", "Label some of its images, or name another split."
        )
    truth = [
        {"image_id": number, "iscrowd": int(label.crowd), **labelled(label, frame)}
        for number, frame in enumerate(frames)
        for label in frame.labels
    ]
    detections = [
        {"image_id": number, "score": animal.score, **detected(animal, frame)}
        for number, (frame, animals) in enumerate(zip(frames, found, strict=True))
        for animal in animals
    ]
    with contextlib.redirect_stdout(io.StringIO()):
        evaluation = COCOeval(_as_coco(frames, truth), _as_coco(frames, detections), KINDS[kind])
        evaluation.params.areaRng, evaluation.params.areaRngLbl = [[0, np.inf]], ["all"]
        evaluation.params.maxDets, evaluation.params.kpt_oks_sigmas = [100], np.full(keypoints, OKS_SIGMA)
        evaluation.evaluate()
        evaluation.accumulate()
    by_overlap = 100 * evaluation.eval["precision"][:, :, 0, 0, -1].mean(1)  # 0.5, 0.55, ... 0.95
    scores = {"ap": by_overlap.mean(), "ap50": by_overlap[0], "ap75": by_overlap[5]}
    return {f"{kind}_{name}": float(score) for name, score in scores.items()}


def _box(points: np.ndarray) -> Entry:
    box = box_of(points)
    return {"bbox": box, "area": box[2] * box[3]}


def match_labels(frame: Frame, animals: Sequence[Animal]) -> list[Animal | None]:
    """For each label the detection that overlaps it most, or None where none reaches IoU 0.5."""
    if not animals or not frame.labels:
        return [None] * len(frame.labels)
    labels = [_encode(label.parts, frame) for label in frame.labels]
    overlaps = mask.iou(labels, [_encode([animal.contour], frame) for animal in animals], [0] * len(animals))
    return [animals[row.argmax()] if row.max() >= MATCH_IOU else None for row in overlaps]


def _encode(rings: Sequence[np.ndarray], frame: Frame) -> dict[str, Any]:
    return mask.merge(mask.frPyObjects([ring.ravel().tolist() for ring in rings], frame.height, frame.width))


def _as_coco(frames: Sequence[Frame], annotations: list[dict[str, Any]]) -> COCO:
    coco = COCO()
    coco.dataset = {
        "images": [{"id": number, "width": frame.width, "height": frame.height} for number, frame in enumerate(frames)],
        "categories": [{"id": 1}],
        "annotations": [
            {"id": number, "category_id": 1, **annotation} for number, annotation in enumerate(annotations, 1)
        ],
    }
    coco.createIndex()
    return coco
