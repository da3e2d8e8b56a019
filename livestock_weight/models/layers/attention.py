"""CIEN's contour self-attention."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F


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

    def forward(self, tokens: Tensor) -> Tensor:
        """(K, N, width) to (K, N, 2) steps."""
        tokens = tokens + self.mix(self_attention(self.qkv(tokens), self.heads))
        tokens = tokens + self.feed_forward(tokens)
        return self.step(self.norm(tokens)).float()


def self_attention(qkv: Tensor, heads: int) -> Tensor:
    """Queries, keys and values side by side, (K, N, 3 x width), to (K, N, width)."""
    count, size = qkv.shape[1], int(qkv.shape[2]) // (3 * heads)
    query, key, value = qkv.view(-1, count, 3, heads, size).permute(2, 0, 3, 1, 4)
    if query.is_cpu and query.dtype == torch.bfloat16:  # the fused kernel's backward pass is several times slower
        attended = (query * size**-0.5 @ key.mT).softmax(3) @ value
    else:
        attended = F.scaled_dot_product_attention(query, key, value)
    return attended.transpose(1, 2).flatten(2)
