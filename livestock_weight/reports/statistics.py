"""The CIEN-LWEN paper's tests of whether errors differ between groups."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import stats

SIGNIFICANCE = 0.05
SMALLEST_GROUP = 3  # Shapiro-Wilk's


@dataclass(frozen=True)
class Comparison:
    """All are p-values."""

    shapiro: np.ndarray  # (G,) that each group is normal
    levene: float  # that their variances are equal; about the means, as in SPSS, which the paper used
    anova: float  # that their means are equal
    lsd: np.ndarray  # (G, G) Fisher's least significant difference: t tests on the pooled variance, not corrected


def compare_groups(groups: Sequence[np.ndarray]) -> Comparison:
    sizes, means = np.array([len(group) for group in groups]), np.array([group.mean() for group in groups])
    freedom = sizes.sum() - len(groups)
    pooled = sum(group.var() * len(group) for group in groups) / freedom
    t = (means[:, None] - means) / np.sqrt(pooled * (1 / sizes[:, None] + 1 / sizes))
    return Comparison(
        np.array([stats.shapiro(group).pvalue for group in groups]),
        stats.levene(*groups, center="mean").pvalue,
        stats.f_oneway(*groups).pvalue,
        2 * stats.t.sf(np.abs(t), freedom),
    )
