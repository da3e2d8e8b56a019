"""A `Watch` to `predict`'s files. They are written as results come, and whatever ends it keeps what was done."""

import itertools
import json
import re
import time
from collections import Counter
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.progress import Progress

from livestock_weight.files import csv_writer, remove, write_csv, write_json
from livestock_weight.inference.herd import Herd
from livestock_weight.inference.tracks import Track
from livestock_weight.inference.watching import Watch
from livestock_weight.reports import overlays
from livestock_weight.reports.instances import INSTANCES, UNFINISHED, instance_log
from livestock_weight.reports.page import Gallery, write_page
from livestock_weight.reports.sheets import SIMULATED_COLUMN
from livestock_weight.reports.summary import repair_notes
from livestock_weight.training.run import METRICS

ANIMALS, GROWTH, SUMMARY, PAGE = "animals.csv", "growth.csv", "summary.json", "report.html"
TRACK_FIELDS = ("track_id", "animal_id", "file_name", "date", "start_s", "end_s", "frames", "frames_weighed", "views")
WEIGHT_COLUMNS = ("weight_kg", "low_kg", "high_kg")
SIMULATED_NOTE = "weights from a model of simulated pigs"


def is_result(path: Path) -> bool:
    """Whether `predict`, `train` or `evaluate` drew this picture or video."""
    markers = {overlays.FOLDER: (INSTANCES, UNFINISHED), "figures": (METRICS,)}
    return any((folder.parent / name).exists() for folder in path.parents for name in markers.get(folder.name, ()))


def write_predictions(watch: Watch, folder: Path, draw: bool) -> dict[str, Any] | None:
    """The contents of `summary.json`. If not one frame can be read, nothing is written or replaced."""
    started, weigher = time.perf_counter(), watch.weigher
    with ExitStack() as stack:
        moments = stack.enter_context(closing(iter(watch)))
        if (first := next(moments, None)) is None:
            return None
        _remove_earlier(folder)
        info = {
            "description": "Model-labelled outlines",
            "simulated_weights": weigher.simulated,
            "left_out": watch.problems,
        }
        drawer = overlays.Overlays(folder, SIMULATED_NOTE * weigher.simulated)
        causes, gallery, written = Counter[str](), Gallery(), 0
        summary: dict[str, Any] = {}

        def write_tracks() -> None:
            nonlocal written
            for track in watch.tracks[written:]:
                add_row(_row(track, weigher.simulated))
                gallery.offer(track)
            written = len(watch.tracks)

        def conclude() -> None:
            moments.close()  # which ends the tracks that are still open
            write_tracks()
            counts = {
                "frames": log.images,
                "outlines": log.annotations,
                "out_of_range": log.out_of_range,
                "rejected": dict(causes),
                "seconds": time.perf_counter() - started,
                "overlays": list(drawer.names),
            }
            summary.update(_conclude(watch, folder, gallery, counts))

        columns = (*TRACK_FIELDS, *WEIGHT_COLUMNS, "rejected", "score", SIMULATED_COLUMN)
        add_row = stack.enter_context(csv_writer(folder / ANIMALS, columns))
        keypoints = weigher.keypoints.profile["keypoints"] if weigher.keypoints else []
        log = stack.enter_context(instance_log(folder, info, weigher.weight_range, keypoints))
        stack.callback(conclude)
        stack.enter_context(drawer)
        bar = stack.enter_context(Progress(console=Console(stderr=True), transient=True, refresh_per_second=2))
        lengths = [clip.frames for clip in watch.clips]
        line = bar.add_task("outlining", total=None if None in lengths or watch.max_fps else sum(filter(None, lengths)))
        for moment in itertools.chain([first], moments):
            log.add(moment)
            causes.update(animal.rejected for animal in moment.animals if animal.rejected)
            write_tracks()
            if draw:
                drawer.add(moment)
            bar.advance(line)
    return summary


def _remove_earlier(folder: Path) -> None:
    """Of overlays, only those that the earlier summary lists: any other picture there is the user's own."""
    try:
        listed = {folder / overlays.FOLDER / name for name in json.loads((folder / SUMMARY).read_bytes())["overlays"]}
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        listed = set()
    for path in listed.intersection((folder / overlays.FOLDER).rglob("*")):
        path.unlink()
    remove(folder, (ANIMALS, GROWTH, SUMMARY, PAGE, INSTANCES))
    folder.mkdir(parents=True, exist_ok=True)


def _row(track: Track, simulated: bool) -> list[object]:
    fields = [getattr(track, name) for name in TRACK_FIELDS]
    weights = track.weight_kg, *(track.interval_kg or (None, None))
    return [*_rounded(3, *fields), *_rounded(2, *weights), track.rejected, round(track.score, 4), simulated]


def _rounded(digits: int, *values: object) -> list[object]:
    return [round(value, digits) if isinstance(value, float) else value for value in values]


def _conclude(watch: Watch, folder: Path, gallery: Gallery, counts: dict[str, Any]) -> dict[str, Any]:
    weigher = watch.weigher
    herd = Herd.of(watch.tracks, weigher.intervals)
    if herd.animal_days:
        header = ("animal_id", "date", *WEIGHT_COLUMNS, "tracks", "daily_gain_kg", SIMULATED_COLUMN)
        rows = (
            _rounded(2, day.animal_id, day.date, day.weight_kg, *(day.interval_kg or (None, None)), len(day.tracks))
            + _rounded(3, herd.gains.get(day.animal_id), weigher.simulated)
            for day in herd.animal_days
        )
        write_csv(folder / GROWTH, header, rows)
    summary = counts | {
        "sources": [clip.name or "photos" for clip in watch.clips],
        "models": [f"{run.card.name} ({run.card.budget} budget)" for run in weigher.runs],
        "simulated_weights": weigher.simulated,
        "tracks": sum(track.track_id is not None for track in watch.tracks),
        "pen": [
            {"date": day.date and str(day.date), "mean_kg": round(day.mean_kg, 2), "animals": day.animals}
            for day in herd.pen_days
        ],
        "daily_gain_kg": herd.pen_gain,
        "daily_gain_animals": herd.gaining,
        "notes": [re.sub(r"\s+", " ", note) for note in _notes(watch, counts["out_of_range"])],
        "problems": watch.problems,
    }
    write_json(folder / SUMMARY, summary)
    write_page(folder / PAGE, summary, herd, gallery, len(watch.tracks))
    return summary


def _notes(watch: Watch, out_of_range: int) -> list[str]:
    weigher = watch.weigher
    notes = [run.caveat for run in weigher.runs if run.caveat]
    if watch.stop.is_set():
        notes.append("It was stopped early.")
    if weigher.simulated:
        notes.append("The weight model learned from simulated pigs, so its weights hold for simulated data only.")
    if weigher.weight_range and out_of_range:
        low, high = weigher.weight_range
        notes.append(
            f"{out_of_range} weights lie outside the {low:.0f} to {high:.0f} kg that the model was trained on."
        )
    if weigher.scale:
        intervals = weigher.intervals
        calibrated = f"The 90% intervals are calibrated on {intervals.animals} held-out animals."
        notes.append(f"There are no intervals: {intervals.lack}." if intervals.lack else calibrated)
    if watch.identities:
        heard, matched = watch.sightings["heard"], watch.sightings["matched"]
        advice = " Check the log's clock and positions." * (2 * matched <= heard)
        notes.append(
            f"Of the log's {heard} sightings during the video, {matched} pointed at one tracked animal.{advice}"
        )
        notes += repair_notes(watch.identities.repairs)
    return notes
