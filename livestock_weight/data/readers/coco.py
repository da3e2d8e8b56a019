"""COCO data sets, as they are laid out by hand and by CVAT, Roboflow, Label Studio and EISeg."""

import re
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

from livestock_weight.data.dates import parse_dates
from livestock_weight.data.images import size_repair
from livestock_weight.data.readers.classes import individuals
from livestock_weight.data.readers.coco_file import CocoFile, Entry, Facts, build_dataset, field, load_coco, read_frames
from livestock_weight.data.readers.coco_keypoints import check_placed, mend_visibility
from livestock_weight.data.readers.coco_shapes import box_rings
from livestock_weight.data.readers.image_paths import ImageFinder
from livestock_weight.data.readers.weights import add_weights
from livestock_weight.data.records import Dataset
from livestock_weight.data.values import cell_text, parse_id, parse_weight
from livestock_weight.errors import UserError

SPLIT_NAMES = {"train": ("train", "training"), "val": ("val", "valid", "validation"), "test": ("test", "testing")}
_ANY_SPLIT = (
    r"((annotations|labels?)/)?(_?annotations(\.coco)?|(instances|person_keypoints)(_\w+)?|result|coco|labels)\.json"
)
_ONE_SPLIT = (
    r"(annotations/)?(instances_|person_keypoints_)?({0})\d*([_.](annotations|coco))*\.json|({0})/(({0})\.json|"
    + _ANY_SPLIT
    + ")"
)


def read_coco(root: Path, weigh_sheet: Path | None, date_order: str | None) -> Dataset:
    repairs: Counter[str] = Counter()
    files = {split: load_coco(path) for split, path in _label_files(root, repairs).items()}
    _uncrowd_masks([each for file in files.values() for each in file.annotations], repairs)
    folders = {split: _image_folders(root, split, file.path) for split, file in files.items()}
    boxed = _outline_by_boxes(list(files.values()))
    return replace(describe_files(root, files, repairs, weigh_sheet, date_order, folders), has_outlines=not boxed)


def describe_files(
    root: Path,
    files: dict[str, CocoFile],
    repairs: Counter[str],
    weigh_sheet: Path | None,
    date_order: str | None,
    folders: dict[str, list[Path]],
) -> Dataset:
    """Each split's COCO entries, whatever format they were read from, to records."""
    written = {
        text: str(file.path)
        for file in files.values()
        for entry in file.images + file.annotations
        if (text := cell_text(field(entry, "date")))
    }
    dates, classes = parse_dates(written, date_order), defaultdict(list)
    for split, file in files.items():
        for annotation in file.annotations:
            if not annotation.get("iscrowd"):
                classes[split, cell_text(annotation.get("image_id"))].append(annotation["class"])
    ids = individuals(classes.values(), repairs)

    def describe(annotation: Entry, image: Entry) -> Facts:
        date = cell_text(field(annotation, "date")) or cell_text(field(image, "date"))
        weight = parse_weight(field(annotation, "weight_kg"))
        return Facts(weight, parse_id(field(annotation, "animal_id")) or ids.get(annotation["class"]), dates.get(date))

    splits = {}
    for split, file in files.items():
        others = {name for other in files if other != split for name in SPLIT_NAMES[other]}
        splits[split] = read_frames(file, ImageFinder(root, folders[split], others, repairs), describe, repairs)
        repairs.update(filter(None, (size_repair(frame.path, (frame.width, frame.height)) for frame in splits[split])))
    dataset = build_dataset(root, splits, repairs, any(file.simulated for file in files.values()))
    dataset.keypoint_names = _keypoint_names(files)
    labels = [label for frames in splits.values() for frame in frames for label in frame.labels]
    mend_visibility([label.keypoints for label in labels if label.keypoints is not None], repairs)
    check_placed(labels, root)
    if weigh_sheet:
        add_weights(dataset, weigh_sheet, date_order)
    return dataset


def split_in(path: Path) -> str:
    """The split that one of a relative path's folders names, or else train."""
    folders = {part.lower().rstrip("0123456789") for part in path.parts[:-1]}
    return next((split for split, names in SPLIT_NAMES.items() if folders.intersection(names)), "train")


