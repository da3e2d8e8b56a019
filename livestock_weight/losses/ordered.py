"""Distances between ordered contours: (K, N, 2) and (K, M, 2) pixels, both clockwise, to (K,) pixels."""

import torch
from torch import Tensor

from livestock_weight.losses.correspondence import nearest_on_edges, pick


def cyclic_distance(predicted: Tensor, target: Tensor) -> Tensor:
    """Mean distance to evenly spaced target points, from the start that fits best. N must divide M."""
    count, dense = predicted.shape[1], target.shape[1]
    spaced = torch.arange(0, dense, dense // count, device=target.device)
    shifts = (spaced[:, None] + torch.arange(dense, device=target.device)) % dense
    with torch.no_grad():
        centre = target.mean(1, keepdim=True)
        agreement = (predicted - centre) @ (target - centre).mT
        best = agreement.gather(2, shifts.expand(len(target), -1, -1)).sum(1).argmax(1)
    return _length(predicted - pick(target, shifts.T[best])).mean(1)


def boundary_distance(predicted: Tensor, target: Tensor) -> Tensor:
    """Mean distance from each contour's vertices to the other's edges. Sliding along the outline is free."""
    return (_to_edges(predicted, target) + _to_edges(target, predicted)) / 2


def _to_edges(points: Tensor, ring: Tensor) -> Tensor:
    return _length(points - nearest_on_edges(points, ring)).mean(1)


def _length(vectors: Tensor) -> Tensor:
    """Rounded off within a tenth of a pixel, where the direction means nothing."""
    return (vectors.square().sum(2) + 0.01).sqrt() - 0.1
