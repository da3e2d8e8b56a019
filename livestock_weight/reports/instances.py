"""`instances.json`, written a frame at a time."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from livestock_weight.files import replacing
from livestock_weight.geometry.contours import area
from livestock_weight.inference.watching import Moment

INSTANCES, UNFINISHED = "instances.json", "instances.unfinished.jsonl"
_COMPACT = (",", ":")


def coco_shape(ring: np.ndarray) -> dict[str, Any]:
    ring = ring.astype(float)
    low = ring.min(0)
    return {
        "category_id": 1,
        "iscrowd": 0,
        "segmentation": [ring.round(2).ravel().tolist()],
        "area": round(float(area(ring)), 1),
        "bbox": np.concatenate([low, ring.max(0) - low]).round(2).tolist(),
    }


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
        for number, animal in enumerate(moment.animals, self.annotations + 1):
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
            annotations.append({"id": number, "image_id": self.images, **coco_shape(animal.contour), **found})
        self.annotations += len(annotations)
        # JSON has no bare tab, so the two halves can be parted again without being parsed.
        self.file.write(
            f"[{json.dumps(image, separators=_COMPACT)},\t{json.dumps(annotations, separators=_COMPACT)}]\n"
        )
        self.file.flush()


@contextmanager
def instance_log(folder: Path, info: dict[str, Any], weight_range: tuple[float, float] | None) -> Iterator[InstanceLog]:
    """Whatever ends the block, its frames become `instances.json`, with `info` as it then is."""
    try:
        with (folder / UNFINISHED).open("w", encoding="utf-8") as file:
            yield InstanceLog(file, weight_range)
    finally:
        with replacing(folder / INSTANCES) as partial, partial.open("w", encoding="utf-8") as coco:
            coco.write(json.dumps({"info": info, "categories": [{"id": 1, "name": "pig"}]})[:-1])
            for half, name in enumerate(("images", "annotations")):
                coco.write(f', "{name}": [')
                with (folder / UNFINISHED).open(encoding="utf-8") as lines:
                    parts = (line.split("\t")[half][1 : -1 - 2 * half] for line in lines if line.endswith("]]\n"))
                    coco.writelines("," * bool(count) + part for count, part in enumerate(filter(None, parts)))
                coco.write("]")
            coco.write("}\n")
        (folder / UNFINISHED).unlink()
