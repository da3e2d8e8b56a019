"""The Korean cattle paper's Tables 3 to 8: ten-fold cross-validation by animal, and by scan as the paper does it.

A line with the option `fold`, from 1, is of that fold; any other is the mean of the folds' scores.
"""

import functools
from typing import Any

import numpy as np

from livestock_weight.data.measurement_sheets import Choice, Herd
from livestock_weight.experiments.herd_sheets import scanned_from_the_side
from livestock_weight.experiments.herd_trials import HerdTrial, agreements, labelled, model_of, prefixed
from livestock_weight.experiments.layout import Row
from livestock_weight.experiments.studies import Study
from livestock_weight.experiments.tables import Entry, Table
from livestock_weight.tasks.tabular import learn_build
from livestock_weight.tasks.weight_scores import errors

FEATURES = ("body_length", "chest_girth", "chest_width")
HERDS = {"smoke": {"animals": 12, "scans": 24}, "other": {"animals": 270, "scans": 1190}}
SPLITS = {"": "by animal", "scan_": "by scan, as in the paper"}  # by the start of their columns' keys

Folded = list[tuple[np.ndarray, np.ndarray]]  # for each seed, every row's fold and prediction


def run_study(table: Table, study: Study) -> None:
    size = HERDS.get(study.budget, HERDS["other"]) | {"seed": 0}
    trial = HerdTrial.open(table, study, lambda: scanned_from_the_side(size), Choice(features=FEATURES))
    herd, models = trial.read(), {model_of(entry): entry for entry in table.entries}
    results = {
        name: [trial.cross_validate(herd, entry, by_animal) for by_animal in (True, False)]
        for name, entry in trial.progress(models.items())
    }
    rows = [row for entry in table.entries if (row := _row(herd, entry, *results[model_of(entry)])).values]
    trial.write(herd, rows, "" if study.data else "The simulator's true parts stand in for PointNet's.")
    predictions = {name: results[name][0][0][1] for name, entry in models.items() if entry.method == "model"}
    kinds = {
        "weights": (1, 1, functools.partial(_draw_weights, herd)),
        "sizes": (-(-len(herd.measurements) // 3), 3, functools.partial(_draw_sizes, herd)),
        "mae": (1, 1, functools.partial(_draw_bars, rows, "mae", "MAE (kg)")),
        "mape": (1, 1, functools.partial(_draw_bars, rows, "mape", "MAPE (%)")),
    }
    trial.draw(herd, {**kinds, "agreement": agreements(herd, predictions)})


def _row(herd: Herd, entry: Entry, by_animal: Folded, by_scan: Folded) -> Row:
    count = by_animal[0][0].max() + 1
    folds = [fold for fold in range(count) if entry.options.get("fold") in (None, fold + 1)]

    def score(fold_of: np.ndarray, predicted: np.ndarray) -> dict[str, float]:
        each: Any = [errors(herd.weights[fold_of == fold], predicted[fold_of == fold]) for fold in folds]
        return {key: float(np.mean([own[key] for own in each])) for key in ("mae", "mape", "rmse")}

    pairs = zip(by_animal, by_scan, strict=True) if folds else ()
    return Row(entry, labelled(entry), [score(*ours) | prefixed("scan", score(*theirs)) for ours, theirs in pairs])


def _draw_weights(herd: Herd, grid: Any) -> None:
    grid[0].hist(herd.weights[np.unique(herd.animals, return_index=True)[1]], 15, edgecolor="white")
    grid[0].set(xlabel="weight (kg)", ylabel="animals")


def _draw_sizes(herd: Herd, grid: Any) -> None:
    for axes, each, values in zip(
        grid, herd.measurements, learn_build(herd).without_slips(herd.values).T, strict=False
    ):
        known = np.isfinite(values)
        axes.scatter(values, herd.weights, 6, alpha=0.5)
        correlation = np.corrcoef(values[known], herd.weights[known])[0, 1]
        axes.set(title=f"r = {correlation:.2f}", xlabel=each.name, ylabel="weight (kg)")


def _draw_bars(rows: list[Row], key: str, label: str, grid: Any) -> None:
    (axes,), places = grid, np.arange(len(rows))
    bars = {
        f"ours, {name}": [np.array([each[start + key] for each in row.values]).mean() for row in rows]
        for start, name in SPLITS.items()
    }
    bars["the paper's, on its own herd"] = [row.entry.paper.get(f"scan_{key}", np.nan) for row in rows]
    for shift, (name, heights) in zip((-0.27, 0, 0.27), bars.items(), strict=True):
        axes.bar_label(axes.bar(places + shift, heights, 0.27, label=name), fmt="%.1f", fontsize=8)
    axes.set_xticks(places, [model_of(row.entry) for row in rows])
    axes.set_ylabel(label)
    axes.margins(y=0.2)
    axes.legend(ncols=3, loc="upper left")
