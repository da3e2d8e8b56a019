"""What `tune` may vary. A key's values are a list of choices, or a range such as `2..8` or `1e-4..1e-2`."""

import math
from typing import Any

from optuna import Trial
from optuna.distributions import BaseDistribution, CategoricalDistribution, FloatDistribution, IntDistribution

from livestock_weight.errors import UserError

LOG_RATIO = 8  # a range whose ends differ by this factor is searched on a log scale
SEARCHABLE = ("model.", "task.", "train.")
FIXED = ("model.name", "task.kind", "task.validation_frames", "train.validations")  # or merits would not compare

Space = dict[str, BaseDistribution]


def parse_space(given: dict[str, Any]) -> Space:
    """From dotted keys. Those that are null are left out."""
    for key in given:
        if not key.startswith(SEARCHABLE) or key in FIXED:
            raise UserError(
                f"{key} cannot be searched: trials must be judged in the same way on the same data.",
                "Search other keys of model, task or train.",
            )
    return {key: _distribution(key, values) for key, values in given.items() if values is not None}


def usual_space(recipe: dict[str, Any]) -> dict[str, Any]:
    """For a model that names none: what matters to any training, around the recipe's own values."""
    if not (rate := recipe["train"].get("learning_rate")) or recipe["task"]["kind"] == "tabular":
        return {}
    return {
        "train.learning_rate": f"{rate / 10:e}..{rate * 10:e}",
        "train.weight_decay": sorted({0.0, 1e-4, 0.01, 0.1, recipe["train"]["weight_decay"]}),
        "train.warmup": sorted({0.02, 0.1, recipe["train"]["warmup"]}),
    }


def suggest(trial: Trial, key: str, distribution: Any) -> None:
    """Draws the key's value, unless the trial has one."""
    if isinstance(distribution, CategoricalDistribution):
        trial.suggest_categorical(key, distribution.choices)
    else:
        draw: Any = trial.suggest_int if isinstance(distribution, IntDistribution) else trial.suggest_float
        draw(key, distribution.low, distribution.high, log=distribution.log)


def extremes(distribution: Any) -> list[Any]:
    """Every choice, or both ends."""
    return list(getattr(distribution, "choices", None) or (distribution.low, distribution.high))


def allows(distribution: BaseDistribution, value: Any) -> bool:
    values = extremes(distribution)
    if isinstance(distribution, CategoricalDistribution):
        return value in values
    return isinstance(value, int | float) and values[0] <= value <= values[1]


def _distribution(key: str, values: Any) -> BaseDistribution:
    if isinstance(values, list) and values and not any(isinstance(each, list | dict) for each in values):
        return CategoricalDistribution(list(dict.fromkeys(values)))
    try:
        ends = str(values).split("..")
        low, high = map(float, ends)
    except ValueError:
        low = high = math.nan
    if not -math.inf < low < high < math.inf:
        raise UserError(
            f"search.{key}={values} is neither a range nor a list of choices.",
            "Write a range like 2..8 or 1e-4..1e-2, or choices like [32,64].",
        )
    log = low > 0 and high >= LOG_RATIO * low
    if all(end.strip().isdecimal() for end in ends):
        return IntDistribution(int(low), int(high), log)
    return FloatDistribution(low, high, log)
