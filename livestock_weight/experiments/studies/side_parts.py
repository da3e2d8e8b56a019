"""The Korean cattle paper's Table 2: each part against all the rest, on training and on test scans.

A line with the option `part` holds the paper's values for it. Every part of the data gets a line.
"""

import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from livestock_weight.data.readers.parts import Scan, scans_of
from livestock_weight.data.sampling import evenly
from livestock_weight.experiments.layout import Row, disclaimer, publish, tabulate
from livestock_weight.experiments.planning import Job, NotApplicable, Planner
from livestock_weight.experiments.studies import Study
from livestock_weight.experiments.tables import Entry, Table
from livestock_weight.files import read_json
from livestock_weight.inference.runtimes import load_network
from livestock_weight.reports.part_scores import from_the_side
from livestock_weight.reports.pictures import panels
from livestock_weight.reports.scores import choose_split
from livestock_weight.reports.summary import caption
from livestock_weight.tasks.point_labels import confusion, label_by_position, label_points, part_scores
from livestock_weight.training.run import METRICS, Run

TRAINING_SCANS, SHOWN = 40, 3


@dataclass(frozen=True)
class _Labelled:
    scan: Scan
    found: np.ndarray
    by_position: np.ndarray


def run_study(table: Table, study: Study) -> None:
    planner, rows, first = open_planner(study), [], None
    names = scans_of(planner.frames)[0].names
    for overrides in dict.fromkeys(entry.train for entry in table.entries):
        entries = [entry for entry in table.entries if entry.train == overrides]
        jobs = [trained(planner, entries[0], seed, study.device) for seed in range(study.seeds)]
        results = [_label(job, study.device) for job in jobs]
        first = first or (jobs[0], results[0][1])
        for part in (name for name in names if name != "other"):
            own = (entry for entry in entries if entry.options.get("part") == part)
            entry = next(own, replace(entries[0], paper={}))
            rows.append(Row(entry, entry.labels | {"Part": part}, [_scores(*each, part) for each in results]))
    assert first is not None
    job, test = first
    for kind, path, title in write_table(table, study, rows, describe(table, job)):
        if kind == "history":
            _draw_history(read_json(next(iter(job.parts)) / METRICS)["history"], path, title)
        else:
            _draw_errors(evenly(test, SHOWN), path, title)


def open_planner(study: Study) -> Planner:
    if study.data and study.data["format"] != "parts" and "sides" not in study.data:
        raise NotApplicable("it needs labelled clouds, data=parts")
    return Planner(study.compose, study.runs_dir, None, [])


def trained(planner: Planner, entry: Entry, seed: int, device: str) -> Job:
    job = planner.trial(entry, seed).job
    print(f"{'Reusing' if job.finished else 'Training'} {job.folder.name}: {' '.join(job.overrides)}", file=sys.stderr)
    if not job.finished:
        job.train(planner.whole, device)
    return job


def describe(table: Table, job: Job) -> str:
    metrics = read_json(job.folder / METRICS)
    text = f"Ours: {caption(metrics)}; {metrics['step']:,} steps on {metrics['hardware']}."
    return text + disclaimer(metrics["budget"], f"{table.published_on} and budget=paper")


def write_table(table: Table, study: Study, rows: list[Row], text: str) -> list[tuple[str, Path, str]]:
    """Writes the table, and gives the kind, path and title of each figure that is still to draw."""
    publish(tabulate(table, rows, text), table, study.folder)
    return [(each.kind, study.folder / f"{table.stem_of(each)}.png", f"{each.title}. {text}") for each in table.figures]


def _label(job: Job, device: str) -> tuple[list[_Labelled], list[_Labelled]]:
    """Some training scans and all test scans, of every fold."""
    train: list[_Labelled] = []
    test: list[_Labelled] = []
    for folder, dataset in job.parts.items():
        run = Run.open(folder)
        network, profile = load_network(run, device=device), run.card.profile
        some = evenly(dataset.splits["train"], TRAINING_SCANS)
        for labelled, frames in ((train, some), (test, dataset.splits[choose_split(dataset)])):
            for scan in scans_of(frames):
                found = label_points(network, scan.points, profile["points"])
                labelled.append(_Labelled(scan, found, label_by_position(scan.points, profile)))
    return train, test


def _within(part: str, names: Sequence[str]) -> np.ndarray:
    """For each label, whether it belongs to the part."""
    return np.array([name == part or (part, name) == ("torso", "centre") for name in names], np.uint8)


def _scores(train: list[_Labelled], test: list[_Labelled], part: str) -> dict[str, float | None]:
    within = _within(part, test[0].scan.names)

    def score(labelled: list[_Labelled], method: str) -> dict[str, float]:
        pairs = ((within[each.scan.parts], within[getattr(each, method)]) for each in labelled)
        return part_scores(confusion(pairs, 2), ("rest", "part"))

    ours, baseline = score(test, "found"), score(test, "by_position")
    return {
        "train_accuracy": score(train, "found")["accuracy"],
        "accuracy": ours["accuracy"],
        "iou": ours.get("iou_part"),
        "baseline_accuracy": baseline["accuracy"],
        "baseline_iou": baseline.get("iou_part"),
    }


def _draw_history(history: list[dict[str, Any]], path: Path, title: str) -> None:
    with panels(path, title, 1, 1, (6.4, 4.2)) as ((axes,),):
        for key, label in (("train_accuracy", "training scans"), ("accuracy", "validation scans")):
            axes.plot([each["step"] for each in history], [each[key] for each in history], ".-", label=label)
        axes.set(xlabel="step", ylabel="points given the right part (%)")
        axes.legend()


def _draw_errors(shown: list[_Labelled], path: Path, title: str) -> None:
    names = shown[0].scan.names
    parts = [name for name in names if name != "other"][:6]
    with panels(path, title, len(parts), len(shown), (4.0, 2.7)) as grid:
        for part, row in zip(parts, grid, strict=True):
            for each, axes in zip(shown, row, strict=True):
                true, found = (_within(part, names)[labels] > 0 for labels in (each.scan.parts, each.found))
                view = from_the_side(each.scan)
                for chosen, colour in (
                    (~true & ~found, "tab:green"),
                    (true & found, "tab:red"),
                    (true != found, "gold"),
                ):
                    axes.plot(*view[chosen].T, ".", color=colour, markersize=1.5)
                axes.set(title=f"{each.scan.path.stem}: {part}", aspect="equal")
