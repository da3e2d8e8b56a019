"""What `check` finds in a data set, a sheet or a video before any training."""

import itertools
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from rich.console import Console
from rich.progress import track

from livestock_weight.data.clips import Clip
from livestock_weight.data.duplicates import near_duplicates, thumbnail
from livestock_weight.data.images import read_frame
from livestock_weight.data.measurement_rows import has_measurements
from livestock_weight.data.measurement_sheets import Choice, Herd, read_herd
from livestock_weight.data.network_input import to_input
from livestock_weight.data.plausibility import impossible_changes, odd_cells, weights_unlike_outlines
from livestock_weight.data.records import Dataset, Frame
from livestock_weight.data.sampling import evenly
from livestock_weight.data.stalls import crop_shares
from livestock_weight.data.weigh_sheets import read_weigh_sheet
from livestock_weight.errors import UserError, one_line
from livestock_weight.geometry.contours import SHIFT, area, to_fixed_point
from livestock_weight.machine import usable_cores
from livestock_weight.reports.summary import repair_notes
from livestock_weight.reports.tabular_scores import list_odd_weights, list_slips
from livestock_weight.tasks.drawing import COLOURS, tag
from livestock_weight.tasks.tabular import Estimator

NAMED = 5  # of the things that one problem is about
TILES, COLUMNS, TILE_SIDE = 24, 4, 400


def check_dataset(dataset: Dataset, date_order: str | None) -> tuple[dict[str, Any], np.ndarray | None]:
    """The contents of `check.json`, and a contact sheet. Every image is decoded."""
    frames = [frame for own in dataset.splits.values() for frame in own]
    with ThreadPoolExecutor(usable_cores()) as pool:
        done = track(
            pool.map(_look_at, frames), "reading images", len(frames), console=Console(stderr=True), transient=True
        )
        looks = dict(zip(frames, done, strict=True))
    thumbnails = {frame: look for frame, look in looks.items() if not isinstance(look, str)}
    weights = [(label.animal_id, label.date, label.weight_kg) for frame in frames for label in frame.labels]
    problems = [look for look in looks.values() if isinstance(look, str)]
    if dataset.weigh_sheet:
        sheet = read_weigh_sheet(dataset.weigh_sheet, date_order, Counter())
        weights += [(each.animal_id, each.date, each.value) for each in sheet]
        problems += odd_cells(dataset.weigh_sheet)
    problems += [*impossible_changes(weights), *weights_unlike_outlines(frames), *_shared(dataset, thumbnails)]
    problems += [*_unweighed(frames), *_doubled(frames), *_shapes_of_frames(frames), *repair_notes(dataset.repairs)]
    problems += _keypoints(frames, dataset.keypoint_names)
    splits = {name: _totals(own) for name, own in dataset.splits.items()}
    report = _totals(frames) | {"splits": splits, "simulated": dataset.simulated, "repairs": dict(dataset.repairs)}
    shown = evenly([frame for frame in thumbnails if frame.labels] or list(thumbnails), TILES)
    return report | {"problems": problems}, _contact_sheet(shown, dataset.crop) if shown else None


def check_sheet(path: Path, data: dict[str, Any]) -> dict[str, Any]:
    """A sheet of body measurements as `train` would read it, and any other as a weigh sheet."""
    choice = Choice.of(data)
    if not data["weigh_sheet"] and (choice.features or has_measurements(path)):
        return _check_herd(read_herd(path, choice))
    repairs: Counter[str] = Counter()
    weighings = read_weigh_sheet(path, data["date_order"], repairs)
    changes = impossible_changes((each.animal_id, each.date, each.value) for each in weighings)
    totals = {"images": 0, "instances": len(weighings), "weighed": sum(bool(each.value) for each in weighings)}
    return totals | {"repairs": dict(repairs), "problems": [*odd_cells(path), *changes, *repair_notes(repairs)]}


def check_clips(clips: Sequence[Clip]) -> dict[str, Any]:
    problems: list[str] = []
    images = sum(1 for clip in clips for _ in clip.readable(problems))
    return {
        "images": images,
        "instances": 0,
        "weighed": 0,
        "repairs": {},
        "problems": [each.replace("\n", " ") for each in problems],
    }


def _check_herd(herd: Herd) -> dict[str, Any]:
    estimator = Estimator.fit(herd, {"architecture": "allometric"}, 0)
    gaps = [
        f"{each.stem} is missing in {_some(herd.labels[lacking, 3].tolist())}."
        for each, lacking in zip(herd.measurements, np.isnan(herd.values).T, strict=True)
        if lacking.any()
    ]
    odd = [*list_slips(herd, estimator.build), *list_odd_weights(herd, estimator(herd.values))]
    return {
        "images": 0,
        "instances": len(herd.weights),
        "weighed": len(herd.weights),
        "animals": len(np.unique(herd.animals)),
        "measurements": [each.name for each in herd.measurements],
        "repairs": dict(herd.repairs),
        "problems": [*odd, *gaps, *(f"While reading: {note}" for note in herd.notes), *repair_notes(herd.repairs)],
    }


def _totals(frames: Sequence[Frame]) -> dict[str, Any]:
    labels = [label for frame in frames for label in frame.labels]
    return {
        "images": len(frames),
        "instances": sum(not label.crowd for label in labels),
        "weighed": sum(bool(label.truth) for label in labels),
        "animals": len({label.animal_id for label in labels} - {None}),
        "ignored_regions": sum(label.crowd for label in labels),
    }


