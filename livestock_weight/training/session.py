"""A resolved config and a data set to a trained run folder."""

import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
import yaml

from livestock_weight.data.leaks import seen_in
from livestock_weight.data.records import Dataset
from livestock_weight.errors import UserError, unknown
from livestock_weight.files import remove, replacing
from livestock_weight.models import build_model
from livestock_weight.tasks.regression import Regression
from livestock_weight.tasks.segmentation import Segmentation
from livestock_weight.training.checkpoints import Position, load_imagenet
from livestock_weight.training.devices import choose_device
from livestock_weight.training.loop import fit
from livestock_weight.training.run import CONFIG, FOLD_FILES, ONNX, RESUME, RUN_FILES, Card, Run
from livestock_weight.training.settings import TrainSettings

TASKS: dict[str, Any] = {"segmentation": Segmentation, "regression": Regression}


def train_run(
    recipe: dict[str, Any], dataset: Dataset, folder: Path, device: str = "auto", resume: bool = False
) -> tuple[Run, Position]:
    """`recipe` has the keys of a run's config.yaml. Without `resume`, a run already in the folder is replaced."""
    settings, hardware = TrainSettings(**recipe["train"]), choose_device(device)
    recipe = recipe | {"labels_sha256": _fingerprint(dataset)}
    resuming = resume and (folder / RESUME).exists()
    if resume and not resuming and (folder / ONNX).exists():
        raise UserError(f"{folder} is finished, and has no {RESUME} to go on from.", "Train into a new output_dir.")
    if resuming and (changes := _changes(yaml.safe_load((folder / CONFIG).read_bytes()), recipe)):
        raise UserError(
            f"{folder} cannot be resumed, because it was started otherwise: {'; '.join(changes)}.",
            "Repeat the first command with resume=true, or train into a new output_dir.",
        )
    torch.manual_seed(recipe["seed"])
    arguments, options = dict(recipe["model"]), dict(recipe["task"])
    name, kind = arguments.pop("name"), options.pop("kind")
    model = build_model(**arguments)
    if settings.pretrained and hasattr(model, "backbone"):
        _freeze(model.get_submodule("backbone"), settings.frozen)
        if not resuming:
            load_imagenet(model.backbone)
    task = TASKS[kind](dataset, model, **options)
    seen = seen_in(dataset.splits["train"])
    card = Card(name, kind, arguments, task.profile, recipe["data"], recipe["budget"], dataset.simulated, seen)
    if not resuming:
        remove(folder, RUN_FILES + FOLD_FILES)
    with replacing(folder / CONFIG) as partial:
        partial.write_text(yaml.safe_dump(recipe, sort_keys=False, allow_unicode=True), encoding="utf-8")
    card.save(folder)
    return Run(folder, card), fit(model, task, settings, folder, recipe["seed"], hardware)


def _freeze(backbone: torch.nn.Module, names: Sequence[str]) -> None:
    """Batch norms among these layers still follow the data's statistics."""
    layers = dict(backbone.named_modules())
    for name in names:
        if name not in layers:
            raise unknown("layer in train.frozen", name, layers, "Name layers as timm does, such as blocks.0.")
        layers[name].requires_grad_(False)


def _fingerprint(dataset: Dataset) -> str:
    digest = hashlib.sha256()
    for split in ("train", "val"):
        for frame in dataset.splits[split]:
            digest.update(repr((split, frame.file_name, [label.weight_kg for label in frame.labels])).encode())
            for label in frame.labels:
                digest.update(label.outline.tobytes())
    return digest.hexdigest()


def _changes(old: dict[str, Any], new: dict[str, Any], prefix: str = "") -> list[str]:
    changes = []
    for key in old | new:
        before, after = old.get(key), new.get(key)
        if isinstance(before, dict) and isinstance(after, dict):
            changes += _changes(before, after, f"{prefix}{key}.")
        elif before != after:
            changes.append(
                "the labels or their split differ"
                if key == "labels_sha256"
                else f"{prefix}{key} was {before} and is now {after}"
            )
    return changes
