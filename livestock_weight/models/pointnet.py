"""PointNet for part segmentation (Qi et al., 2017), as "A Korean Cattle Weight Prediction Approach Using 3D
Segmentation-Based Feature Extraction and Regression Machine Learning" uses it.

Departures:
- That paper trains two binary networks, for the torso and for the centre body. Here one network tells all parts apart.
- It gives no widths. `width=64` has Qi's, and every layer scales with it.
- The results are those of the plain layers, but the wide layer before each max pool learns from the winning points
  alone, and the pooled feature passes through the head's first layer once a cloud, not once a point.
"""

import itertools

import torch
from torch import Tensor, nn
from torch.nn import functional


class PointNet(nn.Module):
    def __init__(self, parts: int, width: int = 64, transforms: bool = True) -> None:
        super().__init__()
        self.turn_points = Transform(3, width) if transforms else None
        self.local = Shared(3, width, width)
        self.turn_features = Transform(width, width) if transforms else None
        self.pool = nn.Sequential(Shared(width, width, 2 * width), WidePool(2 * width, 16 * width))
        self.from_cloud = nn.Linear(16 * width, 8 * width, bias=False)
        self.head = Shared(width, 8 * width, 4 * width, 2 * width, 2 * width)
        self.classify = nn.Linear(2 * width, parts)

    def forward(self, points: Tensor) -> Tensor:
        """(B, N, 3) points, centred and of about unit spread, to (B, N, parts) logits."""
        return self.with_penalty(points)[0]

    def with_penalty(self, points: Tensor) -> tuple[Tensor, Tensor]:
        """The logits, and how far the feature transform is from a rotation."""
        if self.turn_points is None or self.turn_features is None:
            features, penalty = self.local(points), points.new_zeros(())
        else:
            features = self.local(points @ self.turn_points(points))
            turn = self.turn_features(features)
            features = features @ turn
            penalty = (turn @ turn.transpose(1, 2) - self.turn_features.identity).square().sum((1, 2)).mean()
        return self.classify(self.head(features, self.from_cloud(self.pool(features)[:, None]))), penalty


class Shared(nn.Module):
    """Linear layers, each with batch norm and ReLU, over the last axis."""

    def __init__(self, *widths: int) -> None:
        super().__init__()
        self.linears = nn.ModuleList(nn.Linear(*pair, bias=False) for pair in itertools.pairwise(widths))
        self.norms = nn.ModuleList(nn.BatchNorm1d(width) for width in widths[1:])

    def forward(self, features: Tensor, of_cloud: Tensor | None = None) -> Tensor:
        """`of_cloud`, (B, 1, C), is added to the first layer's output at every point."""
        for index, (linear, norm) in enumerate(zip(self.linears, self.norms, strict=True)):
            features = linear(features)
            if of_cloud is not None and not index:
                features = features + of_cloud
            features = norm(features.flatten(0, -2)).relu_().view_as(features)
        return features


class WidePool(nn.Module):
    """Linear, batch norm, ReLU and the maximum over points, (B, N, C) to (B, wide), without keeping (B, N, wide).

    A linear layer's batch statistics follow from its input's mean and covariance, so the norm folds into its weights
    in training too. Each channel's gradient then passes through one point a cloud.
    """

    def __init__(self, narrow: int, wide: int) -> None:
        super().__init__()
        self.linear, self.norm = nn.Linear(narrow, wide, bias=False), nn.BatchNorm1d(wide)

    def forward(self, features: Tensor) -> Tensor:
        with torch.autocast(features.device.type, enabled=False):
            features = features.to(self.linear.weight.dtype)
            mean, variance = self._statistics(features)
            gain = self.norm.weight * (variance + self.norm.eps).rsqrt()
            weight = self.linear.weight * gain[:, None]
            if self.training:
                winners = _winners(features.detach(), weight.detach())
                highest = (features.flatten(0, 1).index_select(0, winners).view(-1, *weight.shape) * weight).sum(2)
            else:
                highest = (features @ weight.T).amax(1)
            return (highest + self.norm.bias - gain * mean).relu()

    def _statistics(self, features: Tensor) -> tuple[Tensor, Tensor]:
        kept_mean, kept_variance = self.norm.get_buffer("running_mean"), self.norm.get_buffer("running_var")
        if not self.training:
            return kept_mean, kept_variance
        rows, weight = features.flatten(0, 1), self.linear.weight
        centred = rows - (centre := rows.mean(0))
        mean, variance = weight @ centre, (weight @ (centred.T @ centred / len(rows)) * weight).sum(1).clamp_min(0)
        kept_mean.lerp_(mean.detach(), 0.1)
        kept_variance.lerp_(variance.detach() * len(rows) / (len(rows) - 1), 0.1)
        return mean, variance


def _winners(features: Tensor, weight: Tensor) -> Tensor:
    """For each cloud and channel, the row of all the batch's points that gives the most."""
    clouds, points, _ = features.shape
    # On a CPU, pooling with the channels last is several times as quick as argmax.
    wide = (features @ weight.T)[:, None].permute(0, 3, 1, 2)
    best = functional.max_pool2d(wide, (1, points), return_indices=True)[1].flatten(1)
    return (best + points * torch.arange(clouds, device=best.device)[:, None]).flatten()


class Transform(nn.Module):
    """The T-Net: (B, N, C) to a (B, C, C) matrix for each cloud, which starts as the identity."""

    identity: Tensor

    def __init__(self, channels: int, width: int) -> None:
        super().__init__()
        self.pool = nn.Sequential(Shared(channels, width, 2 * width), WidePool(2 * width, 16 * width))
        self.hidden, self.out = Shared(16 * width, 8 * width, 4 * width), nn.Linear(4 * width, channels**2)
        nn.init.zeros_(self.out.weight)
        nn.init.zeros_(self.out.bias)
        self.register_buffer("identity", torch.eye(channels), persistent=False)

    def forward(self, features: Tensor) -> Tensor:
        return self.identity + self.out(self.hidden(self.pool(features))).view(-1, *self.identity.shape)
