"""A recipe and a sheet of measurements to a cross-validated run."""

import hashlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import yaml
from rich.console import Console
from rich.progress import Progress

from livestock_weight.data.measurement_names import Measurement
from livestock_weight.data.measurement_sheets import Choice, Herd, read_herd
from livestock_weight.data.tables import find_sheet
from livestock_weight.errors import UserError, unknown
from livestock_weight.files import remove, write_json, write_text
from livestock_weight.inference.tabular import MeasurementWeigher
from livestock_weight.machine import processor_name
from livestock_weight.regressors.examples import deal_folds, inner_splits, splits_of
from livestock_weight.reports.tabular_scores import Predictions, describe_herd, score_predictions
from livestock_weight.simulate import simulator_of
from livestock_weight.tasks.tabular import Estimator, predict_held_out
from livestock_weight.tasks.weight_scores import errors
from livestock_weight.training.run import CONFIG, FOLD_FILES, METRICS, RUN_FILES, Card, Run

Recipe = dict[str, Any]
FOLDS, INNER_FOLDS = 10, 5
LEAST_ANIMALS = 5


def open_herd(data: dict[str, Any], usual: Mapping[Measurement, float] | None = None) -> Herd:
    """The sheet that the `data.*` keys name, or else a simulated herd's."""
    if (kind := data["format"] if simulator_of(data) == "pen" else simulator_of(data)) not in ("table", "simulated"):
        raise UserError(f"A model of measurements cannot use data={kind}.", "Give data=table data.root=SHEET.")
    for key in ("weigh_sheet", "max_train_kg"):
        if data[key] is not None:
            raise UserError(f"data.{key} is not for a sheet of measurements.", "Leave the key out.")
    if data["split_by"] not in (None, "auto", "animal"):
        raise UserError(
            f"data.split_by={data['split_by']} is not for a sheet of measurements.", "It is split by animal."
        )
    return read_herd(_sheet(data), Choice.of(data), usual)


def train_table(recipe: Recipe, folder: Path) -> dict[str, Any]:
    """The contents of `metrics.json`. A run already in the folder is replaced, once this one is fitted."""
    data = {key: value for key, value in recipe["data"].items() if key != "herd" or not recipe["data"]["root"]}
    herd = open_herd(data)
    fold_of = herd_folds(herd, data)
    with _progress(recipe["model"]["name"], herd, fold_of, data["fold"]) as advance:
        predictions, weigher = _cross_validate(herd, fold_of, recipe, advance)
        trained_on = herd if weigher is None else herd[fold_of != data["fold"]]
        if weigher is None:
            estimator = Estimator.fit(herd, recipe["model"], recipe["seed"])
            weigher = MeasurementWeigher.of(estimator, herd, predictions.bounds[0])
    remove(folder, [METRICS, *RUN_FILES, *FOLD_FILES])
    kept = {key: recipe[key] for key in ("model", "task", "budget", "seed")} | {"data": data}
    write_text(folder / CONFIG, yaml.safe_dump(kept, sort_keys=False, allow_unicode=True))
    model, profile = dict(recipe["model"]), weigher.save(folder)
    profile |= {"seed": recipe["seed"], "mean_kg": trained_on.weights.mean(), "sheet": _digest(herd.seen())}
    card = Card(model.pop("name"), "tabular", model, profile, data, recipe["budget"], herd.simulated, trained_on.seen())
    card.save(folder)
    metrics = _facts(card, data, herd, weigher) | _folds_facts(fold_of, data["fold"])
    metrics["training_error"] = errors(trained_on.weights, weigher.estimator(trained_on.values))
    metrics = score_predictions(herd, predictions, metrics, folder)
    write_json(folder / METRICS, metrics)
    return metrics


def evaluate_table(run: Run, data: dict[str, Any], split: str | None, folder: Path) -> dict[str, Any]:
    """The saved model on another sheet. On its own sheet, which it has seen, the cross-validation is repeated."""
    if split not in (None, "test", "all"):
        raise unknown("split", split, ("test", "all"))
    card, weigher = run.card, MeasurementWeigher.load(run.folder)
    herd = open_herd(data | {"posture": data.get("posture") or weigher.posture}, weigher.usual)
    metrics, seen = _facts(card, data, herd, weigher), herd.seen()
    if split != "all" and _digest(seen) == card.profile["sheet"]:
        fold_of = herd_folds(herd, data)
        recipe = {"model": card.model, "data": data, "seed": card.profile["seed"]}
        with _progress(card.name, herd, fold_of, data["fold"]) as advance:
            predictions, _ = _cross_validate(herd, fold_of, recipe, advance)
        return score_predictions(herd, predictions, metrics | _folds_facts(fold_of, data["fold"]), folder)
    leaks = {kind: len(own) for kind, own in seen.items()}
    leaks |= {f"{kind}_seen": len(set(own).intersection(card.seen[kind])) for kind, own in seen.items()}
    mean = np.full(len(herd.weights), card.profile["mean_kg"])
    predictions = Predictions(weigher.bounds(herd.values), mean, None)
    return score_predictions(herd, predictions, metrics | {"split": "all", "leaks": leaks}, folder)


