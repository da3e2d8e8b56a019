"""LabelMe data sets: a JSON file for each image."""

import base64
import binascii
import io
import posixpath
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from livestock_weight.data.images import IMAGE_SUFFIXES, check_pixel_limit, list_files
from livestock_weight.data.outlines import mask_parts
from livestock_weight.data.readers.coco import describe_files, split_in
from livestock_weight.data.readers.coco_file import CocoFile, Entry
from livestock_weight.data.readers.coco_shapes import as_ring
from livestock_weight.data.readers.text import read_label_json
from livestock_weight.data.records import Dataset
from livestock_weight.data.values import cell_text
from livestock_weight.errors import UserError, unknown

FACTS = ("weight_kg", "animal_id", "date", "attributes", "iscrowd")
OUTLINES = ("polygon", "rectangle", "mask")
OTHER_SHAPES = ("point", "points", "line", "linestrip", "circle", "oriented_rectangle", "rotation", "cuboid")
IGNORED = "__ignore__"  # LabelMe's own name for a region that is not to be learned


def read_labelme(root: Path, weigh_sheet: Path | None, date_order: str | None) -> Dataset:
    repairs, files, paths = Counter[str](), dict[str, CocoFile](), list_files(root)
    images = [path for path in paths if path.suffix.lower() in IMAGE_SUFFIXES]
    beside = {(path.parent, path.stem.casefold()): path for path in images}
    for path in (path for path in paths if path.suffix.lower() == ".json"):
        document = read_label_json(path)
        if not isinstance(document, dict) or "shapes" not in document:
            repairs["JSON files that are not LabelMe's ignored"] += 1
            continue
        shapes = document["shapes"] or []
        if not isinstance(shapes, list) or not all(isinstance(shape, dict) for shape in shapes):
            raise UserError(f"{path} is not a LabelMe file: 'shapes' is not a list of objects.", "Save it again.")
        name, file = path.relative_to(root).as_posix(), _image_of(path, document, beside, root)
        size = {"width": document.get("imageWidth"), "height": document.get("imageHeight")}
        split = files.setdefault(split_in(path.relative_to(root)), CocoFile(root, [], [], False))
        split.images.append({"id": name, "file_name": file, "date": document.get("date"), **size})
        try:
            split.annotations.extend({"image_id": name, **entry} for entry in _animals(shapes, repairs))
        except UserError as error:
            raise UserError(f"{path}: {error}") from None
    if not files:
        raise UserError(
            f"{root} holds no LabelMe file.", "Set data.root to the folder of images and their .json files."
        )
    dataset = describe_files(root, files, repairs, weigh_sheet, date_order, {split: [root] for split in files})
    # LabelMe saves nothing for an image that nobody has labelled yet, so that is no empty pen.
    if unlabelled := len(images) - sum(map(len, dataset.splits.values())):
        repairs["images with no label file ignored"] += max(unlabelled, 0)
    return dataset


def _image_of(path: Path, document: dict[str, Any], beside: dict[tuple[Path, str], Path], root: Path) -> str:
    """The image of the file's own name comes before `imagePath`, which goes stale when a pair is renamed."""
    written = cell_text(document.get("imagePath")).replace("\\", "/")
    own = beside.get((path.parent, path.stem.casefold()))
    if own and own.stem.casefold() != Path(written).stem.casefold():
        return own.relative_to(root).as_posix()
    if not written:
        raise UserError(f"{path} has no imagePath, and no image of its name beside it.", "Put the two together.")
    folder = path.parent.relative_to(root).as_posix()
    return posixpath.normpath(posixpath.join(folder, Path(written).name if own else written))


def _animals(shapes: list[Entry], repairs: Counter[str]) -> list[Entry]:
    """Shapes of one label and one group_id are the parts of one animal."""
    animals: dict[tuple[str, str], Entry] = {}
    for number, shape in enumerate(shapes, 1):
        kind = cell_text(shape.get("shape_type")).lower() or "polygon"
        label = cell_text(shape.get("label"))
        points = as_ring(shape.get("points"))
        if kind not in OUTLINES + OTHER_SHAPES:
            raise unknown("shape_type", kind[:40], OUTLINES + OTHER_SHAPES)
        if kind in OTHER_SHAPES or label == "_background_":
            repairs["shapes that are not outlines ignored"] += 1
            continue
        key = label, cell_text(shape.get("group_id")) or f"alone {number}"
        entry = animals.setdefault(key, {"id": number, "class": label or "class 0", "segmentation": []})
        entry |= {name: shape[name] for name in FACTS if name in shape} | ({"iscrowd": 1} if label == IGNORED else {})
        if kind == "polygon" or points is None or not len(points):
            entry["segmentation"].append(points)
        elif kind == "mask":
            entry["segmentation"] += [
                part + np.floor(points.min(0)) for part in mask_parts(_mask(shape.get("mask")), repairs)
            ]
        else:
            entry["bbox"] = [*points.min(0), *np.ptp(points, axis=0)]
    return list(animals.values())


def _mask(text: Any) -> np.ndarray:
    """A PNG in base 64, of the shape's box alone."""
    try:
        with Image.open(io.BytesIO(base64.b64decode(text)), formats=["PNG"]) as picture:
            check_pixel_limit(*picture.size, "A mask")
            return np.asarray(picture.convert("L")) > 0
    except UserError:
        raise
    except (TypeError, ValueError, OSError, SyntaxError, binascii.Error, Image.DecompressionBombError):
        raise UserError("A mask cannot be read.", "Save the file again.") from None
