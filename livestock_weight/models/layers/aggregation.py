"""Iterative deep aggregation (Yu et al., 2018), wired as CenterNet's DLA-up neck."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional as F


class DeformableConv(nn.Module):
    """DCNv2. It starts with no offsets and an even mask."""

    def __init__(self, inputs: int, outputs: int) -> None:
        from torchvision.ops import DeformConv2d  # a slow import that the default neck does without

        super().__init__()
        self.conv = DeformConv2d(inputs, outputs, 3, padding=1)
        self.steering = nn.Conv2d(inputs, 27, 3, padding=1)
        for parameter in self.steering.parameters():
            nn.init.zeros_(parameter)

    def forward(self, features: Tensor) -> Tensor:
        steering = self.steering(features).float()
        with torch.autocast(features.device.type, enabled=False):  # torchvision has no bfloat16 kernel for it
            return self.conv(features.float(), steering[:, :18], steering[:, 18:].sigmoid())


class Merge(nn.Module):
    """Adds a coarse map into one that is `factor` times finer."""

    def __init__(self, coarse: int, fine: int, factor: int, deformable: bool) -> None:
        super().__init__()

        def block(inputs: int) -> nn.Module:
            conv = DeformableConv(inputs, fine) if deformable else nn.Conv2d(inputs, fine, 3, padding=1)
            return nn.Sequential(conv, nn.BatchNorm2d(fine), nn.ReLU(inplace=True))

        self.project, self.blend = block(coarse), block(fine)
        self.upsample = nn.ConvTranspose2d(fine, fine, 2 * factor, factor, factor // 2, groups=fine, bias=False)
        ramp = 1 - (torch.arange(2 * factor) - (factor - 0.5)).abs() / factor
        self.upsample.weight.data[:] = ramp[:, None] * ramp

    def forward(self, coarse: Tensor, fine: Tensor) -> Tensor:
        return self.blend(self._enlarge(self.project(coarse)) + fine)

    def _enlarge(self, features: Tensor) -> Tensor:
        if not torch.onnx.is_in_onnx_export():
            return self.upsample(features)
        # ONNX Runtime is slow at depthwise transposed convolutions, and fast at plain ones over zero-filled maps.
        factor, kernel = self.upsample.stride[0], self.upsample.weight.flip(2, 3)
        spread = F.interpolate(features, scale_factor=float(factor))
        rows, columns = (torch.arange(spread.shape[axis]) % factor == 0 for axis in (2, 3))
        before = 2 * factor - 1 - factor // 2
        padded = F.pad(spread * (rows[:, None] & columns), (before, factor // 2) * 2)
        return F.conv2d(padded, kernel, groups=self.upsample.groups)


class DeepAggregation(nn.Module):
    """Maps at strides 4, 8, 16 and 32 to one at stride 4, as wide as the first."""

    def __init__(self, channels: Sequence[int], deformable: bool = False) -> None:
        super().__init__()
        c4, c8, c16, c32 = channels
        plan = [(c32, c16, 2), *[(c16, c8, 2)] * 2, *[(c8, c4, 2)] * 4, (c16, c4, 4)]
        self.merges = nn.ModuleList(Merge(*widths, deformable) for widths in plan)

    def forward(self, pyramid: Sequence[Tensor]) -> Tensor:
        at4, at8, at16, at32 = pyramid
        deep16 = self.merges[0](at32, at16)
        middle8 = self.merges[1](at16, at8)
        deep8 = self.merges[2](deep16, middle8)
        for merge, coarse in zip(list(self.merges)[3:], (at8, middle8, deep8, deep8, deep16), strict=True):
            at4 = merge(coarse, at4)
        return at4