def with_test_animals(recipe: Recipe) -> Recipe:
    """For a search of settings: one fold, by default a fifth of the animals, is set aside as the test."""
    data = recipe["data"]
    return recipe | {"data": data | {"folds": data["folds"] or INNER_FOLDS, "fold": data["fold"] or 0}}


def validation_error(recipe: Recipe) -> float:
    """MAE in kg, cross-validated among the animals that `with_test_animals` does not set aside."""
    herd = open_herd(data := with_test_animals(recipe)["data"])
    herd = herd[herd_folds(herd, data) != data["fold"]]
    return float(np.nanmean(np.abs(_validate(herd, recipe) - herd.weights)))


def herd_folds(herd: Herd, data: dict[str, Any]) -> np.ndarray:
    """Each row's fold."""
    animals = len(np.unique(herd.animals))
    if animals < LEAST_ANIMALS or not np.ptp(herd.weights):
        raise UserError(
            f"The sheet has {animals} weighed and measured animals, of {len(set(herd.weights))} different weights.",
            f"A model needs at least {LEAST_ANIMALS} animals, whose weights differ. data.animal=HEADER names the ids.",
        )
    folds = min(FOLDS, animals) if data["folds"] is None else data["folds"]
    if not 2 <= folds <= animals or animals - -(-animals // folds) < LEAST_ANIMALS - 1:
        raise UserError(f"data.folds={folds} does not suit {animals} animals.", f"Give {min(FOLDS, animals)}.")
    if data["fold"] is not None and not 0 <= data["fold"] < folds:
        raise UserError(f"data.fold={data['fold']} is not one of {folds} folds.", f"Give 0 to {folds - 1}.")
    return deal_folds(herd.animals, folds, data["split_seed"] or 0)


def _sheet(data: dict[str, Any]) -> Path:
    if data["format"] == "simulated" and not data["root"]:
        from livestock_weight.experiments.herd_sheets import scanned_from_above

        return scanned_from_above("standing", data.get("herd"))
    return find_sheet(data["root"])


def _cross_validate(
    herd: Herd, fold_of: np.ndarray, recipe: Recipe, advance: Callable[[], None]
) -> tuple[Predictions, MeasurementWeigher | None]:
    """Also the model of `data.fold`, if that names the only fold to score.

    Each fold's interval is calibrated by further folds of its own training animals. Coverage is thus measured on
    animals that had no part in the interval, and not 90% by construction.
    """
    rows, only, weigher, validations = len(herd.weights), recipe["data"]["fold"], None, []
    predictions = Predictions(np.full((3, rows), np.nan), np.full(rows, np.nan), fold_of)
    for fold, (fitted, held) in enumerate(splits_of(fold_of)):
        if only in (None, fold):
            own = herd[fitted]
            held_out = _validate(own, recipe, advance)
            weigher = MeasurementWeigher.of(Estimator.fit(own, recipe["model"], recipe["seed"]), own, held_out)
            predictions.bounds[:, held], predictions.mean[held] = weigher.bounds(herd.values[held]), own.weights.mean()
            validations.append(np.nanmean(np.abs(held_out - own.weights)))
            advance()
    return replace(predictions, validation_mae=float(np.mean(validations))), None if only is None else weigher


def _validate(herd: Herd, recipe: Recipe, advance: Callable[[], None] = lambda: None) -> np.ndarray:
    splits = inner_splits(herd.animals, INNER_FOLDS, recipe["data"]["split_seed"] or 0)
    return predict_held_out(herd, recipe["model"], splits, recipe["seed"], advance)


@contextmanager
def _progress(name: str, herd: Herd, fold_of: np.ndarray, only: int | None) -> Iterator[Callable[[], None]]:
    scored = [fitted for fold, (fitted, _) in enumerate(splits_of(fold_of)) if only in (None, fold)]
    fits = sum(1 + len(inner_splits(herd.animals[fitted], INNER_FOLDS, 0)) for fitted in scored)
    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(f"cross-validating {name}".replace("[", "\\["), total=fits)
        yield lambda: bar.advance(task)


def _digest(seen: dict[str, list[str]]) -> str:
    return hashlib.sha256("".join(seen["rows"]).encode()).hexdigest()[:16]


def _facts(card: Card, data: dict[str, Any], herd: Herd, weigher: MeasurementWeigher) -> dict[str, Any]:
    facts = {"model": card.name, "budget": card.budget, "trained_on_simulated": card.simulated}
    facts |= {"data": _sheet(data).name, "split_by": "animal", "seed": card.profile["seed"]}
    return facts | {"hardware": processor_name()} | describe_herd(herd, weigher)


def _folds_facts(fold_of: np.ndarray, only: int | None) -> dict[str, Any]:
    return {"split": "test"} | ({"folds": int(fold_of.max()) + 1} if only is None else {"fold": only})
