"""CIEN's contour self-attention."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from livestock_weight.models.layers.outlines import box_coordinates


class ContourAttention(nn.Module):
    """One pre-norm transformer layer over a contour's points, which gives each point a step."""

    def __init__(self, width: int = 256, heads: int = 8) -> None:
        super().__init__()
        self.heads = heads
        self.qkv = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 3 * width))
        self.mix = nn.Linear(width, width)
        self.feed_forward = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 4 * width), nn.ReLU(inplace=True), nn.Linear(4 * width, width)
        )
        self.norm, self.step = nn.LayerNorm(width), nn.Linear(width, 2)
        for parameter in self.step.parameters():
            nn.init.zeros_(parameter)

    def forward(self, features: Tensor, points: Tensor) -> Tensor:
        """(K, N, width - 2) features at (K, N, 2) points to (K, N, 2) steps."""
        tokens = torch.cat([features, box_coordinates(points.detach())], 2)
        count, width = tokens.shape[1:]
        query, key, value = self.qkv(tokens).view(-1, count, 3, self.heads, width // self.heads).permute(2, 0, 3, 1, 4)
        if query.is_cpu and query.dtype == torch.bfloat16:  # the fused kernel's backward pass is several times slower
            attended = (query * (width // self.heads) ** -0.5 @ key.mT).softmax(3) @ value
        else:
            attended = F.scaled_dot_product_attention(query, key, value)
        tokens = tokens + self.mix(attended.transpose(1, 2).flatten(2))
        tokens = tokens + self.feed_forward(tokens)
        return self.step(self.norm(tokens)).float()
