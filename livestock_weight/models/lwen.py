"""LWEN, the liveweight estimation network of the CIEN-LWEN paper.

Sizes and the input (x / W, y / H, where Eq. 17 subtracts 1) are those of the authors' release. Departures:
- Outlines are resampled evenly by arc length, so start vertex, winding and vertex count do not matter.
- The transformer layer is folded, with the same result. A token is a linear map of 5 numbers (4 and a bias), so
  attention runs on those 5, and each head adds only 5 more. The mean over points moves ahead of the last linear layer.
- `fit_prior` centres and scales the output, which short schedules need. Without it the output is raw kilograms.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from livestock_weight.models.layers.outlines import box_coordinates, resample_evenly

OUTLINES_IN_CACHE = 2


class Folded(NamedTuple):
    """The layer's weights in terms of a token's 5 inputs, or of the R = 5 + 5 x heads numbers after attention."""

    input_variance: Tensor  # (5, 5): the quadratic form that is the first layer norm's variance
    affinity: Tensor  # (heads, 6, 5): normed inputs and 1, to the query that meets other normed inputs
    basis: Tensor  # (width, R): to the token after attention
    variance: Tensor  # (R, R)
    hidden: Tensor  # (4 x width, R + 1)


class LWEN(nn.Module):
    centre: Tensor
    spread: Tensor

    def __init__(self, width: int = 512, heads: int = 8, points: int = 128) -> None:
        super().__init__()
        self.heads, self.points = heads, points
        self.embed = nn.Linear(4, width)
        self.qkv, self.mix = nn.Linear(width, 3 * width), nn.Linear(width, width)
        self.expand, self.contract = nn.Linear(width, 4 * width), nn.Linear(4 * width, width)
        self.head = nn.Sequential(nn.Linear(width, 128), nn.LeakyReLU(), nn.Linear(128, 1))
        self.register_buffer("centre", torch.tensor(0.0))
        self.register_buffer("spread", torch.tensor(1.0))
        self._kept: tuple[object, Folded] | None = None

    def fit_prior(self, contours: Tensor, image_size: Tensor, weights: Tensor) -> None:
        self.centre, self.spread = weights.mean(), weights.std(correction=0).clamp_min(1e-3)

    def forward(self, contours: Tensor, image_size: Tensor, resample: bool = True) -> Tensor:
        """(B, N, 2) polygons in pixels and (B, 2) frame width and height, to (B,) kg.

        With `resample=False` the points are taken as they are, in any order, as augmentation needs.
        """
        points = resample_evenly(contours, self.points) if resample else contours
        inputs = _with_one(torch.cat([points / image_size[:, None], box_coordinates(points)], 2))
        with torch.autocast(inputs.device.type, enabled=False):  # 8 bits would move a point by whole pixels
            folded = self._folded()
            normed = _layer_norm(inputs, folded.input_variance)[:, None]
            query, keys = _with_one(normed) @ folded.affinity, normed.expand(-1, self.heads, -1, -1)
            attended = F.scaled_dot_product_attention(query, keys, keys, scale=1.0)
            state = torch.cat([inputs, attended.transpose(1, 2).flatten(2)], 2)
            active = _mean_relu(_with_one(_layer_norm(state, folded.variance)), folded.hidden)
            pooled = F.linear(state.mean(1), folded.basis) + self.contract(active)
            return self.centre + self.spread * self.head(pooled)[:, 0]

    def _folded(self) -> Folded:
        if torch.is_grad_enabled() or self.training or self.embed.weight.is_inference():
            self._kept = None
            return self._fold()
        versions = [(parameter.data_ptr(), parameter._version) for parameter in self.parameters()]
        if self._kept is None or self._kept[0] != versions:
            self._kept = versions, self._fold()
        return self._kept[1]

    def _fold(self) -> Folded:
        width = self.embed.out_features
        embedding = torch.cat([self.embed.weight, self.embed.bias[:, None]], 1)
        centred = embedding - embedding.mean(0)
        query, key, value = torch.cat([self.qkv.weight @ centred, self.qkv.bias[:, None]], 1).view(3, self.heads, -1, 6)
        # The keys' bias shifts a whole row of scores, which softmax ignores; the values' bias passes straight through.
        affinity = query.transpose(1, 2) @ key[..., :5] * (width // self.heads) ** -0.5
        mixed = self.mix.weight.view(width, self.heads, -1).transpose(0, 1) @ value
        constant = self.embed.bias + self.mix.bias + mixed[..., 5].sum(0)
        basis = torch.cat([self.embed.weight, constant[:, None], mixed[..., :5].transpose(0, 1).flatten(1)], 1)
        normed = basis - basis.mean(0)
        hidden = torch.cat([self.expand.weight @ normed, self.expand.bias[:, None]], 1)
        return Folded(centred.T @ centred / width, affinity, basis, normed.T @ normed / width, hidden)


def _with_one(values: Tensor) -> Tensor:
    return torch.cat([values, torch.ones_like(values[..., :1])], -1)


def _layer_norm(values: Tensor, variance: Tensor) -> Tensor:
    return values * (((values @ variance) * values).sum(-1, keepdim=True).clamp_min(0) + 1e-5).rsqrt()


def _mean_relu(tokens: Tensor, weight: Tensor) -> Tensor:
    """relu(tokens @ weight.T) averaged over points. A CPU takes a few outlines at a time, so they stay in its cache."""
    whole = tokens.device.type != "cpu" or torch.onnx.is_in_onnx_export()
    parts = [tokens] if whole else tokens.split(OUTLINES_IN_CACHE)
    return torch.cat([F.linear(part, weight).relu_().sum(1) for part in parts]) / tokens.shape[1]
