"""Reading feature maps at a few points, each point from any image of the batch."""

from typing import cast

import torch
from torch import Tensor, nn
from torch.nn import functional as F


def bilinear_corners(features: Tensor, image_index: Tensor, points: Tensor) -> tuple[Tensor, Tensor]:
    """Flat cell numbers and weights, both (K, N, 4), for (K, N, 2) points in cells of a (B, C, H, W) map.

    As in `grid_sample`, cell i is centred on i + 0.5 and there are zeros beyond the map.
    """
    height, width = features.shape[2:]
    # Corners lead while the arithmetic is done, because broadcasting over a short last axis is slow.
    step = points.new_tensor([0.0, 1.0])[:, None, None]
    cells, weights = [], []
    for position, size in ((points[..., 0] - 0.5, width), (points[..., 1] - 0.5, height)):
        corner = position.detach().floor() + step
        inside = corner.clamp_min(0).clamp_max(size - 1)
        cells.append(inside.long())
        weights.append((1 - (position - corner).abs()) * (inside == corner))
    flat = ((cells[1] + (image_index * height)[:, None]) * width)[:, None] + cells[0]
    return flat.flatten(0, 1).permute(1, 2, 0), (weights[1][:, None] * weights[0]).flatten(0, 1).permute(1, 2, 0)


def blend_rows(rows: Tensor, index: Tensor, weights: Tensor) -> Tensor:
    """Weighted sums of (R, C) rows: (K, N, 4) twice to (K, N, C)."""
    if torch.onnx.is_in_onnx_export():  # embedding_bag would become a loop
        return (weights[:, :, None] @ F.embedding(index, rows))[:, :, 0]
    blended = F.embedding_bag(index.flatten(0, 1), rows.float(), per_sample_weights=weights.flatten(0, 1), mode="sum")
    return blended.unflatten(0, index.shape[:2])


def sample_map(features: Tensor, image_index: Tensor, points: Tensor) -> Tensor:
    """(K, N, C) bilinear samples of a (B, C, H, W) map at (K, N, 2) points in cells; beyond the map, its edge."""
    images, _, height, width = features.shape
    x, y = points.unbind(2)
    # The images are stacked into one tall map, so that one call serves any number of animals in each.
    y = y.clamp_min(0.5).clamp_max(height - 0.5) + (image_index * height)[:, None]
    grid = torch.stack([x.clamp_min(0.5).clamp_max(width - 0.5) / width, y / (images * height)], 2) * 2 - 1
    tall = features.transpose(0, 1).flatten(1, 2)[None]
    return F.grid_sample(tall.float(), grid[None], align_corners=False)[0].permute(1, 2, 0)


class SparseHead(nn.Sequential):
    """3x3 convolution, ReLU, 1x1 convolution. A call gives the whole map; `at` and `sample` do only what is read."""

    def __init__(self, inputs: int, hidden: int, outputs: int) -> None:
        super().__init__(nn.Conv2d(inputs, hidden, 3, padding=1), nn.ReLU(inplace=True), nn.Conv2d(hidden, outputs, 1))

    def at(self, features: Tensor, flat: Tensor) -> Tensor:
        """(R, outputs) for (R,) flat cell numbers."""
        last = cast(nn.Conv2d, self[2])
        return F.linear(self._hidden_at(features, flat), last.weight.flatten(1), last.bias)

    def _hidden_at(self, features: Tensor, flat: Tensor) -> Tensor:
        height, width = features.shape[2:]
        rows = F.pad(features.permute(0, 2, 3, 1), (0, 0, 1, 1, 1, 1)).flatten(0, 2)
        top_left = flat + 2 * (flat // width) + 2 * (width + 2) * (flat // (width * height))
        three = torch.arange(3, device=flat.device)
        patches = F.embedding(top_left[:, None] + (three[:, None] * (width + 2) + three).flatten(), rows).flatten(1)
        first = cast(nn.Conv2d, self[0])
        return F.linear(patches, first.weight.permute(0, 2, 3, 1).flatten(1), first.bias).relu_()

    def sample(self, features: Tensor, image_index: Tensor, points: Tensor) -> Tensor:
        """(K, N, outputs), bilinear, at (K, N, 2) points in cells."""
        corners, weights = bilinear_corners(features, image_index, points)
        cells, index = corners.flatten().unique(return_inverse=True)  # neighbouring points share most corners
        # The last layer is linear, so it can follow the blend, where there are half as many rows.
        hidden = blend_rows(self._hidden_at(features, cells), index.view(corners.shape), weights)
        last = cast(nn.Conv2d, self[2])
        return F.linear(hidden, last.weight.flatten(1)) + weights.sum(2, keepdim=True) * last.get_parameter("bias")
