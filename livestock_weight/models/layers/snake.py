"""Refinement of an ordered contour by circular convolutions (after DeepSnake; Peng et al., 2020)."""

import torch
from torch import Tensor, nn


class Snake(nn.Module):
    """Per-point features (K, N, inputs) and one context (K, width) an animal to (K, N, width) tokens.

    Each convolution, of kernel 3, is a gather of rows and one matrix product, which beats Conv1d at these sizes.
    """

    def __init__(self, inputs: int, width: int, dilations: tuple[int, ...] = (1, 3, 1)) -> None:
        super().__init__()
        self.dilations, self.width = dilations, width
        self.embed = nn.Linear(inputs, width)
        self.convs = nn.ModuleList(nn.Linear(3 * width, width) for _ in dilations)

    def forward(self, features: Tensor, context: Tensor) -> Tensor:
        count, device = int(features.shape[1]), features.device
        tokens = (self.embed(features) + context[:, None]).relu().view(-1, self.width)
        first_rows = count * torch.arange(features.shape[0], device=device)[:, None]
        for conv, dilation in zip(self.convs, self.dilations, strict=True):
            taps = [(point + step) % count for point in range(count) for step in (-dilation, 0, dilation)]
            neighbours = tokens.index_select(0, (first_rows + torch.tensor(taps, device=device)).flatten())
            tokens = tokens + conv(neighbours.view(-1, 3 * self.width)).relu()
        return tokens.view(-1, count, self.width)
