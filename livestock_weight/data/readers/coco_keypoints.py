"""COCO's `keypoints`: their names in a file's categories, and each annotation's x, y and visibility."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from livestock_weight.data.records import Label
from livestock_weight.data.values import cell_text
from livestock_weight.errors import UserError

MAX_KEYPOINTS = 200
Entry = dict[str, Any]


def keypoint_names(categories: Sequence[Entry], annotations: Sequence[Entry], path: Path) -> tuple[str, ...]:
    """Of the keypoints in use; numbers where the file does not name them."""
    labelled = [each for each in annotations if isinstance(each.get("keypoints"), list) and each["keypoints"]]
    used = {cell_text(each.get("category_id")) for each in labelled}
    lists = {
        tuple(cell_text(name).lower() for name in each["keypoints"])
        for each in categories
        if cell_text(each.get("id")) in used and isinstance(each.get("keypoints"), list) and each["keypoints"]
    }
    if len(lists) > 1:
        raise UserError(f"The categories in {path} have different keypoints.", "Keep one kind of animal in a data set.")
    count = labelled and len(labelled[0]["keypoints"]) // (1 if isinstance(labelled[0]["keypoints"][0], list) else 3)
    names = lists.pop() if lists else tuple(str(number + 1) for number in range(count or 0))
    if len(names) > MAX_KEYPOINTS:
        raise UserError(f"{path} is over the limit of {MAX_KEYPOINTS} keypoints an animal.", "Keep those that matter.")
    return names


def read_keypoints(
    annotation: Entry, names: Sequence[str], width: int, height: int, repairs: Counter[str]
) -> np.ndarray | None:
    """(P, 3), or None for an animal with no keypoint labelled, which says nothing about whether it is whole."""
    if not annotation.get("keypoints"):
        return None
    try:
        with np.errstate(over="ignore"):
            points = np.array(annotation["keypoints"], np.float32).reshape(len(names), 3)
    except (TypeError, ValueError, OverflowError):
        points = np.full((1, 3), np.nan)
    if not (np.isin(points[:, 2], (0, 1, 2)).all() and np.isfinite(points[points[:, 2] > 0]).all()):
        raise UserError(
            f"`keypoints` is not x, y and a visibility of 0, 1 or 2 for each of {len(names)} keypoints.",
            "Export the labels again as COCO keypoints, with 0, 0, 0 for one that is out of sight.",
        )
    outside = (points[:, 2] > 0) & ((points[:, :2] < -1) | (points[:, :2] > (width + 1, height + 1))).any(1)
    if outside.any():
        repairs["keypoints outside the frame taken as out of sight"] += int(outside.sum())
    points[outside | (points[:, 2] == 0)] = 0
    return points if points.any() else None


def check_placed(labels: Sequence[Label], root: Path) -> None:
    """Keypoints in shares of the picture, or from a picture of another size, miss their animals."""
    astray = []
    for label in labels:
        if label.keypoints is not None:
            seen, ring = label.keypoints[label.keypoints[:, 2] == 2, :2], np.concatenate(label.parts)
            astray += (np.abs(seen - (ring.min(0) + ring.max(0)) / 2) > 0.75 * np.ptp(ring, axis=0)).any(1).tolist()
    if 2 * sum(astray) > len(astray):
        raise UserError(
            f"In {root}, {sum(astray)} of {len(astray)} keypoints lie outside their animals.",
            "Give them in the same pixels as the outlines.",
        )


def mend_visibility(labelled: Sequence[np.ndarray], repairs: Counter[str]) -> None:
    """In place. Several tools write 1 for seen, and never 2."""
    if labelled and not any((points[:, 2] == 2).any() for points in labelled):
        repairs["keypoints of visibility 1 read as seen, since none has 2"] += len(labelled)
        for points in labelled:
            points[:, 2] *= 2