def _outline_by_boxes(files: list[CocoFile]) -> bool:
    """Keypoint labels often have no outlines at all. Each animal's box then stands for its outline."""
    annotations = [each for file in files for each in file.annotations]
    outlined = (each.get("segmentation") for each in annotations)
    if not any(file.keypoint_names for file in files) or any(outlined):
        return False
    for annotation in annotations:
        annotation["segmentation"] = box_rings(annotation)
    return True


def _keypoint_names(files: dict[str, CocoFile]) -> tuple[str, ...]:
    named = {file.keypoint_names: file.path for file in files.values() if file.keypoint_names}
    if len(named) > 1:
        raise UserError(
            f"{' and '.join(map(str, named.values()))} list different keypoints.",
            "Give every split the same keypoints, in the same order.",
        )
    return next(iter(named), ())


def _uncrowd_masks(annotations: list[Entry], repairs: Counter[str]) -> None:
    """CVAT, known by its `occluded` attribute, marks every shape that was drawn with its brush as a crowd."""
    for annotation in annotations:
        brushed = isinstance(annotation.get("segmentation"), dict) and field(annotation, "occluded") is not None
        if brushed and annotation.get("iscrowd") == 1 and str(field(annotation, "is_crowd")).lower() != "true":
            annotation["iscrowd"] = 0
            repairs["CVAT's masks, which it marks as crowds, read as animals"] += 1


def _label_files(root: Path, repairs: Counter[str]) -> dict[str, Path]:
    found = [path for pattern in ("*", "*/*", "*/annotations/*") for path in root.glob(f"{pattern}.[jJ][sS][oO][nN]")]
    names = {path: path.relative_to(root).as_posix().lower() for path in sorted(found) if path.name[0] != "."}
    # COCO's own layout has both kinds of file, and that of keypoints holds the outlines too.
    twins = {name.replace("person_keypoints_", "instances_") for name in names.values() if "person_keypoints_" in name}
    repairs.update(f"{name!r} ignored: its twin with keypoints is read" for name in names.values() if name in twins)
    names = {path: name for path, name in names.items() if name not in twins}
    files = {}
    for split, spellings in SPLIT_NAMES.items():
        matches = [path for path, name in names.items() if re.fullmatch(_ONE_SPLIT.format("|".join(spellings)), name)]
        if matches:
            files[split] = _only([path for path in matches if names[path] == f"{split}.json"] or matches)
    others = [path for path in names if path not in files.values()]
    unsplit = [path for path in others if re.fullmatch(_ANY_SPLIT, names[path])]
    if not files and not unsplit:
        unsplit = [path for path in others if path.parent == root]
    if unsplit and "train" not in files:
        files = {"train": _only(unsplit), **files}
    for path in (path for path in others if path not in files.values() and (path in unsplit or _is_coco(path, root))):
        repairs[f"{path.relative_to(root).as_posix()!r} ignored: its name is that of no split"] += 1
    if not files:
        raise UserError(
            f"{root} holds no COCO label file.",
            "Set data.root to the folder with train.json, and with val.json and test.json if you have them.",
        )
    return files


def _is_coco(path: Path, root: Path) -> bool:
    """By its first megabyte and its last."""
    if path.parent not in (root, root / "annotations"):
        return False
    with path.open("rb") as file:
        start = file.read(1 << 20)
        file.seek(max(path.stat().st_size - (1 << 20), 0))
        return b'"segmentation"' in start + file.read()


def _only(paths: list[Path]) -> Path:
    if len(paths) > 1:
        raise UserError(
            f"Both {paths[0]} and {paths[1]} could be the labels.",
            "Name the label files train.json, val.json and test.json.",
        )
    return paths[0]


def _image_folders(root: Path, split: str, label_file: Path) -> list[Path]:
    names = [*SPLIT_NAMES[split], label_file.stem.removeprefix("instances_")]
    own = [root / place for name in names for place in (name, f"images/{name}", f"{name}/images")]
    beside = [label_file.parent] if label_file.parent != root else []
    return [*beside, *own, root / "images", root]
