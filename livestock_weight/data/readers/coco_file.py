"""One COCO file to frames, for every layout that is built on COCO."""

import datetime
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from livestock_weight.data.images import check_pixel_limit, image_size
from livestock_weight.data.readers.coco_keypoints import Entry, keypoint_names, read_keypoints
from livestock_weight.data.readers.coco_shapes import PolygonPacker, read_box, read_shape
from livestock_weight.data.readers.image_paths import ImageFinder
from livestock_weight.data.readers.text import read_label_json
from livestock_weight.data.records import Dataset, Frame, Label
from livestock_weight.data.values import cell_text
from livestock_weight.errors import UserError

MAX_ANIMALS = 1_000  # in one image
_BOXES = "boxes without an outline turned into ignored regions"
_NOTHING = "annotations with no outline dropped"


class Facts(NamedTuple):
    weight_kg: float | None
    animal_id: str | None
    date: datetime.date | None


Describe = Callable[[Entry, Entry], Facts]  # from an annotation and its image


@dataclass(frozen=True)
class CocoFile:
    path: Path
    images: list[Entry]
    annotations: list[Entry]  # each with the name of its "class"
    simulated: bool
    keypoint_names: tuple[str, ...] = ()


def load_coco(path: Path) -> CocoFile:
    packer = PolygonPacker()
    document, remedy = read_label_json(path, packer.lift, packer.hook), "Export the labels again as COCO."
    if not isinstance(document, dict) or "images" not in document:
        raise UserError(f"{path} is not a COCO file: it has no 'images'.", remedy)
    lists = {key: document.get(key) or [] for key in ("images", "annotations")}
    for key, entries in lists.items():
        if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
            raise UserError(f"{path} is not a COCO file: {key!r} is not a list of objects.", remedy)
    categories = document.get("categories")
    categories = [each for each in categories if isinstance(each, dict)] if isinstance(categories, list) else []
    names = {cell_text(each.get("id")): cell_text(each.get("name")) for each in categories}
    for annotation in lists["annotations"]:
        number = cell_text(annotation.get("category_id"))
        annotation["class"] = names.get(number) or f"class {number}"
    info = document.get("info")
    simulated = isinstance(info, dict) and info.get("simulated") is True
    keypoints = keypoint_names(categories, lists["annotations"], path)
    return CocoFile(path, lists["images"], lists["annotations"], simulated, keypoints)


def read_frames(file: CocoFile, finder: ImageFinder, describe: Describe, repairs: Counter[str]) -> list[Frame]:
    frames: dict[Path, Frame] = {}
    by_id: dict[str, tuple[Frame, Entry]] = {}
    place = ""
    try:
        for image in file.images:
            frame = _empty_frame(image, finder, repairs)
            if frames.setdefault(frame.path, frame) is not frame:
                repairs["images listed twice merged"] += 1
            other, _ = by_id.setdefault(cell_text(image.get("id")), (frames[frame.path], image))
            if other.path != frame.path:
                raise UserError(
                    f"{other.file_name!r} and {frame.file_name!r} share the id {image.get('id')!r}.",
                    "Give each image its own id, so that its annotations can be told apart.",
                )
        labels: dict[Path, list[Label]] = {path: [] for path in frames}
        for annotation in file.annotations:
            owner = by_id.get(cell_text(annotation.get("image_id")))
            if owner is None:
                repairs["annotations with no image dropped"] += 1
                continue
            frame, image = owner
            place = f", annotation {annotation.get('id', '')} of {frame.file_name}"
            if label := _label(annotation, image, frame, file.keypoint_names, describe, repairs):
                _add_once(label, labels[frame.path], repairs)
    except UserError as error:
        raise UserError(f"{file.path}{place}: {error}") from None
    return [
        Frame(path, frame.file_name, frame.width, frame.height, tuple(labels[path])) for path, frame in frames.items()
    ]


def build_dataset(root: Path, splits: dict[str, list[Frame]], repairs: Counter[str], simulated: bool) -> Dataset:
    splits = {name: frames for name, frames in splits.items() if frames}
    if not splits:
        raise UserError(f"The label files in {root} list no images.", "Export them again, or check data.root.")
    labels = [label for frames in splits.values() for frame in frames for label in frame.labels]
    if (repairs[_BOXES] or repairs[_NOTHING]) and all(label.crowd for label in labels):
        raise UserError(
            f"The label files in {root} hold {'boxes' if repairs[_BOXES] else 'annotations'} but no usable outlines.",
            "Export them with polygons or masks, in pixels (instance segmentation).",
        )
    return Dataset(splits, repairs, simulated)


def field(entry: Entry, name: str) -> object:
    """An entry's own field, or its attribute as CVAT writes them."""
    value, attributes = entry.get(name), entry.get("attributes")
    if value not in (None, "") or not isinstance(attributes, dict):
        return value
    return next((each for key, each in attributes.items() if key.strip().lower().replace(" ", "_") == name), None)


def _empty_frame(image: Entry, finder: ImageFinder, repairs: Counter[str]) -> Frame:
    name = image.get("file_name")
    if not isinstance(name, str) or not name.strip():
        raise UserError(f"Image {image.get('id')!r} has no file_name.", "Export the labels again as COCO.")
    path = finder.find(name.strip())
    width, height = _side(image.get("width")), _side(image.get("height"))
    if not (width and height):
        repairs["missing image sizes read from the images"] += 1
        width, height = image_size(path)
    check_pixel_limit(width, height, name)
    return Frame(path, name, width, height)


def _side(value: Any) -> int:
    try:
        return max(round(float(value)), 0)
    except (TypeError, ValueError, OverflowError):
        return 0


def _label(
    annotation: Entry, image: Entry, frame: Frame, names: tuple[str, ...], describe: Describe, repairs: Counter[str]
) -> Label | None:
    keypoints = read_keypoints(annotation, names, frame.width, frame.height, repairs) if names else None
    if parts := read_shape(annotation, frame.width, frame.height, repairs):
        if str(annotation.get("iscrowd")).lower() in ("1", "1.0", "true"):
            return Label(parts, crowd=True)
        return Label(parts, *describe(annotation, image), keypoints=keypoints)
    # A box is no outline to learn, but dropping it would teach that the animal in it is floor.
    if parts := read_box(annotation, frame.width, frame.height):
        repairs[_BOXES] += 1
        return Label(parts, crowd=True)
    repairs[_NOTHING] += 1
    return None


def _add_once(label: Label, labels: list[Label], repairs: Counter[str]) -> None:
    if any(_is_copy(label, other) for other in labels):
        repairs["repeated annotations dropped"] += 1
    elif len(labels) == MAX_ANIMALS:
        raise UserError(f"The image is over the limit of {MAX_ANIMALS:,} animals.", "Cut it into tiles.")
    else:
        labels.append(label)


def _is_copy(label: Label, other: Label) -> bool:
    return (
        (label.animal_id, label.weight_kg, label.date, label.crowd)
        == (other.animal_id, other.weight_kg, other.date, other.crowd)
    ) and label.outline.tobytes() == other.outline.tobytes()
