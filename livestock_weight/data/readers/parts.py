"""Clouds whose points are labelled by body part: one text file a scan, with x, y, z and a whole number on each line."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from livestock_weight.data.clouds import check_frame, to_metres
from livestock_weight.data.images import list_files
from livestock_weight.data.point_lists import POINT_LIST_SUFFIXES, read_point_list
from livestock_weight.data.readers.coco import split_in
from livestock_weight.data.readers.weights import add_weights, sheet_named
from livestock_weight.data.records import Dataset, Frame, Label
from livestock_weight.errors import UserError, unknown
from livestock_weight.files import read_json
from livestock_weight.geometry.alignment import stand

ABOUT, SHEET = "parts.json", "weights.csv"
BODY_PARTS = ("other", "torso", "centre")  # the names that measuring needs; the centre is part of the torso too
MIN_POINTS, KEPT_POINTS, MAX_PARTS, MAX_BYTES = 100, 20_000, 64, 300_000_000
_NOTES = ("readme", "license", "licence", "notes", "classes")


@dataclass(frozen=True, slots=True, eq=False, kw_only=True)
class Scan(Frame):
    points: np.ndarray  # (N, 3) float32, centred
    parts: np.ndarray  # (N,) uint8 indices into `names`
    names: tuple[str, ...]  # the same for every scan of a data set
    upright: bool  # set on the floor and along x, in metres; otherwise in the file's own axes and unit


@dataclass(frozen=True)
class _About:
    parts: dict[str, str] = field(default_factory=dict)  # label to name
    units: str = "m"
    up: str | None = None
    simulated: bool = False


def read_parts(root: Path, weigh_sheet: Path | None, date_order: str | None) -> Dataset:
    sheet, about = weigh_sheet or sheet_named(root, Path(SHEET).stem), _about(root / ABOUT)
    paths = [
        path
        for path in list_files(root)
        if path.suffix.lower() in POINT_LIST_SUFFIXES
        and path.stem.lower() not in _NOTES
        and not (sheet and path.samefile(sheet))
    ]
    if not paths:
        raise UserError(
            f"{root} holds no labelled clouds.", "Give each scan a .txt file with x y z label on each line."
        )
    dataset = Dataset({}, simulated=about.simulated, has_photos=False)
    clouds = [_read_scan(path, about, dataset) for path in paths]
    labels = np.unique(np.concatenate([np.unique(own) for _, own in clouds]))
    named = [about.parts.get(str(label), str(label)) for label in labels]
    names = tuple(dict.fromkeys(named))
    if not 2 <= len(names) <= MAX_PARTS:
        raise UserError(
            f"The number of different labels in {root} is {len(names)}, where 2 to {MAX_PARTS} are needed.",
            "The fourth number on each line must be the point's part.",
        )
    indices = np.array([names.index(name) for name in named], np.uint8)
    for path, (points, own) in zip(paths, clouds, strict=True):
        name, parts = path.relative_to(root), indices[np.searchsorted(labels, own)]
        scan = Scan(
            path, name.as_posix(), 0, 0, (Label(()),), points=points, parts=parts, names=names, upright=bool(about.up)
        )
        dataset.splits.setdefault(split_in(name), []).append(scan)
    if sheet:
        add_weights(dataset, sheet, date_order)
    return dataset


def scans_of(frames: list[Frame]) -> list[Scan]:
    scans = [frame for frame in frames if isinstance(frame, Scan)]
    if len(scans) < len(frames):
        raise UserError("PointNet needs labelled clouds, and this data has images.", "Use data=parts or data=sides.")
    return scans


def _about(path: Path) -> _About:
    content: Any = read_json(path) if path.is_file() else {}
    kinds = {"parts": dict, "units": str, "up": str, "simulated": bool}
    if isinstance(content, dict) and (strange := content.keys() - kinds.keys()):
        raise unknown(f"key in {path}", min(strange), kinds)
    if not isinstance(content, dict) or any(type(value) is not kinds[key] for key, value in content.items()):
        raise UserError(f"{path} does not describe the scans.", 'Write it as {"parts": {"0": "other"}, "up": "z"}.')
    names = {label.strip(): str(name).strip().lower() for label, name in content.get("parts", {}).items()}
    names = {label: "centre" if name.startswith(("center", "centre")) else name for label, name in names.items()}
    about = replace(_About(**content), parts=names)
    check_frame(about.units, about.up or "z")
    return about


def _read_scan(path: Path, about: _About, dataset: Dataset) -> tuple[np.ndarray, np.ndarray]:
    if path.stat().st_size > MAX_BYTES:
        raise UserError(f"{path} is over the limit of {MAX_BYTES // 10**6} MB.", "Thin it to 20,000 points.")
    rows = read_point_list(path, 4)
    if not (finite := np.isfinite(rows).all(1)).all():
        dataset.repairs["points dropped: not finite"] += int((~finite).sum())
        rows = rows[finite]
    if (rows[:, 3] % 1).any() or (np.abs(rows[:, 3]) > 1e9).any():
        raise UserError(f"The fourth column of {path} is not all whole numbers.", "It must be each point's part.")
    if len(rows) > KEPT_POINTS:
        dataset.repairs[f"scans thinned to {KEPT_POINTS:,} points"] += 1
        rows = rows[np.random.default_rng(0).choice(len(rows), KEPT_POINTS, replace=False)]
    if len(rows) < MIN_POINTS or not np.ptp(rows[:, :3], axis=0).any():
        raise UserError(f"{path} has fewer than {MIN_POINTS} different points.", "Remove it, or export it again.")
    points, kept = rows[:, :3] - rows[:, :3].mean(0), np.arange(len(rows))
    if about.up:
        points, kept = stand(to_metres(points, about.units, about.up))
        if 10 * len(kept) < len(rows) or len(kept) < MIN_POINTS:
            raise UserError(f"{path} shows no animal standing on a floor.", f"Check units and up in {ABOUT}.")
    return points.astype(np.float32), rows[kept, 3].astype(np.int32)
