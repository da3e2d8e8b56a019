"""What the cattle papers' tables of weight models share: their herd, its splits, their scores and their caption."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from rich.console import Console
from rich.progress import track

from livestock_weight.data.measurement_sheets import Choice, Herd, read_herd
from livestock_weight.data.tables import TABLE_SUFFIXES, find_sheet
from livestock_weight.experiments.layout import Row, disclaimer, publish, tabulate
from livestock_weight.experiments.planning import NotApplicable
from livestock_weight.experiments.studies import Study
from livestock_weight.experiments.tables import Entry, Table
from livestock_weight.experiments.tabular import Recipe, herd_folds
from livestock_weight.regressors.examples import splits_of
from livestock_weight.reports.pictures import draw_agreement, panels
from livestock_weight.reports.summary import name_data
from livestock_weight.tasks.tabular import predict_held_out
from livestock_weight.tasks.weight_scores import errors

Item = TypeVar("Item")


@dataclass(frozen=True)
class HerdTrial:
    table: Table
    study: Study
    sheet: Path
    choice: Choice
    _recipes: dict[tuple[str, ...], Recipe] = field(default_factory=dict)

    @classmethod
    def open(cls, table: Table, study: Study, simulated: Callable[[], Path], own: Choice) -> "HerdTrial":
        """On the user's sheet with the columns that it has, or else on the `simulated` one with the paper's `own`."""
        data = study.data
        if data is None:
            return cls(table, study, simulated(), own)
        if data["format"] != "table" and not str(data["root"]).lower().endswith(TABLE_SUFFIXES):
            raise NotApplicable("it needs a sheet of body measurements, data=table")
        choice = Choice.of(data)
        return cls(table, study, find_sheet(data["root"]), replace(choice, posture=choice.posture or own.posture))

    def read(self, **changes: Any) -> Herd:
        return read_herd(self.sheet, replace(self.choice, **changes))

    def recipe(self, entry: Entry) -> Recipe:
        if entry.train not in self._recipes:  # composing one takes longer than most fits
            self._recipes[entry.train] = self.study.compose(entry.train)
        return self._recipes[entry.train]

    def cross_validate(self, herd: Herd, entry: Entry, by_animal: bool = True) -> list[tuple[np.ndarray, np.ndarray]]:
        """For each seed, every row's fold and its prediction from the other folds."""
        recipe, found = self.recipe(entry), []
        grouped = herd if by_animal else replace(herd, animals=np.arange(len(herd.weights)))
        for seed in range(self.study.seeds):
            data = recipe["data"] | {"split_seed": (recipe["data"]["split_seed"] or 0) + seed}
            fold_of = herd_folds(grouped, data)
            if entry.method == "mean":
                predicted = np.array([herd.weights[fitted].mean() for fitted, _ in splits_of(fold_of)])[fold_of]
            else:
                predicted = predict_held_out(grouped, recipe["model"], splits_of(fold_of), seed)
            found.append((fold_of, predicted))
        return found

    def caption(self, herd: Herd) -> str:
        data = name_data(self.sheet.name, herd.simulated)
        text = f"Ours: {data}, {len(herd.weights)} rows of {len(np.unique(herd.animals))} animals; "
        text += f"from {', '.join(each.name for each in herd.measurements)}; {self.study.budget} budget."
        return text + disclaimer(self.study.budget, self.table.published_on)

    def write(self, herd: Herd, rows: Sequence[Row], note: str = "") -> None:
        seeds = f"Folds are dealt {self.study.seeds} times, for a mean ± standard deviation." * (self.study.seeds > 1)
        sheet = tabulate(self.table, rows, " ".join(filter(None, [self.caption(herd), note, seeds])))
        publish(sheet, self.table, self.study.folder)

    def draw(self, herd: Herd, kinds: dict[str, tuple[int, int, Callable[[Any], None]]]) -> None:
        """The table's figures. Each kind has its rows and columns of panels, and draws on the flat list of them."""
        for figure in (figure for figure in self.table.figures if figure.kind in kinds):
            rows, columns, draw = kinds[figure.kind]
            path = self.study.folder / f"{self.table.stem_of(figure)}.png"
            size = (max(12 / columns, 4.0), 4.0)
            with panels(path, f"{figure.title}. {self.caption(herd)}", rows, columns, size) as grid:
                draw(grid.ravel())
                for axes in (axes for axes in grid.ravel() if not axes.has_data()):
                    axes.set_axis_off()

    def progress(self, items: Iterable[Item]) -> Iterable[Item]:
        return track(list(items), self.table.name.replace("[", "\\["), console=Console(stderr=True), transient=True)


def labelled(entry: Entry) -> dict[str, str]:
    return entry.labels | ({"Model": model_of(entry)} if "Model" in entry.labels else {})


def model_of(entry: Entry) -> str:
    return entry.labels.get("Model", " ".join(entry.train)) + " (ours)" * entry.ours


def prefixed(prefix: str, scores: dict[str, Any]) -> dict[str, Any]:
    return {f"{prefix}_{key}": value for key, value in scores.items()}


def agreements(herd: Herd, predictions: dict[str, np.ndarray]) -> tuple[int, int, Callable[[Any], None]]:
    """A kind of figure: each model's predictions against the scale's weights."""
    shown = np.concatenate([herd.weights, *predictions.values()])
    limits = 0.97 * shown.min(), 1.03 * shown.max()

    def draw(grid: Any) -> None:
        for axes, (name, predicted) in zip(grid, predictions.items(), strict=False):
            draw_agreement(axes, herd.weights, predicted, f"MAE {errors(herd.weights, predicted)['mae']:.1f} kg")
            axes.set(title=name, xlim=limits, ylim=limits)

    return -(-len(predictions) // 3), 3, draw
