"""YOLO-seg data sets, as Ultralytics and Roboflow lay them out: a text file of polygons for each image."""

import re
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from livestock_weight.data.images import IMAGE_SUFFIXES, image_size, list_files
from livestock_weight.data.readers.coco import describe_files, split_in
from livestock_weight.data.readers.coco_file import CocoFile, Entry
from livestock_weight.data.readers.text import read_text
from livestock_weight.data.records import Dataset
from livestock_weight.errors import UserError

MAX_TEXT_BYTES = 50_000_000
FAR_OUTSIDE = 2.0  # frames; a coordinate beyond this is in pixels


def read_yolo(root: Path, weigh_sheet: Path | None, date_order: str | None) -> Dataset:
    repairs: Counter[str] = Counter()
    paths = list_files(root)
    texts = {_key(path, root): path for path in paths if path.suffix.lower() == ".txt"}
    description, files, used = _description(paths, root), dict[str, CocoFile](), set[Path]()
    names, split_of = _class_names(description), _splitter(description, root)
    images = [path for path in paths if path.suffix.lower() in IMAGE_SUFFIXES]
    labelled = {path.parent for path in images if _key(path, root) in texts}
    for path in images:
        if path.parent not in labelled:
            repairs["images in folders with no label file ignored"] += 1
            continue
        file = files.setdefault(split_of(path.relative_to(root)), CocoFile(root, [], [], False))
        name, (width, height) = path.relative_to(root).as_posix(), image_size(path)
        file.images.append({"id": name, "file_name": name, "width": width, "height": height})
        if (text := texts.get(_key(path, root))) is None:
            repairs["images with no label file read as empty"] += 1
        elif text in used:
            raise UserError(f"{text} could belong to {path.name} or to another image of that name.", "Remove one.")
        else:
            used.add(text)
            file.annotations.extend({"image_id": name, **entry} for entry in _read_lines(text, width, height, names))
    if not files:
        raise UserError(f"{root} holds no YOLO labels.", "Each image in images/ needs a .txt of its name in labels/.")
    if orphans := sum(path not in used and "labels" in str(path.relative_to(root)).lower() for path in texts.values()):
        repairs["label files with no image dropped"] += orphans
    return describe_files(root, files, repairs, weigh_sheet, date_order, {split: [root] for split in files})


def _key(path: Path, root: Path) -> tuple[str, ...]:
    """The same for an image and its label file."""
    parts = (part.casefold() for part in path.relative_to(root).with_suffix("").parts)
    return tuple("labels" if part == "images" else part for part in parts)


def _description(paths: list[Path], root: Path) -> dict[str, Any]:
    for path in (path for path in paths if path.parent == root and path.suffix.lower() in (".yaml", ".yml")):
        try:
            content = yaml.load(read_text(path, 1_000_000), yaml.BaseLoader)  # as text, so that 027 is no octal
        except (yaml.YAMLError, RecursionError) as error:
            raise UserError(f"{path} is not valid YAML: {' '.join(str(error).split())}", "Correct it.") from None
        if isinstance(content, dict) and content.keys() & {"names", "train"}:
            return content
    return {}


def _class_names(description: dict[str, Any]) -> dict[str, str]:
    names = description.get("names")
    pairs = names.items() if isinstance(names, dict) else enumerate(names if isinstance(names, list) else ())
    return {str(number): name for number, name in pairs if isinstance(name, str)}


def _splitter(description: dict[str, Any], root: Path) -> Callable[[Path], str]:
    """An image's split by the folders or lists that the description names, or else by its own folders' names.

    Those paths are often another machine's, so only their ends are compared.
    """
    ends: dict[tuple[str, ...], str] = {}
    listings: dict[tuple[str, ...], Path] = {(path.name,): path for path in root.glob("*.txt")}
    for split in ("test", "val", "train"):  # what stands in several is trained on, and so cannot be scored
        places = description.get(split)
        for place in (each for each in (places if isinstance(places, list) else [places]) if isinstance(each, str)):
            listing = listings.get(_parts(place)[-1:])
            lines = read_text(listing, MAX_TEXT_BYTES).splitlines() if listing else [place]
            ends |= {parts[start:]: split for parts in map(_parts, lines) for start in range(len(parts))}

    def split_of(path: Path) -> str:
        named = (ends[each.parts] for each in (path, *path.parents) if each.parts in ends and each.parts != ("images",))
        return next(named, None) or split_in(path)

    return split_of


def _parts(place: str) -> tuple[str, ...]:
    return tuple(part for part in place.strip().replace("\\", "/").split("/") if part not in ("", ".", ".."))


def _read_lines(path: Path, width: int, height: int, names: dict[str, str]) -> list[Entry]:
    entries = []
    for number, line in enumerate(read_text(path, MAX_TEXT_BYTES).splitlines(), 1):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        # Between spaces a comma is a decimal mark; without them it separates.
        words = line.replace(",", ".").split() if re.search(r"\d\s+\d", line) else line.replace(",", " ").split()
        try:
            values = np.array(words, float)
            kind = str(int(values[0]))
        except (ValueError, OverflowError, IndexError):
            values = np.zeros(0)
        if len(values) < 5 or values[0] % 1:
            raise UserError(f"{path}, line {number} is not a class and its points.", "Export the labels as YOLO-seg.")
        flags = values[7::3]
        if len(values) % 3 == 2 and len(flags) > 1 and np.isin(flags, (0, 1, 2)).all() and flags.max() == 2:
            raise UserError(f"{path}, line {number} is a box and keypoints.", "Export the labels as YOLO-seg.")
        points = values[1 : len(values) - 1 + len(values) % 2].reshape(-1, 2)  # a last odd number is a confidence
        if np.abs(points).max() > FAR_OUTSIDE:
            raise UserError(
                f"{path}, line {number} has a coordinate far outside 0 to 1.", "Divide by the image's size."
            )
        points = points * (width, height)
        entry: Entry = {"id": f"on line {number}", "class": names.get(kind, f"class {kind}")}
        if len(points) == 2:  # a centre and a size
            entries.append(entry | {"bbox": [*(points[0] - points[1] / 2), *points[1]]})
        else:
            entries.append(entry | {"segmentation": [points.astype(np.float32)]})
    return entries
