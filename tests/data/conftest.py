import json

import numpy as np
import pytest
from PIL import Image
from pycocotools import mask as coco_mask


@pytest.fixture
def write_coco(tmp_path):
    """Writes a label file and its 64x48 images. Each annotation's fields go over those of a sound one."""

    def write(annotations=({},), names=("a.png",), file="train.json", folder="train", **fields):
        for name in names:
            path = tmp_path / folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            Image.new("RGB", (64, 48)).save(path)
        sound = {"image_id": 0, "category_id": 1, "segmentation": [[5, 5, 30.5, 6, 28, 30]]}
        document = {
            "images": [{"id": index, "file_name": name, "width": 64, "height": 48} for index, name in enumerate(names)],
            "annotations": [{"id": index, **sound, **given} for index, given in enumerate(annotations)],
            **fields,
        }
        (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / file).write_text(json.dumps(document))
        return tmp_path

    return write


@pytest.fixture
def rasterise():
    """The mask that pycocotools scores a set of rings as."""

    def draw(rings, width=64, height=48):
        polygons = [np.asarray(ring, float).ravel().tolist() for ring in rings]
        return coco_mask.decode(coco_mask.merge(coco_mask.frPyObjects(polygons, height, width))).astype(bool)

    return draw
