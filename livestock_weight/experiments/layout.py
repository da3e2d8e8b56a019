"""Measured lines to a table, with the paper's values beside ours and a caption that says what ours are."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from livestock_weight.experiments.measuring import Outcome
from livestock_weight.experiments.planning import Trial
from livestock_weight.experiments.tables import COLUMNS, Entry, Table
from livestock_weight.reports.sheets import Cell, Number, Sheet

SPLITS = {"paper": "the paper's", "user": "the data's own"}


@dataclass(eq=False)
class Line:
    entry: Entry
    trials: list[Trial] = field(default_factory=list)
    outcomes: list[Outcome] = field(default_factory=list)  # one for each seed
    failure: str = ""
    lack: str = ""  # what the data would need for this line


@dataclass(frozen=True)
class Setting:
    """What every table of one command shares."""

    data: str  # such as "simulated data 'pen'"
    budget: str
    overrides: Sequence[str]
    hardware: str  # of this process, which does the timing
    as_published: bool  # on LISAP, at the paper's budget

    def caption(self, outcomes: Sequence[Outcome]) -> str:
        """For results of these outcomes, or with none for a description of the data."""
        if not outcomes:
            return f"From {self.data}, all splits."
        changes = f" with {' '.join(self.overrides)}" * bool(self.overrides)
        text = f"Ours: {self.data}; {_listed(map(_scored_on, outcomes))}; {self.budget} budget{changes}; "
        text += f"trained on {_listed(each.metrics['hardware'] for each in outcomes)}."
        if self.budget == "smoke":
            text += " Smoke runs only show that the code works."
        return text + " This is not a reproduction, which needs LISAP and budget=paper." * (not self.as_published)


def lay_out(table: Table, lines: Sequence[Line], setting: Setting) -> Sheet:
    possible = {line.entry.block for line in lines if not line.lack}
    dropped = [line for line in lines if line.entry.block not in possible]
    lines = [line for line in lines if line.entry.block in possible]
    labels = [_labels(line) for line in lines]
    headings = list(dict.fromkeys(heading for each in labels for heading in each))
    beside = [key for key in table.columns if any(key in line.entry.paper for line in lines + dropped)]
    header, rows = list(headings), [list[Cell](each.get(heading, "") for heading in headings) for each in labels]
    for key in table.columns:
        heading, digits = COLUMNS[key]
        header += [heading, f"{heading} (paper)"][: 1 + (key in beside)]
        for row, line in zip(rows, lines, strict=True):
            published = Number(line.entry.paper[key], digits) if key in line.entry.paper else ""
            row += [_ours(line, key), published][: 1 + (key in beside)]
    if any(line.failure or line.lack for line in lines):
        header.append("Note")
        for row, line in zip(rows, lines, strict=True):
            row.append(f"failed: {line.failure}" if line.failure else line.lack and f"not run: {line.lack}")
    return Sheet(table.title, _caption(table, lines, dropped, setting), header, rows)


def _labels(line: Line) -> dict[str, str]:
    labels = dict(line.entry.labels)
    if line.entry.ours and labels:
        heading = "Method" if "Method" in labels else list(labels)[-1]
        labels[heading] += " (ours)"
    if line.entry.split is None:
        return labels
    made = next(iter(line.trials[0].job.parts.values())).split_by if line.trials else ""
    return {"Split": made and SPLITS.get(made, f"by {made}")} | labels


def _ours(line: Line, key: str) -> Cell:
    values = [outcome.values.get(key) for outcome in line.outcomes]
    if line.failure or not values or None in values:
        return ""
    if isinstance(values[0], str):
        return values[0]
    numbers, varies = np.array(values, float), len(values) > 1 and key != "parameters"
    return Number(numbers.mean(), COLUMNS[key].digits, numbers.std(ddof=1) if varies else None)


def _caption(table: Table, lines: Sequence[Line], dropped: Sequence[Line], setting: Setting) -> str:
    outcomes = [outcome for line in lines for outcome in line.outcomes]
    parts = [
        setting.caption(outcomes) if outcomes else f"No run on {setting.data} ended, at the {setting.budget} budget."
    ]
    seeds = max(len(line.outcomes) for line in lines)
    parts.append(f"Mean ± standard deviation of {seeds} seeds." if seeds > 1 else "One seed.")
    if weighed := [outcome for outcome in outcomes if outcome.weighings]:
        parts.append(f"Errors are of {'animal-day means' if weighed[0].per_animal_day else 'single frames'}.")
    if left_out := max((outcome.left_out for outcome in outcomes), default=0):
        parts.append(f"Up to {left_out} frames that the contour model was trained on are left out.")
    if "fps" in table.columns:
        parts.append(f"FPS is of one {'animal' if weighed else 'frame'} a call, on torch and {setting.hardware}.")
    if dropped:
        parts.append(f"Some lines are left out: {_listed(line.lack for line in dropped)}.")
    return " ".join(filter(None, [*parts, table.note, table.source and f"The paper's: {table.source}"]))


def _scored_on(outcome: Outcome) -> str:
    metrics = outcome.metrics
    part = f"{metrics['folds']} folds" if "folds" in metrics else metrics["split"]
    split = SPLITS.get(metrics["split_by"], "")
    split = f"{split} split" if split else f"a split by {metrics['split_by']}"
    return f"other pens, after training on {split}" if outcome.entry.other_pen else f"{part} of {split}"


def _listed(texts: Iterable[str]) -> str:
    return ", and ".join(dict.fromkeys(texts))
