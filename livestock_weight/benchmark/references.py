"""The same weights through torch's own dense layers: what the tuned paths are timed against and tested against."""

import copy
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from livestock_weight.models import LWEN
from livestock_weight.models.layers.outlines import frame_and_box_coordinates, resample_evenly
from livestock_weight.models.layers.sampling import SparseHead


class _DenseHead(SparseHead):
    def at(self, features: Tensor, flat: Tensor) -> Tensor:
        return self(features).permute(0, 2, 3, 1).flatten(0, 2)[flat]

    def sample(self, features: Tensor, image_index: Tensor, points: Tensor) -> Tensor:
        dense = self(features)
        grid = 2 * points / points.new_tensor([dense.shape[3], dense.shape[2]]) - 1
        sampled = F.grid_sample(dense, grid.expand(dense.shape[0], -1, -1, -1), align_corners=False)
        return sampled.permute(0, 2, 3, 1)[image_index, torch.arange(points.shape[0], device=points.device)]


def dense_cien(model: nn.Module) -> nn.Module:
    """A copy whose heads compute their whole maps."""
    dense = copy.deepcopy(model)
    for module in dense.modules():
        if isinstance(module, SparseHead):
            module.__class__ = _DenseHead
    return dense


class PlainLWEN(nn.Module):
    """LWEN as the paper writes it, on `nn.TransformerEncoderLayer`."""

    def __init__(self, model: LWEN) -> None:
        super().__init__()
        self.model = model = copy.deepcopy(model)
        width = model.embed.out_features
        self.layer = nn.TransformerEncoderLayer(width, model.heads, 4 * width, 0.0, batch_first=True, norm_first=True)
        attention: Any = self.layer.self_attn
        attention.in_proj_weight, attention.in_proj_bias = model.qkv.weight, model.qkv.bias
        attention.out_proj.weight, attention.out_proj.bias = model.mix.weight, model.mix.bias
        self.layer.linear1, self.layer.linear2 = model.expand, model.contract
        for norm in (self.layer.norm1, self.layer.norm2):
            norm.to(model.embed.weight).requires_grad_(False)

    def forward(self, contours: Tensor, image_size: Tensor, resample: bool = True) -> Tensor:
        points = resample_evenly(contours, self.model.points) if resample else contours
        tokens = self.model.embed(frame_and_box_coordinates(points, image_size))
        return self.model.to_kilograms(self.model.head(self.layer(tokens).mean(1))[:, 0])
