"""A finished trial's value in each column. Predictions are kept with the run; speed is timed afresh."""

import functools
import itertools
from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from livestock_weight.benchmark.aisle import frame_after_frame
from livestock_weight.benchmark.timing import Stopwatch
from livestock_weight.data.images import read_frame
from livestock_weight.data.leaks import fingerprint, unseen_images
from livestock_weight.data.records import Dataset, Frame
from livestock_weight.data.sampling import evenly
from livestock_weight.errors import UserError
from livestock_weight.experiments.datasets import split_data
from livestock_weight.experiments.planning import Job, Trial, digest
from livestock_weight.experiments.tables import Entry
from livestock_weight.files import read_json, write_json
from livestock_weight.inference.evaluation import Outlines, Weighings, match_outlines, weigh_frames
from livestock_weight.inference.runtimes import load_outliner, load_scale
from livestock_weight.inference.weigher import Weigher
from livestock_weight.reports.gate_scores import score_gates
from livestock_weight.reports.scores import choose_split, score_run
from livestock_weight.tasks.decoding import MIN_SCORE
from livestock_weight.tasks.weight_scores import score_weights
from livestock_weight.training.devices import choose_device
from livestock_weight.training.run import METRICS, Run

TIMED_FRAMES, TIMED_SECONDS = 3, 0.3
SPLIT_FRAMES = 60


@dataclass(frozen=True)
class Outcome:
    entry: Entry
    run: Run  # of several folds, the first
    frames: list[Frame]  # those that it was scored on
    metrics: dict[str, Any]  # its metrics.json
    values: dict[str, float | str | None]  # by column
    weighings: Weighings | None = None  # of all folds
    per_animal_day: bool = False
    left_out: int = 0  # frames that the contour model had been trained on
    weigher: Callable[[], Weigher] | None = None  # of a line with a gate


