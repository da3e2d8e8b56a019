"""Weight from body measurements: a regressor, with the filling of gaps before it."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from livestock_weight.data.measurement_sheets import Herd
from livestock_weight.regressors import fit_regressor
from livestock_weight.regressors.allometric import DIMENSIONS
from livestock_weight.regressors.examples import Examples, Split
from livestock_weight.regressors.forms import Form
from livestock_weight.tasks.gaps import Build

LIGHTEST = 0.1  # share of the lightest training weight; a polynomial far from its data can even be negative


@dataclass(frozen=True)
class Estimator:
    build: Build
    form: Form
    least_kg: float

    @classmethod
    def fit(cls, herd: Herd, model: Mapping[str, Any], seed: int) -> "Estimator":
        """`model` holds the keys of a config's `model`. All that is learnt is learnt here, from this herd alone."""
        build = learn_build(herd)
        values = build.without_slips(herd.values)
        kinds, names = zip(*((each.kind, each.name) for each in herd.measurements), strict=True)
        examples = Examples(build.fill(values), herd.weights, herd.animals, kinds, names, seed)
        settings = {key: value for key, value in model.items() if key != "name"}
        return cls(build, fit_regressor(examples, **settings), LIGHTEST * float(herd.weights.min()))

    def __call__(self, values: np.ndarray) -> np.ndarray:
        """(N, F), with NaN for a gap, to (N,) kg."""
        return self._weigh(self.build.fill(self.build.without_slips(values)))

    def doubts(self, values: np.ndarray) -> np.ndarray:
        """(N,) the standard deviation that each row's gaps add to the logarithm of its weight."""
        values, doubts = self.build.without_slips(values), np.zeros(len(values))
        if (lacking := np.isnan(values).any(1)).any():
            draws = self.build.draw(values[lacking])
            doubts[lacking] = np.log(self._weigh(np.concatenate(draws))).reshape(len(draws), -1).std(0)
        return doubts

    def _weigh(self, values: np.ndarray) -> np.ndarray:
        return np.maximum(self.form(values), self.least_kg)


def learn_build(herd: Herd) -> Build:
    return Build.learn(herd.values, np.array([DIMENSIONS[each.kind] for each in herd.measurements]))


def predict_held_out(
    herd: Herd, model: Mapping[str, Any], splits: Iterable[Split], seed: int, on_fit: Callable[[], None] = lambda: None
) -> np.ndarray:
    """(N,) kg, each from a model that never saw the row; NaN for a row that no split holds out."""
    predicted = np.full(len(herd.weights), np.nan)
    for fitted, held in splits:
        predicted[held] = Estimator.fit(herd[fitted], model, seed)(herd.values[held])
        on_fit()
    return predicted
