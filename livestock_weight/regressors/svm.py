"""The UAV paper's support vector machine (Wang et al. 2024).

The paper says only that it was trained by ten-fold cross-validation. Here the kernel is Gaussian, measurements and
weight are standardised, and the cost and the kernel's width are chosen over folds of the training animals.
"""

import itertools

import numpy as np

from livestock_weight.errors import UserError
from livestock_weight.extras import require_cattle
from livestock_weight.regressors.examples import Examples, check_range, standardise
from livestock_weight.regressors.forms import Kernel

COSTS, GAMMAS = (0.5, 2.0, 8.0), (0.03, 0.15, 0.75)
MAX_ROWS = 5_000  # its time grows with their square


def fit_svm(examples: Examples, epsilon: float, cost: float | None = None, gamma: float | None = None) -> Kernel:
    """The kernel is exp(-gamma x the mean squared difference). Errors under `epsilon` deviations cost nothing."""
    require_cattle()
    from sklearn import config_context
    from sklearn.svm import SVR

    check_range(1e-6, 1e4, cost=cost, gamma=gamma)
    check_range(0, 10, epsilon=epsilon)
    if len(examples.weights) > MAX_ROWS:
        raise UserError(f"model=svm takes up to {MAX_ROWS:,} rows.", "Use another model for a sheet of this size.")
    _, _, spread = standardise(examples.values)
    target, level, unit = standardise(examples.weights)

    def fit(rows: np.ndarray, cost: float, gamma: float) -> Kernel:
        scale = spread * np.sqrt(len(spread) / gamma)
        with config_context(assume_finite=True, skip_parameter_validation=True):  # a third of a small fit's time
            machine = SVR(C=cost, gamma=1.0, epsilon=epsilon).fit(examples.values[rows] / scale, target[rows])
        heights, intercept = unit * machine.dual_coef_[0], np.array(level + unit * machine.intercept_[0])
        return Kernel(scale, machine.support_vectors_, heights, intercept)

    def error(settings: tuple[float, float]) -> float:
        misses = (fit(rows, *settings)(examples.values[held]) - examples.weights[held] for rows, held in splits)
        return sum(each @ each for each in misses)

    grid = list(itertools.product([cost] if cost else COSTS, [gamma] if gamma else GAMMAS))
    splits = examples.tuning_splits() if len(grid) > 1 else []
    return fit(np.arange(len(target)), *min(grid, key=error))
