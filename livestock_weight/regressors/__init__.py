"""Models from body measurements to weight. A config names one by `architecture`, and its other keys are settings."""

import importlib
import inspect
from typing import Any

from livestock_weight.errors import UserError, unknown
from livestock_weight.regressors.examples import Examples
from livestock_weight.regressors.forms import Form

# The file that holds each `fit_ARCHITECTURE(examples, **settings)`.
FILES = {"allometric": "allometric", "stepwise": "stepwise", "svm": "svm"}
FILES |= dict.fromkeys(["lasso", "ridge", "polynomial"], "linear")
FILES |= dict.fromkeys(["random_forest", "catboost", "lightgbm", "xgboost"], "trees")


def fit_regressor(examples: Examples, architecture: str, **settings: Any) -> Form:
    """Any selection or tuning sees these examples alone."""
    if architecture not in FILES:
        raise unknown("architecture", architecture, FILES)
    fit = getattr(importlib.import_module(f"{__name__}.{FILES[architecture]}"), f"fit_{architecture}")
    try:
        inspect.signature(fit).bind(examples, **settings)
    except TypeError as error:
        raise UserError(f"The settings do not suit {architecture}: {error}.", "See `train --help`.") from None
    return fit(examples, **settings)
