"""Scores of a model of measurements, in the same files as those of other weight models."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from livestock_weight.data.measurement_sheets import Herd
from livestock_weight.data.plausibility import FAR_FACTOR
from livestock_weight.errors import printable
from livestock_weight.files import remove, write_csv
from livestock_weight.inference.tabular import MeasurementWeigher
from livestock_weight.regressors.forms import PowerLaw
from livestock_weight.reports.pictures import draw_agreement, plotting
from livestock_weight.reports.summary import data_of, repair_notes
from livestock_weight.tasks.gaps import Build
from livestock_weight.tasks.weight_scores import errors
from livestock_weight.training.run import SCORE_FILES

NAMED = 5  # of the rows that one note is about
DRAWN = 3_000  # rows in the figure


@dataclass(frozen=True)
class Predictions:
    bounds: np.ndarray  # (3, N) kg: the prediction and its interval; NaN for a row that is not scored
    mean: np.ndarray  # (N,) the mean weight of the animals that its model was trained on
    folds: np.ndarray | None  # (N,)
    validation_mae: float | None = None  # inside the folds' training animals


def describe_herd(herd: Herd, weigher: MeasurementWeigher) -> dict[str, Any]:
    slips, form = list_slips(herd, weigher.estimator.build), weigher.estimator.form
    filled = {"implausible measurements were taken as missing": len(slips)}
    filled["missing measurements were filled in from the animal's others"] = int(np.isnan(herd.values).sum())
    facts = {
        "simulated": herd.simulated,
        "measurements": list(weigher.needs),
        "repairs": dict(herd.repairs) | {repair: count for repair, count in filled.items() if count},
        "notes": herd.notes + slips[:NAMED],
    }
    if isinstance(form, PowerLaw):
        exponents = dict(zip(weigher.needs, form.slopes.tolist(), strict=True))
        facts["law"] = {"factor": float(np.exp(form.intercept)), "exponents": exponents}
    return facts | {"coverage": {"lack": weigher.intervals.lack}}


def list_slips(herd: Herd, build: Build) -> list[str]:
    """In the sheet's own units."""
    scales = [each.scale for each in herd.measurements]
    typed, expected = herd.values / scales, build.fill(build.without_slips(herd.values)) / scales
    names = [each.stem.replace("_", " ") for each in herd.measurements]
    return [
        f"{herd.labels[row, 3]}: {names[column]!r} is {typed[row, column]:.4g}, where the animal's other "
        f"measurements suggest {expected[row, column]:.4g}."
        for row, column in np.argwhere(build.mistyped(herd.values))
    ]


def list_odd_weights(herd: Herd, predicted: np.ndarray) -> list[str]:
    if np.median(np.abs(predicted - herd.weights)) > np.median(np.abs(herd.weights - np.median(herd.weights))) / 2:
        return []  # the model is the likelier to be wrong
    return [
        f"{herd.labels[row, 3]}: the weight is {herd.weights[row]:.4g} kg, where the measurements suggest "
        f"{predicted[row]:.4g}."
        for row in np.flatnonzero(np.abs(np.log(predicted / herd.weights)) > np.log(FAR_FACTOR))
    ]


