"""LWEN, the liveweight estimation network of the CIEN-LWEN paper.

Sizes and the input (x / W, y / H, where Eq. 17 subtracts 1) are those of the authors' release. Departures:
- Outlines are resampled evenly by arc length, so start vertex, winding and vertex count do not matter.
- The transformer layer is folded, with the same result. A token is a linear map of 5 numbers (4 and a bias), so
  attention runs on those 5, and each head adds only 5 more. The mean over points moves ahead of the last linear layer.
- Short schedules add `log_output`, `fit_prior` and `fit_readout`.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from livestock_weight.models.layers.outlines import frame_and_box_coordinates, resample_evenly
from livestock_weight.models.layers.readout import Regressor, ridge_fit


class Folded(NamedTuple):
    """The layer's weights in terms of a token's 5 inputs, or of the R = 5 + 5 x heads numbers after attention."""

    input_variance: Tensor  # (5, 5): the quadratic form that is the first layer norm's variance
    affinity: Tensor  # (6, heads x 5): normed inputs and 1, to the queries that meet other normed inputs
    basis: Tensor  # (width, R): to the token after attention
    variance: Tensor  # (R, R)
    hidden: Tensor  # (4 x width, R + 1)


class LWEN(Regressor):
    def __init__(self, width: int = 512, heads: int = 8, points: int = 128, log_output: bool = False) -> None:
        super().__init__(width, log_output)
        self.heads, self.points = heads, points
        self.embed = nn.Linear(4, width)
        self.qkv, self.mix = nn.Linear(width, 3 * width), nn.Linear(width, width)
        self.expand, self.contract = nn.Linear(width, 4 * width), nn.Linear(4 * width, width)
        self._kept: tuple[object, Folded] | None = None

    def forward(self, contours: Tensor, image_size: Tensor, resample: bool = True) -> Tensor:
        """(B, N, 2) polygons in pixels and (B, 2) frame width and height, to (B,) kg.

        With `resample=False` the points are taken as they are, in any order, as augmentation needs.
        """
        points = resample_evenly(contours, self.points) if resample else contours
        return self.to_kilograms(self._read_out(*self._pool(points, image_size)))

    def attention(self, contours: Tensor, image_size: Tensor) -> tuple[Tensor, Tensor]:
        """The (B, N, 2) points that the network reads, and (B, heads, N, N): how much each attends to each."""
        points = resample_evenly(contours, self.points)
        shares = self._attend(points, image_size, self._folded())[1]
        return points, shares.unflatten(1, (self.points, self.heads)).transpose(1, 2)

    @torch.no_grad()
    def fit_prior(self, contours: Tensor, image_size: Tensor, weights: Tensor) -> None:
        """A start from which size can be seen at once: an animal's place in the frame otherwise drowns it.

        Attention begins as an average that is taken from each token, which leaves coordinates about the outline's
        centre. The bias outweighs the inputs, so the first layer norm is nearly linear and the subtraction near exact.
        """
        self.typical = weights.log().mean().exp()
        identity = torch.eye(self.embed.out_features)
        radius = contours.var(1).sum(1).mean().sqrt().clamp_min(1e-3)
        self.embed.weight.normal_().mul_(torch.cat([0.3 * image_size[0] / radius, torch.tensor([0.2, 0.2])]))
        self.embed.bias.normal_(std=10).sub_(self.embed.weight.sum(1) / 2)
        self.qkv.weight[-len(identity) :] = 3 * identity
        self.qkv.bias[-len(identity) :] = 0
        self.mix.weight.copy_(-10 / 3 * identity)
        self.mix.bias.normal_(std=0.3)

    @torch.no_grad()
    def fit_readout(self, contours: Tensor, image_size: Tensor, weights: Tensor, ridge: float = 1e-6) -> None:
        """Fits what error is left by least squares on the pooled features, through one channel and one hidden unit.

        Body width lies in directions of these features so faint that minutes of Adam do not reach them.
        """
        hidden, output = self.straight_unit()
        hidden.weight[:, 0], hidden.weight[0, 0] = 0, 1
        self.contract.weight[0] = 0
        points = resample_evenly(contours, self.points)
        parts = [self._pool(*part) for part in zip(points.split(64), image_size.split(64), strict=True)]
        residual, active = (torch.cat(each) for each in zip(*parts, strict=True))
        wanted = self.from_kilograms(weights)
        self.contract.weight[0] = ridge_fit(active, wanted - self._read_out(residual, active), ridge)
        output.bias.add_((wanted - self._read_out(residual, active)).mean())

    def _pool(self, points: Tensor, image_size: Tensor) -> tuple[Tensor, Tensor]:
        """Means over the points of the token after attention, and of the feed-forward layer's activations."""
        with torch.autocast(points.device.type, enabled=False):  # 8 bits would move a point by whole pixels
            folded = self._folded()
            state = self._attend(points, image_size, folded)[0]
            normed, residual = _with_one(_layer_norm(state, folded.variance)), F.linear(state.mean(1), folded.basis)
        return residual, _mean_relu(normed, folded.hidden).to(state.dtype)

    def _attend(self, points: Tensor, image_size: Tensor, folded: Folded) -> tuple[Tensor, Tensor]:
        """Each point's R numbers after attention, and the (B, N x heads, N) shares that it gave the others."""
        inputs = _with_one(frame_and_box_coordinates(points, image_size))
        normed = _layer_norm(inputs, folded.input_variance)
        # All heads share their keys and values, so a point's queries are just more rows.
        count, keys = points.shape[1], normed.transpose(1, 2)
        shares = ((_with_one(normed) @ folded.affinity).view(-1, count * self.heads, 5) @ keys).softmax(2)
        attended = (keys @ shares.transpose(1, 2)).transpose(1, 2)
        return torch.cat([inputs, attended.reshape(-1, count, 5 * self.heads)], 2), shares

    def _read_out(self, residual: Tensor, active: Tensor) -> Tensor:
        with torch.autocast(active.device.type, enabled=False):
            return self.head(residual + (self.contract.weight @ active.T).T + self.contract.bias)[:, 0]

    def _folded(self) -> Folded:
        if torch.is_grad_enabled() or self.training or self.embed.weight.is_inference():
            self._kept = None
            return self._fold(self.embed.weight.dtype)
        versions = [(parameter.data_ptr(), parameter._version) for parameter in self.parameters()]
        if self._kept is None or self._kept[0] != versions:
            # Large terms cancel in the fold, and a fitted read-out magnifies what float32 leaves of them.
            self._kept = versions, Folded(*(each.to(self.embed.weight) for each in self._fold(torch.float64)))
        return self._kept[1]

    def _fold(self, dtype: torch.dtype) -> Folded:
        width = self.embed.out_features
        embed, qkv, mix, expand = (each.weight.to(dtype) for each in (self.embed, self.qkv, self.mix, self.expand))
        embedding = torch.cat([embed, self.embed.bias[:, None]], 1)
        centred = embedding - embedding.mean(0)
        query, key, value = torch.cat([qkv @ centred, self.qkv.bias[:, None]], 1).view(3, self.heads, -1, 6)
        # The keys' bias shifts a whole row of scores, which softmax ignores; the values' bias passes straight through.
        affinity = (query.transpose(1, 2) @ key[..., :5]).transpose(0, 1).flatten(1) * (width // self.heads) ** -0.5
        mixed = mix.view(width, self.heads, -1).transpose(0, 1) @ value
        constant = embedding[:, 4] + self.mix.bias + mixed[..., 5].sum(0)
        basis = torch.cat([embed, constant[:, None], mixed[..., :5].transpose(0, 1).flatten(1)], 1)
        normed = basis - basis.mean(0)
        hidden = torch.cat([expand @ normed, self.expand.bias[:, None]], 1)
        return Folded(centred.T @ centred / width, affinity, basis, normed.T @ normed / width, hidden)


def _with_one(values: Tensor) -> Tensor:
    return torch.cat([values, torch.ones_like(values[..., :1])], -1)


def _layer_norm(values: Tensor, variance: Tensor) -> Tensor:
    return values * (((values @ variance) * values).sum(-1, keepdim=True).clamp_min(0) + 1e-5).rsqrt()


def _mean_relu(tokens: Tensor, weight: Tensor) -> Tensor:
    """relu(tokens @ weight.T) averaged over points. A CPU takes a few outlines at a time, to stay in its cache."""
    if not tokens.is_cpu or torch.onnx.is_in_onnx_export():
        return F.linear(tokens, weight).relu_().mean(1)
    sums = [torch.bmm(weight.expand(len(part), -1, -1), part.mT).relu_().sum(2) for part in tokens.split(4)]
    return torch.cat(sums) / tokens.shape[1]
