"""YOLO-seg data sets, as Ultralytics and Roboflow lay them out: a text file of polygons for each image."""

import re
from collections import Counter
from pathlib import Path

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
    """Splits are told by their folders' names: the paths in data.yaml are often those of another machine."""
    repairs: Counter[str] = Counter()
    paths = list_files(root)
    texts = {_key(path, root): path for path in paths if path.suffix.lower() == ".txt"}
    names, files, used = _class_names(paths, root), dict[str, CocoFile](), set[Path]()
    images = [path for path in paths if path.suffix.lower() in IMAGE_SUFFIXES]
    labelled = {path.parent for path in images if _key(path, root) in texts}
    for path in images:
        if path.parent not in labelled:
            repairs["images in folders with no label file ignored"] += 1
            continue
        file = files.setdefault(split_in(path.relative_to(root)), CocoFile(root, [], [], False))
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


def _class_names(paths: list[Path], root: Path) -> dict[str, str]:
    for path in (path for path in paths if path.parent == root and path.suffix.lower() in (".yaml", ".yml")):
        try:
            content = yaml.load(read_text(path, 1_000_000), yaml.BaseLoader)  # as text, so that 027 is no octal
        except (yaml.YAMLError, RecursionError) as error:
            raise UserError(f"{path} is not valid YAML: {' '.join(str(error).split())}", "Correct it.") from None
        names = content.get("names") if isinstance(content, dict) else None
        if isinstance(names, list | dict):
            pairs = names.items() if isinstance(names, dict) else enumerate(names)
            return {str(number): name for number, name in pairs if isinstance(name, str)}
    return {}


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
