"""The backfat paper's ViT baseline (Dosovitskiy et al., 2021), on grey pictures.

The paper gives only 51.49 M parameters and 2.57 GFLOPs. Width 1024, depth 6, a feed-forward width of 2048 and patches
of 32 give both at 224 px. Positions are learned for rows and columns apart, so that it takes images of any shape.
"""

import torch
from torch import Tensor, nn

from livestock_weight.errors import UserError
from livestock_weight.models.layers.grey import grey_input, whole_blocks
from livestock_weight.models.layers.readout import PooledRegressor

PLACES = 32  # patches along a side; any further share the last one's position


class ViT(PooledRegressor):
    """RGB uint8 (B, H, W, 3) pictures to (B,) of the run's target."""

    def __init__(
        self, width: int = 1024, depth: int = 6, heads: int = 16, patch: int = 32, log_output: bool = False
    ) -> None:
        from timm.models.vision_transformer import Block  # takes seconds

        if min(width, depth, heads, patch) < 1 or width % heads:
            raise UserError("A size of the model is not valid.", "Give 1 or more, and a width that the heads divide.")
        super().__init__(width, log_output)
        self.patch, self.embed = patch, nn.Conv2d(1, width, patch, patch)
        self.rows, self.columns = (nn.Parameter(0.02 * torch.randn(PLACES, width)) for _ in range(2))
        self.class_token = nn.Parameter(0.02 * torch.randn(1, 1, width))
        self.blocks = nn.Sequential(*(Block(width, heads, mlp_ratio=2) for _ in range(depth)), nn.LayerNorm(width))

    def pool(self, *inputs: Tensor) -> Tensor:
        patches = self.embed(whole_blocks(grey_input(inputs[0]), self.patch)).permute(0, 2, 3, 1)
        rows, columns = (
            torch.arange(patches.shape[axis], device=patches.device).clamp(0, PLACES - 1) for axis in (1, 2)
        )
        tokens = (patches + self.rows[rows][:, None] + self.columns[columns]).flatten(1, 2)
        return self.blocks(torch.cat([self.class_token.expand(tokens.shape[0], -1, -1), tokens], 1))[:, 0]
