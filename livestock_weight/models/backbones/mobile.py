"""The first stages of one of timm's MobileNet-like classifiers, as a feature pyramid."""

from collections.abc import Sequence
from typing import Any

from torch import Tensor, nn

from livestock_weight.errors import unknown


class MobilePyramid(nn.Module):
    """Parameters keep timm's names, so that its ImageNet weights load as they are."""

    def __init__(self, name: str, taps: Sequence[int]) -> None:
        import timm  # takes seconds, and weight models do without it

        super().__init__()
        choices = timm.list_pretrained("mobilenetv[24]*")
        if name not in choices:
            raise unknown("backbone", name, choices)
        classifier: Any = timm.create_model(name)
        self.name, self.taps = name, tuple(taps)
        self.conv_stem, self.bn1 = classifier.conv_stem, classifier.bn1
        self.blocks = classifier.blocks[: max(taps) + 1]
        self.channels = [
            [layer for layer in self.blocks[tap].modules() if isinstance(layer, nn.BatchNorm2d)][-1].num_features
            for tap in taps
        ]

    def forward(self, images: Tensor) -> list[Tensor]:
        features, pyramid = self.bn1(self.conv_stem(images)), []
        for index, stage in enumerate(self.blocks):
            features = stage(features)
            if index in self.taps:
                pyramid.append(features)
        return pyramid
