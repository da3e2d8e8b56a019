"""CNN-ViT: Li, Yu, Xu et al., "Non-Contact Measurement of Pregnant Sows' Backfat Thickness Based on a Hybrid CNN-ViT
Model". One Pre-local Unit (PLU), one Lightweight ViT (LViT) and one Inverted Residual Unit (IRU).

The paper gives widths, and refers to CMT for the rest. No code was released. Where it is silent:
- The PLU's first three kernels are 3x3, and its fourth is 1x1 inside the residual; patches are 4x4. A 3x3 fourth layer
  would alone have more than the paper's 0.39 M parameters.
- The relative position bias is looked up by offset, so that one model takes images of any shape.
- An ablation drops its block and keeps every other width. The paper's have more parameters, in widths that it omits.
The laptop recipe also departs in `stride` and `reduction`, which suit its smaller pictures.
"""

import torch
from torch import Tensor, nn

from livestock_weight.errors import UserError
from livestock_weight.models.layers.grey import grey_input, whole_blocks
from livestock_weight.models.layers.readout import PooledRegressor

PATCH = 4  # cells of the PLU's map, a side
REACH = 24  # patches; larger offsets share a bias


def _conv(inputs: int, outputs: int, kernel: int, stride: int = 1, groups: int = 1, act: bool = True) -> nn.Module:
    conv = nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, groups=groups, bias=False)
    return nn.Sequential(conv, nn.BatchNorm2d(outputs), nn.GELU() if act else nn.Identity())


class PreLocalUnit(nn.Module):
    """Four convolutions, of which the last is a residual (Eq. 1)."""

    def __init__(self, first: int, second: int, third: int, fourth: int, stride: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            _conv(1, first, 2 * stride - 1, stride), _conv(first, second, 3), _conv(second, third, 3)
        )
        self.residual = _conv(third, fourth, 1)
        self.shortcut = nn.Identity() if third == fourth else _conv(third, fourth, 1, act=False)

    def forward(self, images: Tensor) -> Tensor:
        features = self.layers(images)
        return self.shortcut(features) + self.residual(features)


class LightweightViT(nn.Module):
    """A depthwise residual, then attention to keys and values that are `reduction` times coarser (Eqs. 2 to 4)."""

    def __init__(self, width: int, heads: int, reduction: int) -> None:
        super().__init__()
        self.heads, self.reduction = heads, reduction
        self.local, self.norm = nn.Conv2d(width, width, 3, padding=1, groups=width), nn.LayerNorm(width)
        self.qkv, self.mix = nn.Linear(width, 3 * width), nn.Linear(width, width)
        self.shrink = nn.Conv2d(2 * width, 2 * width, reduction, reduction, groups=2 * width)
        self.position = nn.Parameter(0.02 * torch.randn(heads, 2 * REACH + 1, 2 * REACH + 1))

    def forward(self, features: Tensor) -> Tensor:
        features = features + self.local(features)
        projected, width = self.qkv(self.norm(features.permute(0, 2, 3, 1))).permute(0, 3, 1, 2), self.mix.in_features
        coarse = self.shrink(whole_blocks(projected[:, width:], self.reduction))
        query, key, value = (  # (B, heads, channels, places)
            each.reshape(-1, self.heads, width // self.heads, each.shape[2] * each.shape[3])
            for each in (projected[:, :width], coarse[:, :width], coarse[:, width:])
        )
        scores = query.transpose(2, 3) @ key * (width // self.heads) ** -0.5 + self.bias(features, coarse)
        attended = self.mix((scores.softmax(3) @ value.transpose(2, 3)).transpose(1, 2).flatten(2))
        return features + attended.transpose(1, 2).reshape(features.shape)

    def bias(self, fine: Tensor, coarse: Tensor) -> Tensor:
        """(heads, queries, keys), by each query's offset from the middle of each key's block."""

        def offsets(axis: int) -> Tensor:
            queries, keys = (torch.arange(each.shape[axis], device=each.device) for each in (fine, coarse))
            return (queries[:, None] - keys * self.reduction - self.reduction // 2).clamp(-REACH, REACH) + REACH

        places = offsets(2)[:, None, :, None] * (2 * REACH + 1) + offsets(3)[None, :, None, :]
        return self.position.flatten(1)[:, places.flatten(2).flatten(0, 1)]


class InvertedResidualUnit(nn.Module):
    """Eq. 5, inside CMT's own residual."""

    def __init__(self, width: int, expansion: float) -> None:
        super().__init__()
        wide = round(width * expansion)
        self.widen, self.depthwise = _conv(width, wide, 1), _conv(wide, wide, 3, groups=wide)
        self.narrow = _conv(wide, width, 1, act=False)

    def forward(self, features: Tensor) -> Tensor:
        wide = self.widen(features)
        return features + self.narrow(self.depthwise(wide) + wide)


class CNNViT(PooledRegressor):
    """RGB uint8 (B, H, W, 3) pictures, of which it sees the grey, to (B,) of the run's target."""

    def __init__(
        self,
        kernels1: int = 128,
        kernels2: int = 32,
        kernels3: int = 256,
        kernels4: int = 256,
        width: int = 46,
        heads: int = 1,
        reduction: int = 8,
        expansion: float = 3.6,
        features: int = 128,
        stride: int = 2,
        plu: bool = True,
        lvit: bool = True,
        iru: bool = True,
        log_output: bool = False,
    ) -> None:
        sizes = kernels1, kernels2, kernels3, kernels4, width, heads, reduction, width * expansion, features, stride
        if min(sizes) < 1 or width % heads:
            raise UserError("A size of the model is not valid.", "Give 1 or more, and a width that the heads divide.")
        super().__init__(width, log_output, features)
        self.plu = PreLocalUnit(kernels1, kernels2, kernels3, kernels4, stride) if plu else nn.Identity()
        self.patch = PATCH if plu else PATCH * stride
        self.embed = nn.Sequential(
            nn.Conv2d(kernels4 if plu else 1, width, self.patch, self.patch, bias=False), nn.BatchNorm2d(width)
        )
        self.lvit = LightweightViT(width, heads, reduction) if lvit else nn.Identity()
        self.iru = InvertedResidualUnit(width, expansion) if iru else nn.Identity()

    def pool(self, *inputs: Tensor) -> Tensor:
        patches = self.embed(whole_blocks(self.plu(grey_input(inputs[0])), self.patch))
        return self.iru(self.lvit(patches)).mean((2, 3))
