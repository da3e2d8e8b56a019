"""Measured lines to a table, with the paper's values beside ours and a caption that says what ours are."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from livestock_weight.experiments.measuring import SPLIT_FRAMES, Outcome
from livestock_weight.experiments.planning import Trial
from livestock_weight.experiments.tables import Entry, Table
from livestock_weight.reports.sheets import Cell, Number, Sheet

ERRORS = {"mae", "mse", "rmse", "mape", "r2"}
SIZES = {"parameters", "backbone_parameters", "gflops"}  # the same for every seed
SPLITS = {"paper": "the paper's", "user": "the data's own"}


@dataclass(eq=False)
class Line:
    entry: Entry
    trials: list[Trial] = field(default_factory=list)
    outcomes: list[Outcome] = field(default_factory=list)  # one for each seed and random split
    failure: str = ""
    lack: str = ""  # what the data would need for this line


@dataclass(frozen=True)
class Setting:
    """What every table of one command shares."""

    data: str  # such as "simulated data 'pen'"
    budget: str
    overrides: Sequence[str]
    hardware: str  # of this process, which does the timing
    lacks: str | None  # the paper's data, by name, unless this is that data at the paper's budget

    def caption(self, outcomes: Sequence[Outcome]) -> str:
        """For results of these outcomes, or with none for a description of the data."""
        if not outcomes:
            return f"From {self.data}, all splits."
        changes = f" with {' '.join(self.overrides)}" * bool(self.overrides)
        text = f"Ours: {self.data}; {_listed(map(_scored_on, outcomes))}; {self.budget} budget{changes}; "
        text += f"trained on {_listed(each.metrics['hardware'] for each in outcomes)}."
        return text + disclaimer(self.budget, self.lacks and f"{self.lacks} and budget=paper")


def disclaimer(budget: str, needs: str | None) -> str:
    smoke = " Smoke runs only show that the code works." * (budget == "smoke")
    return smoke + f" This is not a reproduction, which needs {needs}." * bool(needs)


def publish(sheet: Sheet, table: Table, folder: Path) -> None:
    sheet.write(folder, table.stem)
    print(sheet.markdown(), flush=True)


class Row(NamedTuple):
    entry: Entry
    labels: dict[str, str]
    values: Sequence[Mapping[str, float | str | None]]  # by column, for each seed or split
    note: str = ""


def tabulate(table: Table, rows: Sequence[Row], caption: str) -> Sheet:
    """Ours beside the paper's. The table's note and source are added to the caption."""
    headings = list(dict.fromkeys(heading for row in rows for heading in row.labels))
    header, cells = list(headings), [list[Cell](row.labels.get(heading, "") for heading in headings) for row in rows]
    for key, (heading, digits) in table.columns.items():
        count = 1 + any(key in entry.paper for entry in table.entries)
        header += [heading, f"{heading} (paper)"][:count]
        for line, (entry, _, values, _) in zip(cells, rows, strict=True):
            published = Number(entry.paper[key], digits, entry.paper_deviation.get(key)) if key in entry.paper else ""
            line += [_ours([each.get(key) for each in values], digits, key not in SIZES), published][:count]
    if any(row.note for row in rows):
        header.append("Note")
        cells = [[*line, row.note] for line, row in zip(cells, rows, strict=True)]
    caption = " ".join(filter(None, [caption, table.note, table.source and f"The paper's: {table.source}"]))
    return Sheet(table.title, caption, header, cells)


def lay_out(table: Table, lines: Sequence[Line], setting: Setting) -> Sheet:
    possible = {line.entry.block for line in lines if not line.lack}
    dropped = [line for line in lines if line.entry.block not in possible]
    lines = [line for line in lines if line.entry.block in possible]
    rows = [
        Row(line.entry, _labels(line), [], f"failed: {line.failure}")
        if line.failure
        else Row(
            line.entry, _labels(line), [each.values for each in line.outcomes], line.lack and f"not run: {line.lack}"
        )
        for line in lines
    ]
    return tabulate(table, rows, _caption(table, lines, dropped, setting))


def _labels(line: Line) -> dict[str, str]:
    labels = dict(line.entry.labels)
    if line.entry.ours and labels:
        heading = "Method" if "Method" in labels else list(labels)[-1]
        labels[heading] += " (ours)"
    if line.entry.split is None:
        return labels
    made = next(iter(line.trials[0].job.parts.values())).split_by if line.trials else ""
    return {"Split": made and SPLITS.get(made, f"by {made}")} | labels


def _ours(values: Sequence[Any], digits: int, varies: bool) -> Cell:
    if not values or None in values:
        return ""
    if isinstance(values[0], str):
        return values[0]
    numbers = np.array(values, float)
    return Number(numbers.mean(), digits, numbers.std(ddof=1) if varies and len(values) > 1 else None)


def _caption(table: Table, lines: Sequence[Line], dropped: Sequence[Line], setting: Setting) -> str:
    outcomes = [outcome for line in lines for outcome in line.outcomes]
    parts = [
        setting.caption(outcomes) if outcomes else f"No run on {setting.data} ended, at the {setting.budget} budget."
    ]
    seeds = max(len(line.outcomes) for line in lines)
    kind = "random split" if table.repeats > 1 else "seed"
    parts.append(f"Mean ± standard deviation of {seeds} {kind}s." if seeds > 1 else f"One {kind}.")
    if (weighed := [outcome for outcome in outcomes if outcome.weighings]) and ERRORS.intersection(table.columns):
        parts.append(f"Errors are of {'animal-day means' if weighed[0].per_animal_day else 'single frames'}.")
    if left_out := max((outcome.left_out for outcome in outcomes), default=0):
        parts.append(f"Up to {left_out} frames that the contour model was trained on are left out.")
    if any(key.startswith(("train.", "val.")) for key in table.columns):
        parts.append(f"Train and val are scored on up to {SPLIT_FRAMES} frames each.")
    if {"fps", "seconds"}.intersection(table.columns):
        parts.append(f"Speed is of one {'animal' if weighed else 'frame'} a call, on torch and {setting.hardware}.")
    if dropped:
        parts.append(f"Some lines are left out: {_listed(line.lack for line in dropped)}.")
    return " ".join(parts)


def _scored_on(outcome: Outcome) -> str:
    metrics = outcome.metrics
    part = f"{metrics['folds']} folds" if "folds" in metrics else metrics["split"]
    split = SPLITS.get(metrics["split_by"], "")
    split = f"{split} split" if split else f"a split by {metrics['split_by']}"
    return f"other pens, after training on {split}" if outcome.entry.other_pen else f"{part} of {split}"


def _listed(texts: Iterable[str]) -> str:
    return ", and ".join(dict.fromkeys(texts))
