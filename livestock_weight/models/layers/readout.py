"""From pooled features to kilograms, or to millimetres of backfat."""

from typing import cast

import torch
from torch import Tensor, nn


class Regressor(nn.Module):
    """Short schedules need `log_output` and the two closed-form fits. The paper's budget uses none of them."""

    typical: Tensor

    def __init__(self, width: int, log_output: bool, hidden: int = 128) -> None:
        super().__init__()
        self.log_output = log_output
        self.head = nn.Sequential(nn.Linear(width, hidden), nn.LeakyReLU(), nn.Linear(hidden, 1))
        self.register_buffer("typical", torch.tensor(1.0))

    def to_kilograms(self, outputs: Tensor) -> Tensor:
        return self.typical * outputs.exp() if self.log_output else outputs

    def from_kilograms(self, weights: Tensor) -> Tensor:
        return (weights / self.typical).log() if self.log_output else weights

    def straight_unit(self) -> tuple[nn.Linear, nn.Linear]:
        """Clears the head's first hidden unit, and makes it pass what it is given straight to the output."""
        hidden, output = (cast(nn.Linear, self.head[index]) for index in (0, 2))
        hidden.weight[0], output.weight[0, 0] = 0, 1
        hidden.bias[0] = 100  # keeps the unit on the straight part of its activation
        return hidden, output


class PooledRegressor(Regressor):
    """A baseline: any `pool` of its inputs to (B, width), under LWEN's head and with LWEN's aids."""

    ridge = 1e-5

    def pool(self, *inputs: Tensor) -> Tensor:
        raise NotImplementedError

    def forward(self, *inputs: Tensor, resample: bool = True) -> Tensor:
        """`resample` is LWEN's, which can take points in any order. A baseline always needs them in one."""
        pooled = self.pool(*inputs).float()
        with torch.autocast(pooled.device.type, enabled=False):
            return self.to_kilograms(self.head(pooled)[:, 0])

    @torch.no_grad()
    def fit_prior(self, *examples: Tensor) -> None:
        """The inputs, then their weights. The model starts at their geometric mean."""
        self.typical = examples[-1].log().mean().exp()
        for parameter in self.head[-1].parameters():
            parameter.mul_(0.1)

    @torch.no_grad()
    def fit_readout(self, *examples: Tensor) -> None:
        """Fits what error is left by least squares on the pooled features."""
        hidden, output = self.straight_unit()
        parts = zip(*(each.split(32) for each in examples[:-1]), strict=True)
        pooled, wanted = torch.cat([self.pool(*part) for part in parts]), self.from_kilograms(examples[-1])
        hidden.weight[0] = ridge_fit(pooled, wanted - self.head(pooled)[:, 0], self.ridge)
        output.bias.add_((wanted - self.head(pooled)[:, 0]).mean())


def ridge_fit(features: Tensor, wanted: Tensor, ridge: float) -> Tensor:
    """(B, F) and (B,) to (F,) slopes. `ridge` is a share of the features' total variance."""
    centred = features.double() - features.mean(0)
    gram = centred.T @ centred
    gram.diagonal().add_(ridge * gram.trace() + 1e-9)
    return torch.linalg.solve(gram, centred.T @ (wanted - wanted.mean()).double())
