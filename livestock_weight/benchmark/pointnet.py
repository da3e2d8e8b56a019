"""PointNet beside its plain form."""

import copy
import functools

import torch
from torch import Tensor, nn

from livestock_weight.benchmark.timing import Result, Stopwatch
from livestock_weight.models.pointnet import PointNet, WidePool


class _PlainPool(nn.Module):
    def __init__(self, pool: WidePool) -> None:
        super().__init__()
        self.linear, self.norm = pool.linear, pool.norm

    def forward(self, features: Tensor) -> Tensor:
        return self.norm(self.linear(features).flatten(0, 1)).relu().unflatten(0, features.shape[:2]).max(1)[0]


class _PlainHead(nn.Module):
    """The pooled feature is copied to every point, and passes through the first layer at each."""

    def __init__(self, head: nn.Module, from_cloud: nn.Module) -> None:
        super().__init__()
        self.head, self.from_cloud = head, from_cloud

    def forward(self, features: Tensor, pooled: Tensor) -> Tensor:
        return self.head(features, self.from_cloud(pooled.expand(-1, features.shape[1], -1)))


def plain_pointnet(model: PointNet) -> PointNet:
    """A copy that works as PointNet is usually written."""
    plain = copy.deepcopy(model)
    for parent in list(plain.modules()):
        if isinstance(parent, nn.Sequential) and isinstance(parent[-1], WidePool):
            parent[-1] = _PlainPool(parent[-1])
    plain.set_submodule("head", _PlainHead(plain.head, plain.from_cloud))
    plain.set_submodule("from_cloud", nn.Identity())
    return plain


def time_pointnet(watch: Stopwatch) -> Result:
    ours, points = PointNet(3).to(watch.device), torch.randn(2, 1024, 3, device=watch.device)

    def learn(model: nn.Module) -> None:
        model.zero_grad()
        model(points).sum().backward()

    what = "PointNet at the paper's width, forward and backward, 2 clouds of 1,024 points, against plain layers"
    return watch.versus(what, *(functools.partial(learn, model) for model in (ours, plain_pointnet(ours))))
