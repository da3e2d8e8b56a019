"""LWEN-Deep of the CIEN-LWEN paper: LWEN with more transformer layers.

The first attention and the last feed-forward block are LWEN's own, folded as there. The blocks between them start by
adding nothing, so that LWEN's closed-form start serves here too.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from livestock_weight.models.layers.attention import self_attention
from livestock_weight.models.lwen import LWEN


class _Between(nn.Module):
    """One layer's feed-forward block, then the next layer's attention."""

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads, self.norm = heads, nn.LayerNorm(width, elementwise_affine=False)
        self.feed_forward = nn.Sequential(nn.Linear(width, 4 * width), nn.ReLU(), nn.Linear(4 * width, width))
        self.qkv, self.mix = nn.Linear(width, 3 * width), nn.Linear(width, width)
        for parameter in (*self.feed_forward[-1].parameters(), *self.mix.parameters()):
            nn.init.zeros_(parameter)

    def forward(self, tokens: Tensor) -> Tensor:
        tokens = tokens + self.feed_forward(self.norm(tokens))
        return tokens + self.mix(self_attention(self.qkv(self.norm(tokens)), self.heads))


class LWENDeep(LWEN):
    def __init__(
        self, layers: int = 6, width: int = 512, heads: int = 8, points: int = 128, log_output: bool = False
    ) -> None:
        super().__init__(width, heads, points, log_output)
        self.between = nn.Sequential(*(_Between(width, heads) for _ in range(layers - 1)))

    def _pool(self, points: Tensor, image_size: Tensor) -> tuple[Tensor, Tensor]:
        with torch.autocast(points.device.type, enabled=False):
            folded = self._folded()
            tokens = F.linear(self._attend(points, image_size, folded)[0], folded.basis)
        tokens = self.between(tokens)
        active = self.expand(F.layer_norm(tokens, [self.embed.out_features])).relu().mean(1)
        return tokens.mean(1), active.to(tokens.dtype)
