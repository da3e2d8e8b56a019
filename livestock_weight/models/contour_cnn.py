"""The CIEN-LWEN paper's ResNet_1D and MobileNet_1D: the image networks with kernels one row high, over an outline.

Neither was published. These have the paper's parameter counts, and read LWEN's four numbers a point.
"""

import torch
from torch import Tensor, nn

from livestock_weight.models.backbones.pyramid import timm_pyramid
from livestock_weight.models.layers.outlines import ordered_coordinates
from livestock_weight.models.layers.readout import PooledRegressor


class ContourCNN(PooledRegressor):
    """(B, N, 2) polygons in pixels and (B, 2) frame width and height, to (B,) kg."""

    def __init__(self, backbone: str = "resnet18.a1_in1k", points: int = 128, log_output: bool = False) -> None:
        layers = timm_pyramid(backbone, levels=1)
        super().__init__(layers.channels[0], log_output)
        self.points, self.layers = points, layers
        for conv in layers.modules():
            if isinstance(conv, nn.Conv2d):
                outputs, inputs, _, kernel = conv.weight.shape
                conv.weight = nn.Parameter(torch.empty(outputs, 4 if inputs == 3 else inputs, 1, kernel))
                conv.kernel_size, conv.padding = (1, kernel), (0, kernel // 2)
                nn.init.kaiming_normal_(conv.weight)

    def pool(self, *inputs: Tensor) -> Tensor:
        row = ordered_coordinates(inputs[0], inputs[1], self.points).transpose(1, 2)[:, :, None]
        return self.layers(row)[0].mean((2, 3))
