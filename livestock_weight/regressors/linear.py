"""LASSO and Ridge, from the UAV paper (Wang et al. 2024), and the Korean cattle paper's polynomial regression.

Neither paper gives settings. The penalty is the one with the least squared error over folds of the training animals,
and the polynomial has degree 2.
"""

import itertools
import warnings
from collections.abc import Callable

import numpy as np

from livestock_weight.extras import require_cattle
from livestock_weight.regressors.examples import Examples, check_range
from livestock_weight.regressors.forms import Polynomial
from livestock_weight.regressors.terms import MAX_TERMS, Terms

PENALTIES = 40  # that are tried
Path = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]  # centred columns, target, (P,) penalties to (T, P)


def fit_lasso(examples: Examples, terms: str, penalty: float | None = None) -> Polynomial:
    """Minimises half the mean squared error + penalty x the sum of absolute slopes, on standardised terms."""
    return _fit_penalised(examples, terms, penalty, examples.weights.std() * np.logspace(0, -3, PENALTIES), _lasso_path)


def fit_ridge(examples: Examples, terms: str, penalty: float | None = None) -> Polynomial:
    """Minimises the mean squared error + penalty x the sum of squared slopes, on standardised terms."""
    return _fit_penalised(examples, terms, penalty, np.logspace(3, -4, PENALTIES), _ridge_path)


def fit_polynomial(examples: Examples, degree: int) -> Polynomial:
    check_range(1, 6, degree=degree)
    columns = range(len(examples.kinds))
    products = (each for n in range(degree) for each in itertools.combinations_with_replacement(columns, n + 1))
    # About the mean, the same polynomials are far better conditioned.
    every = Terms.of(examples, list(itertools.islice(products, MAX_TERMS + 1)), examples.values.mean(0))
    slopes = np.linalg.lstsq(every.columns, examples.weights - examples.weights.mean())[0]
    return every.form(slopes, examples.weights)


def _fit_penalised(examples: Examples, terms: str, penalty: float | None, tried: np.ndarray, path: Path) -> Polynomial:
    check_range(1e-9, 1e9, penalty=penalty)
    every, weights = Terms.named(examples, terms), examples.weights
    if penalty is None:
        squares = np.zeros(len(tried))
        for fitted, held in examples.tuning_splits():
            columns, target = every.columns - every.columns[fitted].mean(0), weights - weights[fitted].mean()
            misses = columns[held] @ path(columns[fitted], target[fitted], tried) - target[held, None]
            squares += np.square(misses).sum(0)
        penalty = tried[squares.argmin()]
    return every.form(path(every.columns, weights - weights.mean(), np.array([penalty]))[:, 0], weights)


def _ridge_path(columns: np.ndarray, target: np.ndarray, penalties: np.ndarray) -> np.ndarray:
    squares, directions = np.linalg.eigh(columns.T @ columns)
    return directions @ ((directions.T @ (columns.T @ target))[:, None] / (squares[:, None] + len(target) * penalties))


def _lasso_path(columns: np.ndarray, target: np.ndarray, penalties: np.ndarray) -> np.ndarray:
    """By least angles, whose path is exact. Coordinate descent crawls where terms are as alike as these."""
    require_cattle()
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import lars_path

    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # it drops a term that others add up to
        knots, _, slopes = lars_path(columns, target, Gram="auto", method="lasso", alpha_min=penalties.min())
    return np.array([np.interp(penalties, knots[::-1], own[::-1]) for own in slopes])
