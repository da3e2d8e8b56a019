"""Refinement of an ordered contour by circular convolutions (after DeepSnake; Peng et al., 2020)."""

import torch
from torch import Tensor, nn


class CircularConv(nn.Linear):
    """Kernel 3 around a closed (K, N, C) contour. One matrix product beats Conv1d at these sizes."""

    def __init__(self, width: int, dilation: int) -> None:
        super().__init__(3 * width, width)
        self.dilation = dilation

    def forward(self, tokens: Tensor) -> Tensor:
        return super().forward(torch.cat([tokens.roll(self.dilation, 1), tokens, tokens.roll(-self.dilation, 1)], 2))


class Snake(nn.Module):
    """Per-point features (K, N, inputs) and one context (K, width) an animal to (K, N, width) tokens."""

    def __init__(self, inputs: int, width: int, dilations: tuple[int, ...] = (1, 3, 1)) -> None:
        super().__init__()
        self.embed = nn.Linear(inputs, width)
        self.convs = nn.ModuleList(CircularConv(width, dilation) for dilation in dilations)

    def forward(self, features: Tensor, context: Tensor) -> Tensor:
        tokens = (self.embed(features) + context[:, None]).relu()
        for conv in self.convs:
            tokens = tokens + conv(tokens).relu()
        return tokens
