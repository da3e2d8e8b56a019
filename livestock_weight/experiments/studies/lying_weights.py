"""The UAV paper's Table 2: stepwise models of lying cattle, for each `thickness` of the volume's slices in cm.

As in the paper, the scans of an animal are first averaged into one record.
"""

import functools
from dataclasses import replace
from typing import Any

import numpy as np

from livestock_weight.data.measurement_rows import read_rows
from livestock_weight.data.measurement_sheets import Choice, Herd
from livestock_weight.experiments.herd_sheets import scanned_from_above
from livestock_weight.experiments.herd_trials import HerdTrial, labelled, model_of, prefixed
from livestock_weight.experiments.layout import Row
from livestock_weight.experiments.planning import NotApplicable
from livestock_weight.experiments.studies import Study
from livestock_weight.experiments.tables import Entry, Table
from livestock_weight.regressors.forms import Polynomial
from livestock_weight.tasks.tabular import Estimator, learn_build
from livestock_weight.tasks.weight_scores import errors

SHARED = ("time_gap_days", "average_height", "area", "lower_area", "raster_volume")
HERDS = {"smoke": {"animals": 12, "scans": 12}, "other": {"animals": 71, "scans": 401}}


def run_study(table: Table, study: Study) -> None:
    size = HERDS.get(study.budget, HERDS["other"]) | {"seed": 0}
    trial = HerdTrial.open(table, study, lambda: scanned_from_above("lying", size), Choice(posture="lying"))
    filled = {column.measurement.stem for column in read_rows(trial.sheet, [], None).columns if any(column.texts)}
    volumes = {cm: f"slice_{cm}cm_volume" for entry in table.entries for cm in [entry.options["thickness"]]}
    volumes |= {1: "slice_volume"} if "slice_volume" in filled else {}  # as `measure` calls it
    volumes = {cm: stem for cm, stem in volumes.items() if stem in filled}
    if not volumes:
        raise NotApplicable("the sheet has no slice-wise volumes of lying cattle")
    shared = [stem for stem in SHARED if stem in filled]
    herds = {cm: trial.read(features=[*shared, stem]) for cm, stem in volumes.items()}
    entries = [entry for entry in table.entries if entry.options["thickness"] in herds]
    rows = [_row(trial, _averaged(herds[entry.options["thickness"]]), entry) for entry in trial.progress(entries)]
    first = next(iter(herds.values()))
    trial.write(first, rows, "Each line has its own thickness's volume. The scans of an animal are averaged first.")
    trial.draw(first, {"thicknesses": (1, 3, functools.partial(_draw_thicknesses, herds, rows))})


def _averaged(herd: Herd) -> Herd:
    build = learn_build(herd)
    values = np.column_stack([herd.weights, build.fill(build.without_slips(herd.values))])
    _, first, animal, scans = np.unique(herd.animals, return_index=True, return_inverse=True, return_counts=True)
    means = np.column_stack([np.bincount(animal, column) / scans for column in values.T])
    return replace(herd[first], weights=means[:, 0], values=means[:, 1:])


def _row(trial: HerdTrial, herd: Herd, entry: Entry) -> Row:
    held_out = [errors(herd.weights, predicted) for _, predicted in trial.cross_validate(herd, entry)]
    estimator = Estimator.fit(herd, trial.recipe(entry)["model"], 0)
    training, animals = errors(herd.weights, estimator(herd.values)), len(herd.weights)
    if isinstance(estimator.form, Polynomial) and (freedom := animals - len(estimator.form.slopes) - 1) > 0:
        training["adjusted_r2"] = 1 - (1 - (training["r2"] or 0)) * (animals - 1) / freedom
    return Row(entry, labelled(entry), [prefixed("training", training) | each for each in held_out])


def _draw_thicknesses(herds: dict[int, Herd], rows: list[Row], grid: Any) -> None:
    volumes, fits, held_out = grid
    first = next(iter(herds.values()))
    boxes = {str(cm): herd.values[:, -1] for cm, herd in herds.items()}
    stems = [each.stem for each in first.measurements]
    boxes |= {"2.5D": first.values[:, stems.index("raster_volume")]} if "raster_volume" in stems else {}
    volumes.boxplot([own[np.isfinite(own)] for own in boxes.values()], flierprops={"markersize": 2})
    volumes.set_xticks(range(1, len(boxes) + 1), list(boxes), fontsize=7, rotation=90)
    volumes.set(title="a  Volume of each scan", ylabel="m³")
    for name in dict.fromkeys(model_of(row.entry) for row in rows):
        own = [row for row in rows if model_of(row.entry) == name]
        thicknesses = [row.entry.options["thickness"] for row in own]
        for axes, key in ((fits, "training_adjusted_r2"), (held_out, "rmse")):
            if all(key in row.values[0] for row in own):
                means = [np.array([each[key] for each in row.values]).mean() for row in own]
                axes.plot(thicknesses, means, "o-", markersize=3, label=name)
    correlations = [np.corrcoef(own.values[:, -1], own.weights)[0, 1] for own in map(_averaged, herds.values())]
    fits.plot(list(herds), correlations, "k.--", label="correlation of volume and weight")
    fits.set(title="b  Adjusted R2, in training")
    held_out.set(title="c  RMSE, cross-validated by animal", ylabel="kg")
    for axes in (fits, held_out):
        axes.locator_params("x", integer=True)
        axes.margins(y=0.3)
        axes.legend(fontsize=8, loc="lower left")
    for axes in grid:
        axes.set_xlabel("thickness of slices (cm)")
