"""What contour networks share: animals are peaks of a heat map at stride 4, and outlines grow from them."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional as F

STRIDE = 4
HEAT_PRIOR = -2.19  # the logit of 0.1


class Contours(NamedTuple):
    """The K animals of a batch of B images."""

    heat: Tensor | None  # (B, H / 4, W / 4) logits
    image_index: Tensor  # (K,)
    stages: list[Tensor]  # each (K, N, 2) float32 input pixels; the last is the answer
    scores: Tensor  # (K,) from 0 to 1
    quality: Tensor | None = None  # (K,) logits of the predicted IoU
    regions: Tensor | None = None  # (B, 2, H / 2, W / 2) logits of body and of boundary
    # With either of these, the last stage is the (K, 2, 2) corners of boxes.
    masks: Tensor | None = None  # (K, M, M) chances of body
    keypoints: Tensor | None = None  # (K, P, 4) x, y, score, and 1 where that reaches the threshold


def find_peaks(heat: Tensor, floor: Tensor | float, limit: int) -> Tensor:
    """Up to `limit` peaks an image that reach `floor`, as (K, 3) cells: image, row, column.

    The first image's best cell is always among them, so no later layer meets an empty batch; callers filter by score.
    """
    tallest = F.max_pool2d(heat[:, None], 3, 1, 1)[:, 0]
    # The padding lets a map with fewer cells than `limit` through topk.
    peaks = F.pad(torch.where(heat == tallest, heat, -1e4).flatten(1), (0, limit), value=-2e4)
    logits, position = peaks.topk(limit)
    image, rank = torch.meshgrid(
        torch.arange(heat.shape[0], device=heat.device), torch.arange(limit, device=heat.device), indexing="ij"
    )
    cells = torch.stack([image, position // heat.shape[2], position % heat.shape[2]], 2)
    return cells[((logits.sigmoid() >= floor) & (logits > -1e4)) | (image + rank == 0)]


def heat_at(heat: Tensor, cells: Tensor) -> Tensor:
    return heat.flatten()[(cells[:, 0] * heat.shape[1] + cells[:, 1]) * heat.shape[2] + cells[:, 2]].sigmoid()
