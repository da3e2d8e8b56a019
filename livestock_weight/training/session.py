"""A resolved config and a data set to a trained run folder."""

import importlib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import torch
import yaml

from livestock_weight.data.leaks import fingerprint, merged, seen_in
from livestock_weight.data.records import Dataset
from livestock_weight.errors import UserError, unknown
from livestock_weight.files import remove, write_text
from livestock_weight.models import build_model
from livestock_weight.training import team
from livestock_weight.training.checkpoints import Position, load_imagenet
from livestock_weight.training.devices import choose_device
from livestock_weight.training.loop import fit
from livestock_weight.training.run import CARD, CONFIG, FOLD_FILES, METRICS, RESUME, RUN_FILES, Card, Run
from livestock_weight.training.settings import TrainSettings

TASKS = ("segmentation", "keypoints", "regression", "parts")  # each a file of tasks/, and the class in it
# On resuming. The labels' fingerprint stands for the data, wherever that now is.
MAY_CHANGE = {"data.": ("root", "weigh_sheet"), "train.": ("workers",)}


def train_run(
    recipe: dict[str, Any],
    dataset: Dataset,
    folder: Path,
    device: str,
    resume: bool,
    replaced: Path,
    on_validation: Callable[[Position], None] | None = None,
) -> tuple[Run, Position | None]:
    """Unless this resumes, the run in `replaced` is removed, once the recipe and the data have proved sound.

    There is no position for a run that had finished already.
    """
    settings, hardware = TrainSettings(**recipe["train"]), choose_device(device)
    if settings.batch_size % team.size():
        raise UserError(
            f"train.batch_size={settings.batch_size} cannot be shared evenly among {team.size()} processes.",
            f"Give a multiple of {team.size()}: it is the size of the whole step.",
        )
    recipe = recipe | {"labels_sha256": fingerprint(dataset, ("train", "val"))}
    started, resuming = resume and (folder / CONFIG).exists(), resume and (folder / RESUME).exists()
    if resume and not started and (folder / CARD).exists():
        raise UserError(f"{folder} has no {CONFIG} to go on from.", "Train into a new output_dir.")
    if started and (changes := _changes(_stored_recipe(folder / CONFIG), recipe)):
        raise UserError(
            f"{folder} cannot be resumed, because it was started otherwise: {'; '.join(changes)}.",
            "Repeat the first command with resume=true, or train into a new output_dir.",
        )
    if started and (folder / METRICS).exists():
        return Run.open(folder), None
    torch.manual_seed(recipe["seed"])
    arguments, options = dict(recipe["model"]), dict(recipe["task"])
    name, kind = arguments.pop("name"), options.pop("kind")
    if kind not in TASKS:
        raise unknown("task.kind", kind, TASKS)
    task_class = getattr(importlib.import_module(f"livestock_weight.tasks.{kind}"), kind.title())
    if hasattr(task_class, "model_arguments"):  # those that the data decides, such as the number of classes
        arguments |= task_class.model_arguments(dataset)
    model = build_model(**arguments)
    if settings.pretrained and hasattr(model, "backbone"):
        _freeze(model.get_submodule("backbone"), settings.frozen)
        if not resuming and not recipe["init_from"]:
            load_imagenet(model.backbone, settings.pretrained_from)
    task = task_class(dataset, model, **options)
    seen = seen_in(dataset.splits["train"])
    if recipe["init_from"] and not resuming:
        seen = _inherit(model, seen, Run.open(recipe["init_from"]))
    profile = task.profile | {"parameters": sum(parameter.numel() for parameter in model.parameters())}
    card = Card(name, kind, arguments, profile, recipe["data"], recipe["budget"], dataset.simulated, seen)

    def start() -> None:
        remove(replaced, RUN_FILES + FOLD_FILES)
        write_text(folder / CONFIG, yaml.safe_dump(recipe, sort_keys=False, allow_unicode=True))
        card.save(folder)

    if resuming:
        card = Run.open(folder).card
    else:
        team.by_leader(start)
    position = fit(model, task, settings, folder, recipe["seed"], hardware, on_validation)
    if started and not resuming:
        position.resumed_from_step = 0
    return Run(folder, card), position


def _inherit(model: torch.nn.Module, seen: dict[str, list[str]], source: Run) -> dict[str, list[str]]:
    """Copies the source's backbone. What that was trained on then counts as seen by this run too."""
    own, given = (getattr(each, "backbone", None) for each in (model, source.load_model()))
    if own is None or given is None or own.name != given.name:
        mine, theirs = (getattr(each, "name", "no backbone") for each in (own, given))
        raise UserError(
            f"init_from={source.folder} has {theirs}, and this model has {mine}.",
            "Give both the same model.backbone, or leave init_from out.",
        )
    own.load_state_dict(given.state_dict())
    return merged(seen, source.card.seen)


def _stored_recipe(path: Path) -> dict[str, Any]:
    try:
        return dict(yaml.safe_load(path.read_bytes()))
    except (yaml.YAMLError, TypeError, ValueError):
        raise UserError(f"{path} is damaged.", "Restore it, or train into a new output_dir.") from None


def _freeze(backbone: torch.nn.Module, names: Sequence[str]) -> None:
    """Batch norms among these layers still follow the data's statistics."""
    layers, early = dict(backbone.named_modules()), list[torch.nn.Module]()
    ends = {each["module"].replace(".", "_"): each["reduction"] for each in getattr(backbone, "feature_info", ())}
    for name, layer in backbone.named_children():
        early.append(layer)
        if name in ends:  # one name for the same depth of any backbone
            layers[f"stride{ends[name]}"] = torch.nn.ModuleList(early)
    for name in names:
        if name not in layers:
            raise unknown(
                "layer in train.frozen", name, layers, "Name layers as timm does, such as blocks.0, or give stride8."
            )
        layers[name].requires_grad_(False)


def _changes(old: dict[str, Any], new: dict[str, Any], prefix: str = "") -> list[str]:
    changes = []
    for key in old | new:
        before, after = old.get(key), new.get(key)
        if key in MAY_CHANGE.get(prefix, ()):
            continue
        if isinstance(before, dict) and isinstance(after, dict):
            changes += _changes(before, after, f"{prefix}{key}.")
        elif before != after:
            changes.append(
                "the labels, their images or their split differ"
                if key == "labels_sha256"
                else f"{prefix}{key} was {before} and is now {after}"
            )
    return changes