def score_predictions(herd: Herd, predictions: Predictions, facts: dict[str, Any], folder: Path) -> dict[str, Any]:
    """The contents of `metrics.json`. Replaces the figure and `predictions.csv`. A row counts as a "frame"."""
    scored = np.isfinite(predictions.bounds[0])
    herd, (predicted, low, high) = herd[scored], predictions.bounds[:, scored]
    methods, true = {"model": predicted, "mean": predictions.mean[scored]}, herd.weights
    weighings = [f"{animal} {day or kg}" for animal, day, kg in zip(herd.animals, herd.labels[:, 2], true, strict=True)]
    _, day, rows = np.unique(weighings, return_inverse=True, return_counts=True)
    daily = {name: errors(np.bincount(day, true) / rows, np.bincount(day, own) / rows) for name, own in methods.items()}
    metrics: dict[str, Any] = facts | {
        "instances": len(true),
        "animals": len(np.unique(herd.animals)),
        "animal_days": len(rows),
        "per_frame": {name: errors(true, own) for name, own in methods.items()},
        "per_animal_day": daily,
        "notes": facts["notes"] + list_odd_weights(herd, predicted)[:NAMED],
    }
    if (bounded := np.isfinite(low)).any():
        metrics["coverage"] = {
            "percent": 100 * np.mean(((low <= true) & (true <= high))[bounded]),
            "half_width_percent": 100 * np.mean(((high - low) / (high + low))[bounded]),
            "rows": int(bounded.sum()),
        }
    if predictions.validation_mae is not None:
        metrics["best_merit"] = -predictions.validation_mae
    remove(folder, SCORE_FILES)
    folds = [None] * len(true) if predictions.folds is None else predictions.folds[scored].tolist()
    numbers = np.column_stack([true, predicted, low, high]).round(3).tolist()
    cells = (
        (*labels[:3], *(kg if kg > 0 else None for kg in own), fold)
        for labels, own, fold in zip(herd.labels.tolist(), numbers, folds, strict=True)
    )
    header = ("file_name", "animal_id", "date", "true", "predicted", "low", "high", "fold")
    write_csv(folder / "predictions.csv", header, cells)
    with plotting(folder / "figures" / "weights.png", _caption(metrics)) as axes:
        shown = slice(None, None, 1 + len(true) // DRAWN)
        if bounded.any():
            axes.vlines(true[shown], low[shown], high[shown], "silver", linewidth=0.8, label="90% interval")
        draw_agreement(axes, true[shown], predicted[shown], f"MAE {metrics['per_frame']['model']['mae']:.1f} kg")
    return metrics


def print_table_scores(metrics: dict[str, Any]) -> None:
    own, coverage = metrics["per_frame"]["model"], metrics["coverage"]
    lines = [
        f"{_caption(metrics)}: {metrics['instances']} rows of {metrics['animals']} animals",
        f"From {', '.join(metrics['measurements'])}",
        "MAE {mae:.2f} kg, RMSE {rmse:.2f} kg, MAPE {mape:.2f}%".format(**own)
        + ("" if own["r2"] is None else f", R2 {own['r2']:.3f}")
        + f". Guessing the mean weight has an MAE of {metrics['per_frame']['mean']['mae']:.2f} kg.",
        "90% intervals of ±{half_width_percent:.1f}% cover {percent:.1f}% of the weights.".format(**coverage)
        if "percent" in coverage
        else f"There are no intervals: {coverage['lack']}."
        if coverage["lack"]
        else "The saved model has intervals, but the folds are too small to measure their coverage.",
    ]
    if "training_error" in metrics:
        fitted = "all rows" if "folds" in metrics else "the other folds"
        mae = metrics["training_error"]["mae"]
        lines.append(f"The saved model is fitted to {fitted}. Its training error, which flatters it, is {mae:.2f} kg.")
    if (leaks := metrics.get("leaks")) and leaks["rows_seen"] + leaks["animals_seen"]:
        counts = (f"{leaks[f'{kind}_seen']} of {leaks[kind]} {kind}" for kind in ("rows", "animals") if leaks[kind])
        lines.append(f"Also in the training data of the model, so these scores lean high: {', '.join(counts)}.")
    lines += [
        *metrics["notes"],
        *repair_notes(metrics["repairs"]),
    ]
    print(printable("\n".join(lines)))


def _caption(metrics: dict[str, Any]) -> str:
    part = f"{metrics['folds']} folds by animal" if "folds" in metrics else "all rows"
    part = f"fold {metrics['fold']}, split by animal" if "fold" in metrics else part
    text = f"{metrics['model']} ({metrics['budget']} budget) on {data_of(metrics)}, {part}"
    return text + ", trained on simulated cattle" * (metrics["trained_on_simulated"] and not metrics["simulated"])
