"""The CIEN-LWEN paper's ResNet and MobileNet: a backbone over one animal, alone in its frame.

The head was never published. LWEN's gives both of the paper's parameter counts.
"""

from torch import Tensor

from livestock_weight.models.backbones.pyramid import ImageNetInput, timm_pyramid
from livestock_weight.models.layers.readout import PooledRegressor


class ImageCNN(PooledRegressor):
    """RGB uint8 (B, H, W, 3) silhouettes to (B,) kg."""

    def __init__(self, backbone: str = "resnet18.tv_in1k", log_output: bool = False) -> None:
        pyramid = timm_pyramid(backbone, levels=1)
        super().__init__(pyramid.channels[0], log_output)
        self.standardise, self.backbone = ImageNetInput(), pyramid

    def pool(self, *inputs: Tensor) -> Tensor:
        return self.backbone(self.standardise(inputs[0]))[0].mean((2, 3))
