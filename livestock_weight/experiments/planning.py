"""A table's lines to the trainings that they need. A run's folder is named after its recipe and its data."""

import hashlib
import importlib.metadata
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from livestock_weight.data.groups import TooFewGroups
from livestock_weight.data.leaks import fingerprint
from livestock_weight.data.records import Dataset
from livestock_weight.data.splits import strictest_grouping, unsplit
from livestock_weight.errors import UserError
from livestock_weight.experiments.datasets import locate, read_data
from livestock_weight.experiments.tables import Entry
from livestock_weight.experiments.training import Recipe, folds_of, lacking, split_for, train_and_score
from livestock_weight.files import exclusive, remove
from livestock_weight.simulate import LAYOUTS
from livestock_weight.training.run import METRICS, RESUME, Run


class NotApplicable(UserError):
    """The data lacks what a line or a figure needs. That is no failure."""


@dataclass(frozen=True, eq=False)
class Job:
    overrides: tuple[str, ...]  # those that tell it from the table's others
    recipe: Recipe
    folder: Path
    parts: dict[Path, Dataset]  # each fold's run folder and split, or else the one
    usual_minutes: float
    before: "Job | None"  # whose backbone it starts from

    @property
    def lineage(self) -> list["Job"]:
        return [*(self.before.lineage if self.before else ()), self]

    @property
    def finished(self) -> bool:
        return (self.folder / METRICS).exists()

    def train(self, whole: Dataset, device: str) -> None:
        with exclusive(self.folder):
            train_and_score(self.recipe, whole, self.folder, device, resume=True, export=False)
            remove(self.folder, [RESUME, f"fold-*/{RESUME}"])  # three times the weights' size


@dataclass(frozen=True)
class Trial:
    """One line with one seed."""

    job: Job
    contour: Job | Run | None
    other_pen: Dataset | None
    keypoints: Job | None

    @property
    def jobs(self) -> list[Job]:
        return [
            job for each in (self.contour, self.keypoints, self.job) if isinstance(each, Job) for job in each.lineage
        ]


@dataclass
class Planner:
    compose: Callable[[Sequence[str]], Recipe]  # a line's overrides to its recipe, under those of the command line
    runs_dir: Path
    contour: Run | None  # stands in for every contour model whose outlines are weighed
    other_pens: list[str]
    _jobs: dict[tuple[tuple[str, ...], Job | None], Job] = field(default_factory=dict)
    _made: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.data = locate(self.compose([])["data"])
        self.whole = read_data(self.data)
        self.frames = [frame for frames in self.whole.splits.values() for frame in frames]

    def trial(self, entry: Entry, seed: int, split_seed: int | None = None) -> Trial:
        common = (*self._split(entry.split), f"seed={seed}", *[f"data.split_seed={split_seed}"] * bool(split_seed))
        job = self._job((*entry.train, *common), self._chain(entry.after, common))
        if job.recipe["task"]["kind"] != "regression" and (
            entry.contour or entry.other_pen or entry.view != "original"
        ):
            raise UserError("contour, other_pen and view are for weight models.", "Remove them from this row.")
        if entry.contour and not self.whole.has_photos:
            raise NotApplicable("the data has no photos to outline")
        contour: Job | Run | None = self.contour if entry.contour else None
        if entry.contour and not contour:
            try:
                contour = self._job((*entry.contour, *common))
            except TooFewGroups:  # animals share frames, as in LISAP; scoring leaves out those that it then trains on
                contour = self._job((*entry.contour, "data.split_by=auto", "data.folds=null", f"seed={seed}"))
        if entry.gate and len(job.parts) > 1:
            raise NotApplicable("a gate is not scored over folds")
        other_pen = self._other_pen(entry) if entry.other_pen else None
        return Trial(job, contour, other_pen, self._chain(entry.keypoints, common))

    def _chain(self, links: Sequence[Sequence[str]], common: Sequence[str]) -> Job | None:
        job = None
        for overrides in links:
            job = self._job((*overrides, *common), job)
        return job

    def _split(self, split: str | None) -> list[str]:
        if split == "paper":  # it deals out frames, so that every animal-day is on both sides
            return [
                f"data.split_by={'paper' if self.whole.split_by == 'paper' and not self.data['folds'] else 'image'}"
            ]
        if split == "unseen":
            by = "day" if self.data["split_by"] == "day" else strictest_grouping(self.frames)
            if by == "image":
                raise NotApplicable("the labels have neither ids nor dates to split by")
            return [f"data.split_by={by}"]
        return []

    def _job(self, overrides: tuple[str, ...], before: Job | None = None) -> Job:
        if (overrides, before) not in self._jobs:
            recipe = self.compose(overrides)
            recipe["data"], minutes = locate(recipe["data"]), recipe.pop("usual_minutes")
            self._check_data(recipe)
            if before and len(before.parts) > 1:
                raise NotApplicable("a backbone is not passed on between folds")
            recipe["init_from"] = before.folder.name if before else recipe["init_from"]
            splits = [self._splits(part) for part in folds_of(recipe, Path()).values()]
            name = digest(recipe, [mark for _, mark in splits], importlib.metadata.version("livestock-weight"))
            folder = self.runs_dir / f"{recipe['model']['name']}-{name}"
            parts = dict(zip(folds_of(recipe, folder), (dataset for dataset, _ in splits), strict=True))
            recipe["init_from"] = str(before.folder.resolve()) if before else recipe["init_from"]
            self._jobs[overrides, before] = Job(overrides, recipe, folder, parts, minutes, before)
        return self._jobs[overrides, before]

    def _check_data(self, recipe: Recipe) -> None:
        task = recipe["task"]
        if any(recipe["data"].get(key) != self.data.get(key) for key in ("format", "root", "weigh_sheet", *LAYOUTS)):
            raise UserError("A row names other data.", "Give data= and data.root= on the command line.")
        if lack := lacking(self.whole, task):
            raise NotApplicable(f"the data has no {lack}")

    def _splits(self, recipe: Recipe) -> tuple[Dataset, str]:
        key = digest(recipe["data"], recipe["task"]["kind"])
        if key not in self._made:
            dataset = split_for(recipe, self.whole)
            self._made[key] = dataset, fingerprint(dataset, dataset.splits)
        return self._made[key]

    def _other_pen(self, entry: Entry) -> Dataset:
        assert entry.other_pen
        if entry.other_pen <= len(self.other_pens):
            data = locate(self.data | {"root": self.other_pens[entry.other_pen - 1], "weigh_sheet": None})
        elif self.whole.simulated and not self.other_pens:
            days = len({label.date for frame in self.frames for label in frame.labels if label.date})
            pen = {"days": max(days, 2), "frames_per_day": 3, "width": self.frames[0].width} | entry.simulated_pen
            data = self.data | {"format": "simulated", "root": None, "weigh_sheet": None, "pen": pen}
        else:
            raise NotApplicable("it needs other_pens=[ROOT,ROOT], in the data's own format")
        if (key := digest(data)) not in self._made:
            self._made[key] = unsplit(read_data(data), weighed=True, pool=True)
        return self._made[key]


def digest(*values: Any) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:10]
