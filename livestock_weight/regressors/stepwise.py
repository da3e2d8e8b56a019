"""Stepwise regression by AIC or BIC, from Wang et al. 2024, "Body Weight Estimation of Cattle in Standing and Lying
Postures Using Point Clouds Derived from Unmanned Aerial Vehicle-Based LiDAR".

It starts from the full model, and adds or drops the one term that most lowers the criterion until none does. With
`terms=pairs` a product keeps both its factors, as in the paper's equations 4 and 5. Departures: with under two
animals a term, the full model would fit every row, so the search starts from no term and stops at that many; and
the paper counts 18 predictors for lying cattle where its text gives the 16 used here.
"""

import numpy as np

from livestock_weight.errors import unknown
from livestock_weight.regressors.examples import Examples
from livestock_weight.regressors.forms import Polynomial
from livestock_weight.regressors.terms import Terms

ALIASED = 1e-10  # a term with less than this share of its variance left is a sum of others
ANIMALS_A_TERM = 2


def fit_stepwise(examples: Examples, criterion: str, terms: str) -> Polynomial:
    rows, every = len(examples.weights), Terms.named(examples, terms)
    costs = {"aic": 2.0, "bic": np.log(rows)}
    if criterion not in costs:
        raise unknown("model.criterion", criterion, costs)
    centred = examples.weights - examples.weights.mean()
    factors = (every.powers[:, None] >= every.powers).all(2) & ~np.eye(len(every.powers), dtype=bool)
    most = len(np.unique(examples.animals)) // ANIMALS_A_TERM
    chosen = _select(every.columns, centred, costs[criterion], factors & (terms == "pairs"), most)
    slopes = np.zeros(len(chosen))
    slopes[chosen] = np.linalg.lstsq(every.columns[:, chosen], centred)[0]
    return every.form(slopes, examples.weights)


def _select(columns: np.ndarray, target: np.ndarray, cost: float, needs: np.ndarray, most: int) -> np.ndarray:
    """Which columns are kept. `needs[a, b]` says that a may be in the model only with b.

    In the swept matrix of cross products, the gain or loss from every single step can be read off at once.
    """
    rows, count = columns.shape
    joined = np.column_stack([columns, target])
    swept, chosen = joined.T @ joined / rows, np.zeros(count, bool)
    floor = ALIASED * swept[-1, -1] + 1e-300  # below it, changes are rounding

    def step(term: int) -> None:
        pivot, line = swept[term, term], swept[term].copy()
        swept[:] -= np.outer(line, line) / pivot
        swept[term] = swept[:, term] = line / abs(pivot)
        swept[term, term], chosen[term] = -1 / pivot, not chosen[term]

    for term in range(count if count <= most else 0):
        if swept[term, term] > ALIASED and chosen[needs[term]].all():
            step(term)
    for _ in range(10 * count):  # each step lowers the criterion, so only rounding could make it go on
        pivots, left = swept.diagonal()[:-1], max(swept[-1, -1], floor)
        addable = (pivots > ALIASED) & ~(needs & ~chosen).any(1) & (chosen.sum() < most)
        moves = np.flatnonzero(np.where(chosen, ~needs[chosen].any(0), addable))
        after = np.maximum(swept[-1, -1] - swept[-1, moves] ** 2 / pivots[moves], floor)
        changes = rows * np.log(after / left) + np.where(chosen[moves], -cost, cost)
        if not (changes < -1e-7).any():
            break
        step(moves[changes.argmin()])
    return chosen
