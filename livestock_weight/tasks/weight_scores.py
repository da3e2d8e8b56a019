"""Errors of predicted weights, and the two baselines that stand beside them."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from livestock_weight.data.records import Label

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
    area_law = baselines["factor"] * np.maximum(areas, 1) ** baselines["exponent"]
    return {"area_law": area_law, "mean": np.full(len(areas), baselines["mean"])}


def errors(true: np.ndarray, predicted: np.ndarray) -> Errors:
    """MAE and RMSE in kg, MAPE in per cent, and R2, which is None where all true weights are equal."""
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
            groups[label.animal_id, label.date or label.weight_kg].append(position)
    return list(groups.values())


def score_weights(labels: Sequence[Label], predictions: dict[str, np.ndarray]) -> dict[str, dict[str, Errors] | None]:
    """Each method's errors per frame, and per animal-day (the mean of its frames) where animals have ids."""
    true, groups = np.array([label.weight_kg for label in labels]), animal_days(labels)

    def daily(values: np.ndarray) -> np.ndarray:
        return np.array([values[group].mean() for group in groups])

    return {
        "per_frame": {name: errors(true, values) for name, values in predictions.items()},
        "per_animal_day": {name: errors(daily(true), daily(values)) for name, values in predictions.items()}
        if groups
        else None,
    }
