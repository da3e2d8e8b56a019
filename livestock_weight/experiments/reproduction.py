"""Tables from plan to files. Each training is done once, and a failure spoils only its own lines."""

import functools
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from rich.console import Console

from livestock_weight.errors import UserError, one_line
from livestock_weight.experiments.figures import FIGURES
from livestock_weight.experiments.figures.canvas import Canvas
from livestock_weight.experiments.layout import Line, Setting, lay_out, publish
from livestock_weight.experiments.measuring import Measurer
from livestock_weight.experiments.planning import Job, NotApplicable, Planner
from livestock_weight.experiments.tables import Figure, Table
from livestock_weight.files import remove
from livestock_weight.reports.sheets import SUFFIXES
from livestock_weight.training.settings import TrainSettings

SMOKE_MINUTES, SCORING_MINUTES = 0.1, 0.5  # a run, on two cores


@dataclass
class Reproduction:
    planner: Planner
    setting: Setting
    folder: Path
    device: str
    failures: list[str] = field(default_factory=list)
    written: list[str] = field(default_factory=list)
    _failed_jobs: dict[Path, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.say = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True).print
        self.measure = Measurer(self.device, self.planner.whole)

    def plan(self, tables: Sequence[Table], seeds: int, repeats: int | None) -> list[list[Line]]:
        """Each table's lines, after printing what they need."""
        plans = [[Line(entry) for entry in table.entries] for table in tables]
        for table, line in ((table, line) for table, lines in zip(tables, plans, strict=True) for line in lines):
            splits: Sequence[int | None] = range(repeats or table.repeats) if table.repeats > 1 else [None]
            if "repeat" in line.entry.options:  # a line of one of the splits
                splits = splits[line.entry.options["repeat"] :][:1]
                line.lack = "" if splits else "it needs more repeats"
            try:
                line.trials = [self.planner.trial(line.entry, seed, split) for seed in range(seeds) for split in splits]
            except NotApplicable as lack:
                line.lack = str(lack)
            except UserError as error:
                line.failure = one_line(error)
        jobs = _jobs([line for lines in plans for line in lines])
        self._waiting = [job for job in jobs if not job.finished]
        self.say(f"Plan for {', '.join(table.name for table in tables)}, on {self.setting.data}:")
        for job in jobs:
            self.say(f"  {'reuse' if job.finished else 'train'}  {job.folder.name:<28} {' '.join(job.overrides)}")
        self.say(
            f"Runs to train: {len(self._waiting)}, and to reuse: {len(jobs) - len(self._waiting)}. {self._estimate()}"
        )
        return plans

    def make(self, table: Table, lines: list[Line]) -> None:
        for job in _jobs(lines):
            self._train(job)
        for line in lines:
            if not line.failure:
                line.failure = self._attempt(functools.partial(self._score, line, table))
            if line.failure:
                self.failures.append(f"{table.name}, {', '.join(line.entry.labels.values())}: {line.failure}")
        if lines and all(line.lack for line in lines):
            self.say(f"{table.name} is left out: {lines[0].lack}.")
            return
        if lines:
            publish(lay_out(table, lines, self.setting), table, self.folder)
            self.written.append(table.stem)
        for figure in table.figures:
            if failure := self._attempt(functools.partial(self._draw, table, figure, lines)):
                self.failures.append(f"{table.name}, {figure.name}: {failure}")

    def _train(self, job: Job) -> None:
        if job.finished or job.folder in self._failed_jobs:
            return
        if job.before and job.before.folder in self._failed_jobs:
            self._failed_jobs[job.folder] = self._failed_jobs[job.before.folder]
            return
        self.say(f"Training {' '.join(job.overrides)}. Runs left: {len(self._waiting)}. {self._estimate()}")
        started = time.monotonic()
        if failure := self._attempt(functools.partial(job.train, self.planner.whole, self.device)):
            self._failed_jobs[job.folder] = failure
        self._waiting = [each for each in self._waiting if each.folder != job.folder]
        self.say(f"Failed: {failure}" if failure else f"Done in {time.monotonic() - started:.0f} s.")

    def _score(self, line: Line, table: Table) -> None:
        for job in _jobs([line]):
            if job.folder in self._failed_jobs:
                raise UserError(self._failed_jobs[job.folder])
        line.outcomes = [self.measure(line.entry, trial, table.columns) for trial in line.trials]

    def _draw(self, table: Table, figure: Figure, lines: list[Line]) -> None:
        name = table.stem_of(figure)
        remove(self.folder, [f"{name}{suffix}" for suffix in (".png", *SUFFIXES)])
        repeats = [
            line.outcomes
            for line in lines
            if line.outcomes and figure.where.items() <= (line.entry.labels | {"block": line.entry.block}).items()
        ]
        try:
            if lines and not repeats:
                raise NotApplicable("none of its lines has a result")
            canvas = Canvas(self.folder, name, figure, repeats, self.planner.frames, self.setting.caption)
            FIGURES[figure.kind](canvas)
            self.written.append(name)
        except NotApplicable as lack:
            self.say(f"{name} is left out: {lack}.")

    def _attempt(self, work: Callable[[], None]) -> str:
        """What went wrong, if anything did."""
        try:
            work()
        except Exception as error:  # even running out of memory should cost only this part
            return one_line(error)
        return ""

    def _estimate(self) -> str:
        minutes, steps = 0.0, 0
        for job in self._waiting:
            settings = TrainSettings(**job.recipe["train"])
            for dataset in job.parts.values():
                frames = dataset.splits["train"]
                if settings.max_minutes:
                    usual = job.usual_minutes if settings.steps else settings.max_minutes
                    minutes += min(settings.max_minutes, usual) + SCORING_MINUTES
                elif job.recipe["budget"] == "smoke":
                    minutes += SMOKE_MINUTES
                else:
                    by_label = job.recipe["task"]["kind"] == "regression"
                    steps += settings.total_steps(sum(len(each.labels) if by_label else 1 for each in frames)) or 0
        texts = [f"about {minutes:,.0f} minutes on 2 cores" if minutes >= 1.5 else "about a minute"] * bool(minutes)
        texts += [f"{steps:,} steps with no time limit, whose time each run's progress bar estimates"] * bool(steps)
        return f"Estimated time: {', and '.join(texts) or 'only scoring'}."


def _jobs(lines: Sequence[Line]) -> list[Job]:
    return list({job.folder: job for line in lines for trial in line.trials for job in trial.jobs}.values())
