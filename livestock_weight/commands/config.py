"""From Hydra's composed config to a checked plain dict, and from its errors to short messages."""

import functools
import re
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any, cast

import hydra
from hydra.core.global_hydra import GlobalHydra
from hydra.core.hydra_config import HydraConfig
from hydra.errors import HydraException, MissingConfigException, OverrideParseException
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import MissingMandatoryValue, OmegaConfBaseException

from livestock_weight.errors import UserError, unknown
from livestock_weight.simulate import LAYOUTS

_PACKAGE = Path(__file__).resolve().parents[1]
FOLDER = _PACKAGE / "configs" if (_PACKAGE / "configs").is_dir() else _PACKAGE.parent / "configs"  # wheel or checkout
GROUPS = ("model", "data")
PATH_KEYS = {"output_dir", "run", "contour", "weight", "source", "peer", "runs_dir", "table", "identities", "video"}
PATH_KEYS |= {"init_from", "keypoints", "backfat", "parts", "pmem"}
PATH_KEYS |= {"data.root", "data.weigh_sheet", "start"}  # the last is no path, but may hold a space
RECIPE_KEYS = ("model", "task", "data", "budget", "seed", "train", "init_from")
# For data that the usual model cannot learn from.
DEFAULT_MODELS = {
    "table": "allometric",
    "sows": "cnn_vit",
    "photos": "cnn_vit",
    "sides": "pointnet",
    "parts": "pointnet",
}
LENGTH_KEYS = ("train.epochs", "train.steps", "train.max_minutes")
# Keys that may be null, and so have no default to take a type from.
NULLABLE = {
    **dict.fromkeys(["train.epochs", "train.max_minutes", "train.clip_value", "train.clip_norm"], float),
    **dict.fromkeys(["train.steps", "train.workers", "data.split_seed", "data.folds", "data.fold"], int),
    **dict.fromkeys(["task.outlines_a_view", "task.validation_frames", "task.augment.crop"], int),
    **dict.fromkeys(["data.max_train_kg", "max_fps", "threshold"], float),
    **{f"{camera}.{key}": float for camera in ("camera", "trained_camera") for key in ("height_m", "fov_deg")},
    "animals": int,
    "repeats": int,
    "track": bool,
    "camera.frame_size": list,
    "data.crop": list,
    "train.milestones": list,
}
KINDS = {bool: "true or false", int: "a whole number", float: "a number", list: "a list such as [1,2]", str: "a word"}


def quote_path(argument: str, verb: str, sweeping: bool) -> str:
    """Paths may hold spaces, brackets, `=` and any alphabet, which Hydra's grammar takes only inside quotes."""
    key, _, value = argument.partition("=")
    if key not in PATH_KEYS or value in ("", "null") or value[0] in "'\"":
        return argument
    if verb in ("benchmark", "measure", "reproduce") and value[0] + value[-1] == "[]":  # a list of paths
        return argument
    several = sweeping and key != "output_dir" and not Path(value).expanduser().exists()
    return f"{key}={','.join(map(quoted, value.split(',') if several else [value]))}"


def with_default_model(arguments: Sequence[str]) -> list[str]:
    given = dict(argument.partition("=")[::2] for argument in arguments)
    model = None if "model" in given else DEFAULT_MODELS.get(given.get("data", ""))
    return [*arguments, *[f"model={model}"] * bool(model)]


def quoted(text: str) -> str:
    text = re.sub(r"(\\*)\$\{", lambda match: 2 * match[1] + "\\${", text)  # or it would be an interpolation
    return "'" + re.sub(r"(\\*)('|$)", lambda match: 2 * match[1] + (match[2] and "\\'"), text) + "'"


def given_overrides() -> list[str]:
    """Those of the command line, as this run of a sweep has them."""
    return list(HydraConfig.get().overrides.task)


def checked(composed: DictConfig, verb: str, arguments: Sequence[str]) -> dict[str, Any]:
    """Applies the budget under the user's own overrides, whose types it checks."""
    overrides = {override.partition("=")[0].lstrip("+"): override for override in arguments}
    groups = [overrides.pop(group) for group in GROUPS if group in overrides]
    given = {key: OmegaConf.select(composed, key) for key in overrides if not key.startswith("~")}
    if given:
        defaults = _defaults(verb, tuple(groups))
        for key, value in given.items():
            _check_type(key, value, OmegaConf.select(defaults, key))
    if "budgets" in composed:
        composed = _with_budget(composed, given)
    return cast(dict[str, Any], OmegaConf.to_container(composed, resolve=True, throw_on_missing=True))


def recipe_for(overrides: Sequence[str]) -> dict[str, Any]:
    """What `train` would make of these overrides, of which the last for each key counts, and its `usual_minutes`."""
    kept = list({override.partition("=")[0]: override for override in overrides}.values())
    kept = with_default_model(kept)
    try:
        config = checked(_compose("train", kept), "train", kept)
    except (HydraException, OmegaConfBaseException) as error:
        raise explain(error, "train", list(overrides)) from None
    return {key: config[key] for key in (*RECIPE_KEYS, "usual_minutes")}


def as_list(value: Any) -> list[str]:
    return [] if value is None else [str(each) for each in (value if isinstance(value, list) else [value])]


@functools.cache
def _defaults(verb: str, groups: tuple[str, ...]) -> DictConfig:
    return _compose(verb, groups)


def _compose(verb: str, overrides: Sequence[str]) -> DictConfig:
    """Outside a verb, as in a job that Slurm starts, Hydra first has to be told where the configs are."""
    with (
        nullcontext()
        if GlobalHydra().is_initialized()
        else hydra.initialize_config_dir(str(FOLDER), version_base="1.3")
    ):
        return hydra.compose(verb, list(overrides))


def _with_budget(composed: DictConfig, given: dict[str, Any]) -> DictConfig:
    OmegaConf.set_struct(composed, False)
    budgets = composed.pop("budgets")
    if composed.budget not in budgets:
        raise unknown("budget", composed.budget, budgets)
    changes = dict(leaves(OmegaConf.to_container(budgets[composed.budget])))
    absent = tuple(f"data.{name}." for name in LAYOUTS if name not in composed.data)
    changes = {key: value for key, value in changes.items() if not key.startswith(absent)}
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
    if kind in (int, float) and value < 0 and not key.endswith("camera_tilt_deg"):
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
        if match[1].startswith(("search.", "changes.", "zones.")):
            return UserError(f"{match[1]} needs a + before it.", f"Write +{match[1]}=...")
        groups = [argument for argument in arguments if argument.partition("=")[0] in GROUPS and "," not in argument]
        defaults = _compose(verb, [group for group in groups if not group.startswith(f"{match[1]}=")])
        keys = [key for key, _ in leaves(OmegaConf.to_container(defaults)) if not key.startswith("budgets.")]
        return unknown("key", match[1], keys + [group for group in GROUPS if group in defaults], help_line)
    return UserError(str(error).splitlines()[0], help_line)


def leaves(tree: Any, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in tree.items():
        if isinstance(value, dict):
            yield from leaves(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value