@dataclass
class Measurer:
    device: str
    whole: Dataset
    _outlines: dict[str, Outlines] = field(default_factory=dict)
    _speeds: dict[str, float] = field(default_factory=dict)

    def __call__(self, entry: Entry, trial: Trial, columns: Collection[str]) -> Outcome:
        job = trial.job
        runs, metrics = [Run.open(folder) for folder in job.parts], read_json(job.folder / METRICS)
        scored = [_scored(trial.other_pen or dataset) for dataset in job.parts.values()]
        others = {split for key in columns if (split := key.split(".")[0]) in ("train", "val")}
        found = metrics | {split: self._score_split(job, split) for split in others}
        if entry.gate:
            return self._gated(entry, trial, columns, found)
        values: dict[str, float | str | None] = {key: _look_up(found, key) for key in columns}
        if entry.method == "model":
            train = job.recipe["train"]
            values |= {"parameters": runs[0].card.profile["parameters"] / 1e6, "steps": metrics["step"]}
            values["start"] = (train["pretrained_from"] or "ImageNet") if train["pretrained"] else "random"
            if {"fps", "seconds"}.intersection(columns):
                values |= {"fps": (fps := self._speed(runs[0], scored[0])), "seconds": 1 / fps}
            if "backbone_parameters" in columns:
                values["backbone_parameters"] = _with_classifier(runs[0])
        if runs[0].card.role != "weight":
            return Outcome(entry, runs[0], scored[0], metrics, values)
        contours = (
            [Run.open(each) for each in trial.contour.parts] if isinstance(trial.contour, Job) else [trial.contour]
        )
        pairs = list(zip(scored, itertools.cycle(contours)))
        kept = [unseen_images(contour.card.seen, frames) if contour else frames for frames, contour in pairs]
        weighings = Weighings.pooled(
            [self._weigh(*part, entry.view) for part in zip(runs, kept, itertools.cycle(contours))]
        )
        scores = score_weights(weighings.labels, {"it": weighings.predictions[entry.method]})
        by_frame, by_day = (each and each["it"] for each in (scores["per_frame"], scores["per_animal_day"]))
        errors: Any = by_day or by_frame
        values |= errors | {"mse": errors["rmse"] ** 2, "missed": weighings.missed}
        values["frame_mae"] = by_frame["mae"] if by_frame else None
        left_out = sum(map(len, scored)) - sum(map(len, kept))
        return Outcome(entry, runs[0], kept[0], metrics, values, weighings, bool(by_day), left_out)

    def _score_split(self, job: Job, split: str) -> dict[str, Any]:
        """Of the first fold, on frames from all over the split."""
        folder, dataset = next(iter(job.parts.items()))
        path = folder / "weighings" / f"{split}.json"
        if not path.exists():
            count = SPLIT_FRAMES if job.recipe["budget"] != "smoke" else 2
            some = replace(dataset, splits={split: evenly(dataset.splits[split], count)})
            with TemporaryDirectory() as scratch:
                scores = score_run(Run.open(folder), some, job.recipe["data"], split, Path(scratch), device=self.device)
            write_json(path, scores.metrics)
        return read_json(path)

    def _gated(self, entry: Entry, trial: Trial, columns: Collection[str], metrics: dict[str, Any]) -> Outcome:
        assert trial.contour
        run, keypoints = Run.open(trial.job.folder), trial.keypoints and trial.keypoints.folder
        reject = entry.gate != "none"
        options: Any = {"keypoints": keypoints, "reject": reject, "runtime": "torch", "device": self.device}
        load = functools.partial(Weigher.load, trial.contour.folder, run.folder, **options)
        weigher = load()
        # With the animals that are not whole, which the weight model's own split leaves out.
        frames = everyone = _scored(split_data(self.whole, trial.job.recipe["data"], weighed=False))
        for each in weigher.runs:
            frames = unseen_images(each.card.seen, frames)
        source = digest(
            fingerprint(Dataset({"all": frames}), ["all"]), [_identity(each.folder) for each in weigher.runs]
        )
        if not (path := run.folder / "weighings" / f"gates-{source}.json").exists():
            write_json(path, score_gates(weigher, frames))
        metrics = metrics | {"gate": read_json(path)[entry.gate]}
        values = {key: _look_up(metrics, key) for key in columns}
        if "seconds" in columns:
            photos = [read_frame(frame) for frame in evenly(frames, TIMED_FRAMES)]
            values["seconds"] = self._seconds(frame_after_frame(weigher, photos), len(photos))
        return Outcome(entry, run, frames, metrics, values, left_out=len(everyone) - len(frames), weigher=load)

    def _seconds(self, call: Callable[[], object], cycle: int) -> float:
        watch = Stopwatch(TIMED_SECONDS, choose_device(self.device))
        return watch.race(cycle, call=call)["call"]["median_ms"] / 1000

    def _weigh(self, run: Run, frames: list[Frame], contour: Run | None, view: str) -> Weighings:
        if not frames:
            raise UserError("The contour run was trained on every frame that is to be scored.", "Give another.")
        source = digest(fingerprint(Dataset({"all": frames}), ["all"]), contour and _identity(contour.folder))
        path = run.folder / "weighings" / f"{view}-{source}.json"
        if not path.exists():
            if contour and source not in self._outlines:
                self._outlines[source] = match_outlines(load_outliner(contour, device=self.device), frames)
            made = weigh_frames(load_scale(run, device=self.device, view=view), frames, self._outlines.get(source))
            predictions = {method: values.tolist() for method, values in made.predictions.items()}
            write_json(path, {"predictions": predictions, "missed": made.missed}, indent=None)
        stored, pairs = read_json(path), [(frame.file_name, label) for frame in frames for label in frame.labels]
        arrays = {method: np.array(values) for method, values in stored["predictions"].items()}
        return Weighings([name for name, _ in pairs], [label for _, label in pairs], arrays, stored["missed"])

    def _speed(self, run: Run, frames: list[Frame]) -> float:
        """Calls a second on torch: a decoded frame to ordered outlines, or one outline to its weight."""
        outlines = run.card.task != "regression"
        key = (
            str(run.folder)
            if outlines
            else digest(run.card.model, run.card.profile["input_shape"], run.card.profile["input"])
        )
        if key not in self._speeds:
            some = [(frame, read_frame(frame)) for frame in evenly(frames, TIMED_FRAMES)]
            if outlines:
                outliner = load_outliner(run, "torch", self.device)
                calls: list[Any] = [functools.partial(outliner, [photo], MIN_SCORE) for _, photo in some]
            else:
                scale = load_scale(run, "torch", self.device)
                calls = [
                    functools.partial(scale, [frame.labels[0].outline], np.array([photo.shape[1::-1]]), [photo])
                    for frame, photo in some
                ]
            turns = itertools.cycle(calls)
            self._speeds[key] = 1 / self._seconds(lambda: next(turns)(), len(calls))
        return self._speeds[key]


def _with_classifier(run: Run) -> float | None:
    """Millions of parameters in the backbone and an ImageNet classifier, which is how papers count a backbone."""
    backbone: Any = getattr(run.load_model(), "backbone", None)
    if backbone is None:
        return None
    return (sum(each.numel() for each in backbone.parameters()) + 1000 * (backbone.channels[-1] + 1)) / 1e6


def _look_up(metrics: Any, key: str) -> Any:
    """Of a key such as per_frame.model.mae."""
    for part in key.split("."):
        metrics = metrics.get(part) if isinstance(metrics, dict) else None
    return metrics if isinstance(metrics, int | float | str) else None


def _scored(dataset: Dataset) -> list[Frame]:
    return dataset.splits[choose_split(dataset)]


def _identity(folder: Path) -> list[Any]:
    """Changes if the run is trained again."""
    return [str(folder.resolve()), *sorted(path.stat().st_mtime_ns for path in folder.glob("model.*"))]
