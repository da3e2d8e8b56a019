"""Errors of predicted weights or thicknesses, and the two baselines that stand beside them."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from livestock_weight.data.records import Label
from livestock_weight.data.targets import WEIGHT, Target

Errors = dict[str, float | None]


def fit_baselines(areas: np.ndarray, weights: np.ndarray) -> dict[str, float]:
    """The mean weight, and weight = factor x area ^ exponent by least squares on logarithms."""
    x, y = np.log(np.maximum(areas, 1)), np.log(weights)
    exponent = float(np.mean((x - x.mean()) * y) / x.var()) if x.var() > 1e-9 else 0.0
    return {
        "mean": float(weights.mean()),
        "factor": float(np.exp(y.mean() - exponent * x.mean())),
        "exponent": exponent,
    }


def predict_baselines(baselines: dict[str, float], areas: np.ndarray) -> dict[str, np.ndarray]:
    mean = {"mean": np.full(len(areas), baselines["mean"])}
    if "factor" not in baselines:  # photos have no outline to take an area from
        return mean
    return {"area_law": baselines["factor"] * np.maximum(areas, 1) ** baselines["exponent"]} | mean


def errors(true: np.ndarray, predicted: np.ndarray) -> Errors:
    """MAE and RMSE in the values' unit, MAPE in per cent, and R2, which is None where all true values are equal."""
    miss = predicted.astype(np.float64) - true
    return {
        "mae": float(np.abs(miss).mean()),
        "rmse": float(np.sqrt(np.square(miss).mean())),
        "mape": float(100 * np.abs(miss / true).mean()),
        "r2": float(1 - np.square(miss).mean() / true.var()) if np.ptp(true) else None,
    }


def animal_days(labels: Sequence[Label]) -> list[list[int]]:
    """Positions of the labels, grouped by animal and day. An undated animal's weighings differ by their weight."""
    groups = defaultdict(list)
    for position, label in enumerate(labels):
        if label.animal_id is not None:
            groups[label.animal_id, label.date or label.truth].append(position)
    return list(groups.values())


def score_weights(
    labels: Sequence[Label], predictions: dict[str, np.ndarray], target: Target = WEIGHT
) -> dict[str, dict[str, Errors] | None]:
    """Each method's errors per frame, and per animal-day (its frames' average) where animals have ids."""
    true, groups = np.array([label.truth for label in labels]), animal_days(labels)

    def daily(values: np.ndarray) -> np.ndarray:
        return np.array([target.average(values[group]) for group in groups])

    return {
        "per_frame": {name: errors(true, values) for name, values in predictions.items()},
        "per_animal_day": {name: errors(daily(true), daily(values)) for name, values in predictions.items()}
        if groups
        else None,
    }
