"""Outlines against labels, by pycocotools."""

import contextlib
import io
from collections.abc import Sequence
from typing import Any

import numpy as np
from pycocotools import mask
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from livestock_weight.data.records import Frame
from livestock_weight.errors import UserError
from livestock_weight.tasks.decoding import Animal

MATCH_IOU = 0.5


def mask_ap(frames: Sequence[Frame], found: Sequence[Sequence[Animal]]) -> dict[str, float]:
    """COCO mask AP in per cent, over every frame, with or without labels or detections."""
    if all(label.crowd for frame in frames for label in frame.labels):
        raise UserError(
            "The split to score has no outlined animal.", "Label some of its images, or name another split."
        )
    truth = [
        {"image_id": number, "segmentation": _encode(label.parts, frame), "iscrowd": int(label.crowd)}
        for number, frame in enumerate(frames)
        for label in frame.labels
    ]
    detections = [
        {"image_id": number, "segmentation": _encode([animal.contour], frame), "score": animal.score}
        for number, (frame, animals) in enumerate(zip(frames, found, strict=True))
        for animal in animals
    ]
    with contextlib.redirect_stdout(io.StringIO()):
        evaluation = COCOeval(_as_coco(frames, truth), _as_coco(frames, detections), "segm")
        evaluation.params.areaRng, evaluation.params.areaRngLbl = [[0, np.inf]], ["all"]
        evaluation.evaluate()
        evaluation.accumulate()
    by_iou = 100 * evaluation.eval["precision"][:, :, 0, 0, -1].mean(1)  # IoU 0.5, 0.55, ... 0.95
    return {"mask_ap": float(by_iou.mean()), "mask_ap50": float(by_iou[0]), "mask_ap75": float(by_iou[5])}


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
            {"id": number, "category_id": 1, "area": mask.area(annotation["segmentation"]), **annotation}
            for number, annotation in enumerate(annotations, 1)
        ],
    }
    coco.createIndex()
    return coco