def _look_at(frame: Frame) -> np.ndarray | str:
    try:
        return thumbnail(read_frame(frame))
    except UserError as error:
        return one_line(error)


def _shared(dataset: Dataset, thumbnails: dict[Frame, np.ndarray]) -> Iterator[str]:
    for pair in itertools.combinations(dataset.splits, 2):
        sides, between = [dataset.splits[name] for name in pair], " and ".join(pair)
        first, second = (
            {label.animal_id for frame in side for label in frame.labels if label.animal_id} for side in sides
        )
        if animals := sorted(first & second):
            yield (
                f"Animals shared between {between}: {_some(list(map(repr, animals)))}. A weight model's score there "
                "would lean high; data.split_by=animal parts them."
            )
        one, other = ([frame for frame in side if frame in thumbnails] for side in sides)
        if twins := near_duplicates(*([thumbnails[frame] for frame in side] for side in (one, other))):
            names = [f"{one[left].file_name} and {other[right].file_name}" for left, right in twins]
            yield f"Near-duplicate frames shared between {between}: {_some(names)}."


def _unweighed(frames: Sequence[Frame]) -> Iterator[str]:
    pairs = [(frame, label) for frame in frames for label in frame.labels if not label.crowd]
    names = [
        f"{label.animal_id!r}{f' on {label.date}' * bool(label.date)}"
        if label.animal_id
        else f"one in {frame.file_name}"
        for frame, label in pairs
        if not label.truth
    ]
    if 0 < len(names) < len(pairs):
        yield f"{len(names)} of {len(pairs)} outlines are unweighed: {_some(list(dict.fromkeys(names)))}."


def _doubled(frames: Sequence[Frame]) -> Iterator[str]:
    names = [
        frame.file_name
        for frame in frames
        for label in frame.labels
        if not label.crowd and len(label.parts) > 1 and area(label.parts[1]) > 0.7 * area(label.outline)
    ]
    if names:
        yield f"Animals in two pieces of about one size, which may be two animals: in {_some(names)}."


def _shapes_of_frames(frames: Sequence[Frame]) -> Iterator[str]:
    weighed = (frame for frame in frames if any(label.truth for label in frame.labels))
    sizes = {round(frame.width / frame.height, 1): f"{frame.width}x{frame.height}" for frame in weighed}
    if len(sizes) > 1:
        yield f"Weighed frames differ in shape, and a weight model needs one camera: {_some(list(sizes.values()))}."


def _keypoints(frames: Sequence[Frame], names: Sequence[str]) -> Iterator[str]:
    labels = [label for frame in frames for label in frame.labels if not label.crowd]
    if seen := [label.keypoints[:, 2] == 2 for label in labels if label.keypoints is not None]:
        if never := list(itertools.compress(names, ~np.any(seen, 0))):
            yield f"Keypoints that are never in sight, so that no animal is whole: {_some(never)}."
        if len(seen) < len(labels):
            yield f"{len(labels) - len(seen)} of {len(labels)} animals have no keypoint labelled, and count as whole."


def _some(names: Sequence[str]) -> str:
    return "; ".join(names[:NAMED]) + f"; and {len(names) - NAMED} more" * (len(names) > NAMED)


def _contact_sheet(frames: Sequence[Frame], crop: object) -> np.ndarray:
    """Animals and their keypoints are in colour, ignored regions in grey, and a stall's crop in white."""
    tiles = []
    for frame in frames:
        tile = to_input(read_frame(frame), TILE_SIDE, 1)
        zoom = np.array(tile.shape[1::-1]) / (frame.width, frame.height)
        for label, colour in zip(frame.labels, itertools.cycle(COLOURS)):
            rings = [to_fixed_point(part * zoom) for part in label.parts]
            cv2.polylines(tile, rings, True, (150, 150, 150) if label.crowd else colour, 1, cv2.LINE_AA, shift=SHIFT)
            for x, y, _ in () if label.keypoints is None else label.keypoints[label.keypoints[:, 2] == 2]:
                cv2.circle(tile, (round(x * zoom[0]), round(y * zoom[1])), 2, colour, -1, cv2.LINE_AA)
            weight = f"{label.truth:g} {'kg' if label.weight_kg else 'mm'}" if label.truth else ""
            if text := f"{(label.animal_id or '')[-12:]} {weight}".strip():
                tag(tile, text, label.outline.mean(0) * zoom, 0.35, colour)
        if crop is not None:
            box = np.tile(tile.shape[1::-1], 2) * crop_shares(crop, (frame.width, frame.height))
            start, end = box.reshape(2, 2).astype(int).tolist()
            cv2.rectangle(tile, start, end, (255, 255, 255), 2)
        tag(tile, frame.file_name[-50:], np.zeros(2), 0.35, (255, 255, 255))
        tiles.append(tile)
    height, width = (max(tile.shape[axis] for tile in tiles) + 4 for axis in (0, 1))
    sheet = np.full((-(-len(tiles) // COLUMNS) * height, min(len(tiles), COLUMNS) * width, 3), 255, np.uint8)
    for number, tile in enumerate(tiles):
        top, left = number // COLUMNS * height, number % COLUMNS * width
        sheet[top : top + tile.shape[0], left : left + tile.shape[1]] = tile
    return sheet
