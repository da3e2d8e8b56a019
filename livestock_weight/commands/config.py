"""From Hydra's composed config to a checked plain dict, and from its errors to short messages."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, cast

import hydra
from hydra.core.hydra_config import HydraConfig
from hydra.errors import MissingConfigException, OverrideParseException
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import MissingMandatoryValue

from livestock_weight.errors import UserError, unknown

_PACKAGE = Path(__file__).resolve().parents[1]
FOLDER = _PACKAGE / "configs" if (_PACKAGE / "configs").is_dir() else _PACKAGE.parent / "configs"  # wheel or checkout
GROUPS = ("model", "data")
PATH_KEYS = ("output_dir", "run", "contour", "weight", "source", "peer", "data.root", "data.weigh_sheet")
LENGTH_KEYS = ("train.epochs", "train.steps", "train.max_minutes")
# Keys that may be null, and so have no default to take a type from.
NULLABLE = {
    **dict.fromkeys(["train.epochs", "train.max_minutes", "train.clip_value", "train.clip_norm"], float),
    **dict.fromkeys(["train.steps", "train.workers", "data.split_seed", "data.folds", "data.fold"], int),
    **dict.fromkeys(["task.outlines_a_view", "task.validation_frames", "task.augment.crop"], int),
    "data.max_train_kg": float,
    "train.milestones": list,
}
KINDS = {bool: "true or false", int: "a whole number", float: "a number", list: "a list such as [1,2]", str: "a word"}


def quote_path(argument: str, verb: str) -> str:
    """Paths may hold spaces, brackets, `=` and any alphabet, which Hydra's grammar takes only inside quotes."""
    key, _, value = argument.partition("=")
    if key not in PATH_KEYS or value in ("", "null") or value[0] in "'\"":
        return argument
    if verb == "benchmark" and value[0] + value[-1] == "[]":  # a list of paths
        return argument
    escaped = re.sub(r"(\\*)('|$)", lambda match: 2 * match[1] + (match[2] and "\\'"), value)
    return f"{key}='{escaped}'"


def checked(composed: DictConfig) -> dict[str, Any]:
    """Applies the budget under the user's own overrides, whose types it checks."""
    job = HydraConfig.get()
    overrides = {override.partition("=")[0].lstrip("+"): override for override in job.overrides.task}
    groups = [overrides.pop(group) for group in GROUPS if group in overrides]
    given = {key: OmegaConf.select(composed, key) for key in overrides if not key.startswith("~")}
    if given:
        defaults = hydra.compose(job.job.config_name, groups)
        for key, value in given.items():
            _check_type(key, value, OmegaConf.select(defaults, key))
    if "budgets" in composed:
        composed = _with_budget(composed, given)
    config = cast(dict[str, Any], OmegaConf.to_container(composed, resolve=True, throw_on_missing=True))
    if job.mode == RunMode.MULTIRUN and config["output_dir"] is not None:
        config["output_dir"] = str(Path(config["output_dir"]) / str(job.job.num))
    return config


def default_recipe(model: str) -> dict[str, Any]:
    """The config of `train model=...`, for a verb that is already running."""
    return cast(dict[str, Any], OmegaConf.to_container(hydra.compose("train", [f"model={model}"])))


def _with_budget(composed: DictConfig, given: dict[str, Any]) -> DictConfig:
    OmegaConf.set_struct(composed, False)
    budgets = composed.pop("budgets")
    if composed.budget not in budgets:
        raise unknown("budget", composed.budget, budgets)
    changes = dict(_leaves(OmegaConf.to_container(budgets[composed.budget])))
    if "pen" not in composed.data:
        changes = {key: value for key, value in changes.items() if not key.startswith("data.pen.")}
    for layer in (changes, given):
        if any(layer.get(key) is not None for key in LENGTH_KEYS):
            layer = dict.fromkeys(LENGTH_KEYS) | layer
        for key, value in layer.items():
            OmegaConf.update(composed, key, value)
    return composed


def _check_type(key: str, value: Any, default: Any) -> None:
    if key in PATH_KEYS and value == "":
        raise UserError(f"{key}= is empty.", "Give a path.")
    kind = NULLABLE.get(key) or (list if OmegaConf.is_list(default) else type(default))
    actual = list if OmegaConf.is_list(value) else type(value)
    if kind not in KINDS or (value is None and key in NULLABLE):
        return
    if actual is not kind and (actual, kind) != (int, float):
        raise UserError(f"{key}={value} is not valid.", f"Give {KINDS[kind]}.")
    if kind in (int, float) and value < 0 and key != "pen.camera_tilt_deg":
        raise UserError(f"{key}={value} is negative.", "Give 0 or more.")


def explain(error: Exception, verb: str, arguments: list[str]) -> UserError:
    help_line = f"`livestock-weight {verb} --help` lists the keys."
    if isinstance(error, MissingMandatoryValue):
        return UserError(f"{verb} needs {error.full_key}=...", help_line)
    if isinstance(error, OverrideParseException):
        return UserError(f"{error.override} cannot be read.", f"Write each setting as key=value. {help_line}")
    if isinstance(error, MissingConfigException) and error.options and error.missing_cfg_file:
        group, _, name = error.missing_cfg_file.partition("/")
        return unknown(group, name, error.options)
    if match := re.match(r"Could not override '([^']+)'", str(error)):
        groups = [argument for argument in arguments if argument.partition("=")[0] in GROUPS and "," not in argument]
        with hydra.initialize_config_dir(str(FOLDER), version_base="1.3"):
            defaults = hydra.compose(verb, [group for group in groups if not group.startswith(f"{match[1]}=")])
        keys = [key for key, _ in _leaves(OmegaConf.to_container(defaults)) if not key.startswith("budgets.")]
        return unknown("key", match[1], keys + [group for group in GROUPS if group in defaults], help_line)
    return UserError(str(error).splitlines()[0], help_line)


def _leaves(tree: Any, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in tree.items():
        if isinstance(value, dict):
            yield from _leaves(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value
