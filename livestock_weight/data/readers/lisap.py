"""LISAP, the data set of the CIEN-LWEN paper. Its layout is reconstructed from the authors' loaders."""

import datetime
import functools
from collections import Counter
from pathlib import Path

from livestock_weight.data.dates import date_in_name
from livestock_weight.data.readers.coco_file import Entry, Facts, build_dataset, load_coco, read_frames
from livestock_weight.data.readers.image_paths import ImageFinder
from livestock_weight.data.readers.weights import add_weights, sheet_named
from livestock_weight.data.records import Dataset
from livestock_weight.data.values import parse_id
from livestock_weight.errors import UserError

UNKNOWN_PIG = "40"
_FOLDERS = {"train": "Train", "val": "Val", "test": "Test"}


def read_lisap(root: Path, weigh_sheet: Path | None, date_order: str | None) -> Dataset:
    has_ids = any((root / f"{name}_annotations.json").is_file() for name in _FOLDERS.values())
    prefix, suffix = ("", "_annotations.json") if has_ids else ("mini_", "_Class_agnostic_annotations.json")
    repairs: Counter[str] = Counter()

    def describe(annotation: Entry, image: Entry) -> Facts:
        pig = parse_id(annotation.get("category_id")) if has_ids else None
        date = _date(image["file_name"])
        if date is None:
            repairs["animals left undated: their file name has no date"] += 1
        return Facts(None, None if pig == UNKNOWN_PIG else pig, date)

    splits, simulated = {}, False
    for split, name in _FOLDERS.items():
        path = root / f"{prefix}{name}{suffix}"
        if path.is_file():
            file = load_coco(path)
            simulated |= file.simulated
            finder = ImageFinder(root, [root / f"{prefix}{name}", root / name, root], set(_FOLDERS) - {split}, repairs)
            splits[split] = read_frames(file, finder, describe, repairs)
    if not splits:
        raise UserError(
            f"{root} holds no Train_annotations.json.",
            "Set data.root to the LISAP folder, or name your format, such as data=coco.",
        )
    dataset = build_dataset(root, splits, repairs, simulated)
    dataset.split_by = "paper"
    if sheet := weigh_sheet or (sheet_named(root, "weight_data") if has_ids else None):
        add_weights(dataset, sheet, date_order)
    return dataset


@functools.lru_cache(maxsize=8)  # an image's annotations come together
def _date(file_name: str) -> datetime.date | None:
    """From `<a>_<b>_<c>_2022_03_08_<rest>.png`, whose first fields may look like a date too."""
    name = file_name.replace("\\", "/").rpartition("/")[2]
    return date_in_name("_".join(name.split("_")[3:6])) or date_in_name(name)
