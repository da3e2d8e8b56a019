"""Adam, AdamW, and Muon for the hidden matrices with AdamW for the rest."""

from collections import defaultdict

import torch
from torch import Tensor, nn

from livestock_weight.training.devices import has_bfloat16
from livestock_weight.training.settings import TrainSettings


class Muon(torch.optim.Optimizer):
    """Momentum, orthogonalised by Newton-Schulz steps (Jordan et al., 2024), and scaled to AdamW's step size.

    torch's own takes no convolutions and goes a matrix at a time. Here matrices of one shape share their products.
    """

    def __init__(self, parameters: list[nn.Parameter], lr: float, weight_decay: float, momentum: float = 0.9) -> None:
        super().__init__(parameters, {"lr": lr, "weight_decay": weight_decay, "momentum": momentum})
        self.dtype = torch.bfloat16 if has_bfloat16(parameters[0].device) else torch.float32

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        (group,) = self.param_groups
        alike = defaultdict(list)
        for parameter in group["params"]:
            if parameter.grad is not None:
                if not self.state[parameter]:
                    self.state[parameter]["velocity"] = torch.zeros_like(parameter)
                velocity = self.state[parameter]["velocity"].lerp_(parameter.grad, 1 - group["momentum"])
                update = _wide(parameter.grad.lerp(velocity, group["momentum"]))
                alike[update.shape].append((parameter, update))
        for (_, columns), pairs in alike.items():
            steps = _orthogonalise(torch.stack([update for _, update in pairs]), self.dtype)
            for (parameter, _), step in zip(pairs, steps, strict=True):
                parameter.mul_(1 - group["lr"] * group["weight_decay"])
                step = step if len(step) == len(parameter) else step.T
                parameter.add_(step.reshape(parameter.shape), alpha=-0.2 * columns**0.5 * group["lr"])


def _wide(tensor: Tensor) -> Tensor:
    matrix = tensor.flatten(1)
    return matrix if matrix.shape[0] <= matrix.shape[1] else matrix.T


def _orthogonalise(matrices: Tensor, dtype: torch.dtype) -> Tensor:
    matrices = (matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-12)).to(dtype)
    for _ in range(5):
        gram = matrices @ matrices.mT
        matrices = torch.baddbmm(
            matrices, torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315), matrices, beta=3.4445
        )
    return matrices.float()


def build_optimisers(model: nn.Module, settings: TrainSettings) -> list[torch.optim.Optimizer]:
    rate, decay, parameters = settings.learning_rate, settings.weight_decay, list(model.parameters())
    if settings.optimiser == "adam":
        return [torch.optim.Adam(parameters, rate, weight_decay=decay, fused=True)]

    def is_hidden(parameter: Tensor) -> bool:
        return settings.optimiser == "muon" and parameter.ndim > 1 and min(parameter.shape[:2]) >= 16

    hidden = [each for each in parameters if is_hidden(each)]
    rest = [each for each in parameters if not is_hidden(each)]
    groups = [
        {"params": [each for each in rest if each.ndim > 1], "weight_decay": decay},
        {"params": [each for each in rest if each.ndim <= 1], "weight_decay": 0.0},
    ]
    adamw = torch.optim.AdamW(groups, rate, betas=(0.9, 0.99), fused=True)
    return [adamw, Muon(hidden, rate, decay)] if hidden else [adamw]
