"""PMEM's improved ResNet (Liu et al., 2023), which gives no widths and was never released.

Its depthwise 7x7 convolutions, inverted bottlenecks, layer norms and GELU are ConvNeXt's, and its size is within
0.13 M of ConvNeXt-T's. So it is built as that network, whose ImageNet weights then fit, with Res2Net's branches in the
blocks of the last stage.
"""

from typing import Any

import torch
from torch import Tensor, nn

RELATIVE = "convnext_tiny.fb_in1k"


class BranchedBlock(nn.Module):
    """An inverted bottleneck in four branches. Each but the first filters its own part plus the last one's result."""

    def __init__(self, width: int, branches: int = 4) -> None:
        super().__init__()
        self.before = nn.LayerNorm(width, 1e-6)
        self.expand, self.project = nn.Linear(width, branches * width), nn.Linear(branches * width, width)
        self.filters = nn.ModuleList(nn.Conv2d(width, width, 7, padding=3, groups=width) for _ in range(branches - 1))
        self.gain = nn.Parameter(torch.zeros(width))  # the block starts by adding nothing

    def forward(self, features: Tensor) -> Tensor:
        first, *parts = self.expand(self.before(features.permute(0, 2, 3, 1))).split(len(self.gain), 3)
        branches = [first]
        for number, (part, spatial) in enumerate(zip(parts, self.filters, strict=True)):
            joined = part + branches[-1] if number else part
            branches.append(spatial(joined.permute(0, 3, 1, 2)).permute(0, 2, 3, 1))
        return features + (self.gain * self.project(nn.functional.gelu(torch.cat(branches, 3)))).permute(0, 3, 1, 2)


def improve(convnext: Any) -> None:
    """In place, for timm's feature pyramid of RELATIVE."""
    last = convnext.stages_3
    last.blocks = nn.Sequential(*(BranchedBlock(len(block.gamma)) for block in last.blocks))
