"""Weights and resume state, as safetensors with JSON metadata: nothing is pickled."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import torch
from safetensors import safe_open
from safetensors.torch import load_file, save
from torch import Tensor, nn

from livestock_weight.errors import UserError, unknown
from livestock_weight.files import replacing


@dataclass
class Position:
    """How far a training has come."""

    step: int = 0
    seconds: float = 0.0
    data_seconds: float = 0.0  # of those, spent waiting for a batch
    best_step: int | None = None
    best_merit: float | None = None
    resumed_from_step: int | None = None
    history: list[dict[str, float]] = field(default_factory=list)  # one entry for each validation


def save_tensors(path: Path, tensors: dict[str, Tensor], metadata: dict[str, str] | None = None) -> None:
    with replacing(path) as partial:
        partial.write_bytes(save({name: tensor.contiguous() for name, tensor in tensors.items()}, metadata))


def save_resume(path: Path, model: nn.Module, optimisers: Sequence[torch.optim.Optimizer], position: Position) -> None:
    """One file, so that weights, optimiser and position can never be from different steps."""
    tensors = {f"model/{name}": tensor for name, tensor in model.state_dict().items()}
    names: dict[Tensor, str] = {parameter: name for name, parameter in model.named_parameters()}
    for optimiser in optimisers:
        for parameter, state in optimiser.state.items():
            tensors |= {f"{key}/{names[parameter]}": tensor for key, tensor in state.items()}
    save_tensors(path, tensors, {"position": json.dumps(asdict(position))})


def load_resume(path: Path, model: nn.Module, optimisers: Sequence[torch.optim.Optimizer]) -> Position:
    owners = {each: owner for owner in optimisers for group in owner.param_groups for each in group["params"]}
    weights = {}
    for key, tensor in load_file(path).items():
        kind, name = key.split("/")
        if kind == "model":
            weights[name] = tensor
        else:  # fused optimisers need their state laid out in memory as its parameter is
            parameter = model.get_parameter(name)
            placed = tensor.to(parameter.device) if kind == "step" else torch.empty_like(parameter).copy_(tensor)
            owners[parameter].state[parameter][kind] = placed
    model.load_state_dict(weights)
    with safe_open(path, "pt") as file:
        position = Position(**json.loads(file.metadata()["position"]))
    position.resumed_from_step = position.step
    return position


def load_imagenet(backbone: Any, name: str | None = None) -> None:
    """`name` may be a shallower relative of the backbone, whose further blocks then start by adding nothing."""
    import timm

    name = name or getattr(backbone, "imagenet_name", backbone.name)
    if name not in timm.list_pretrained():
        raise unknown("train.pretrained_from", name, timm.list_pretrained(), "Give a timm name with its tag.")
    try:
        pyramid: Any = (
            {"features_only": True} if isinstance(backbone, timm.models.FeatureListNet) else {}
        )  # it renames layers
        weights = timm.create_model(name, pretrained=True, **pyramid).state_dict()
    except Exception as error:  # the hub client raises many kinds, and all have one remedy
        raise UserError(
            f"The ImageNet weights timm/{name} could not be downloaded ({type(error).__name__}).",
            "Connect to huggingface.co once, or copy ~/.cache/huggingface from a machine that has; "
            "or add train.pretrained=false to start from random weights.",
        ) from None
    own = backbone.state_dict()
    shared = {key: weights[key] for key in own if key in weights}
    if not shared or any(tensor.shape != own[key].shape for key, tensor in shared.items()):
        raise UserError(f"The weights of {name} do not fit {backbone.name}.", "Leave train.pretrained_from out.")
    backbone.load_state_dict(own | shared)
