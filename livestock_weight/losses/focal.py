"""CornerNet's focal loss for centre heat maps (Law and Deng, 2018), with exponents 2 and 4."""

import torch
from torch import Tensor
from torch.nn import functional as F


def focal_loss(logits: Tensor, target: Tensor, counted: Tensor) -> Tensor:
    """All three are (B, H, W). `target` is exactly 1 at centres; cells where `counted` is false cost nothing."""
    peaks = target == 1
    chance = logits.sigmoid()
    missed = (1 - chance).square() * F.logsigmoid(logits)
    false = (1 - target).square().square() * chance.square() * F.logsigmoid(-logits)
    return -torch.where(peaks, missed, false * counted).sum() / peaks.sum().clamp_min(1)
