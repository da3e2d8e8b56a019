"""What a model with losses of its own is told about a batch of B images and their K whole animals."""

from typing import NamedTuple

import torch
from torch import Tensor


class Truth(NamedTuple):
    heat: Tensor  # (B, H / 4, W / 4)
    counted: Tensor  # the same shape; false where it is unknown whether there is an animal
    cells: Tensor  # (K, 3) image, row and column of each centre
    outlines: Tensor  # (K, 128, 2) input pixels, clockwise and evenly spaced
    ignored: Tensor  # (M, 5) image and box of each crowd, and of each animal that the view cuts
    masks: Tensor | None = None  # (K, H, W) uint8; this and the rest only if named in the model's `extra_targets`
    corners: Tensor | None = None  # (K, 128) bool: the vertices that Douglas-Peucker keeps
    keypoints: Tensor | None = None  # (K, P, 3) x, y and COCO's visibility

    @property
    def image_index(self) -> Tensor:
        return self.cells[:, 0]

    @property
    def boxes(self) -> Tensor:
        """(K, 4) left, top, right, bottom; at least a pixel each way."""
        low = self.outlines.amin(1)
        return torch.cat([low, torch.maximum(self.outlines.amax(1), low + 1)], 1)

    def counted_at(self, points: Tensor) -> Tensor:
        """(B, P) for (P, 2) pixels."""
        height, width = self.counted.shape[1:]
        column, row = (points // 4).long().unbind(1)
        return self.counted[:, row.clamp_max(height - 1), column.clamp_max(width - 1)]
