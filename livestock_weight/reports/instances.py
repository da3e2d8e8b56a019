"""`instances.json`, written a frame at a time."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

import numpy as np
import orjson

from livestock_weight.files import replacing
from livestock_weight.geometry.contours import area, stack_rings
from livestock_weight.inference.watching import Moment

INSTANCES, UNFINISHED = "instances.json", "instances.unfinished.jsonl"


def coco_shapes(rings: np.ndarray) -> list[dict[str, Any]]:
    """For (K, N, 2) rings."""
    rings = rings.astype(float)
    low = rings.min(1)
    boxes = np.concatenate([low, rings.max(1) - low], 1).round(2).tolist()
    polygons = rings.round(2).reshape(-1, 1, 2 * rings.shape[1]).tolist()
    return [
        {"category_id": 1, "iscrowd": 0, "segmentation": polygon, "area": size, "bbox": box}
        for polygon, size, box in zip(polygons, area(rings).round(1).tolist(), boxes, strict=True)
    ]


def _coco_keypoints(points: np.ndarray) -> dict[str, Any]:
    """One that was not found is 0, 0, 0."""
    triples = [(round(x, 2), round(y, 2), 2) if found else (0, 0, 0) for x, y, _, found in points.tolist()]
    flat, scores = [number for triple in triples for number in triple], points[:, 2].round(3).tolist()
    return {"keypoints": flat, "num_keypoints": int(points[:, 3].sum()), "keypoint_scores": scores}


class InstanceLog:
    """COCO lists images and annotations apart, so frames go to a file of lines first: each is [image, annotations]."""

    def __init__(self, file: TextIO, weight_range: tuple[float, float] | None) -> None:
        self.file, self.weight_range = file, weight_range
        self.images = self.annotations = self.out_of_range = 0

    def add(self, moment: Moment) -> None:
        self.images += 1
        height, width = moment.image.shape[:2]
        image: dict[str, Any] = {"id": self.images, "file_name": moment.file_name, "width": width, "height": height}
        if moment.seconds is not None:
            image |= {"frame": moment.frame, "time_s": round(moment.seconds, 4)}
        annotations = []
        shapes = coco_shapes(stack_rings([animal.contour for animal in moment.animals]))
        for number, (animal, shape) in enumerate(zip(moment.animals, shapes, strict=True), self.annotations + 1):
            weight, trained = animal.weight_kg, self.weight_range
            inside = None if weight is None or trained is None else trained[0] <= weight <= trained[1]
            self.out_of_range += inside is False
            found = {
                "score": round(animal.score, 4),
                "weight_kg": weight and round(weight, 2),
                "in_training_range": inside,
                "track_id": animal.track_id,
                "rejected": animal.rejected,
            }
            if animal.keypoints is not None:
                found |= _coco_keypoints(animal.keypoints.astype(float))
            annotations.append({"id": number, "image_id": self.images, **shape, **found})
        self.annotations += len(annotations)
        # JSON has no bare tab, so the two halves can be parted again without being parsed.
        self.file.write(f"[{json.dumps(image)},\t{orjson.dumps(annotations).decode()}]\n")
        self.file.flush()


@contextmanager
def instance_log(
    folder: Path, info: dict[str, Any], weight_range: tuple[float, float] | None, keypoints: list[str]
) -> Iterator[InstanceLog]:
    """Whatever ends the block, its frames become `instances.json`, with `info` as it then is."""
    try:
        with (folder / UNFINISHED).open("w", encoding="utf-8") as file:
            yield InstanceLog(file, weight_range)
    finally:
        with replacing(folder / INSTANCES) as partial, partial.open("w", encoding="utf-8") as coco:
            category = {"id": 1, "name": "pig"} | ({"keypoints": keypoints} if keypoints else {})
            coco.write(json.dumps({"info": info, "categories": [category]})[:-1])
            for half, name in enumerate(("images", "annotations")):
                coco.write(f', "{name}": [')
                with (folder / UNFINISHED).open(encoding="utf-8") as lines:
                    parts = (line.split("\t")[half][1 : -1 - 2 * half] for line in lines if line.endswith("]]\n"))
                    coco.writelines("," * bool(count) + part for count, part in enumerate(filter(None, parts)))
                coco.write("]")
            coco.write("}\n")
        (folder / UNFINISHED).unlink()
