"""Any of timm's classifiers as a feature pyramid, and the input that its ImageNet weights expect."""

from typing import Any

import torch
from torch import Tensor, nn

from livestock_weight.errors import unknown
from livestock_weight.models.backbones import improved_resnet

IMPROVED = "improved_resnet"


def timm_pyramid(name: str, levels: int = 4) -> Any:
    """Gives the last `levels` maps, down to stride 32, whose widths are its `channels`."""
    import timm  # takes seconds, and models of outlines do without it

    choices = [IMPROVED, *timm.list_pretrained()]  # a name with a source, such as hf-hub:, would be fetched
    if name not in choices:
        raise unknown("backbone", name, choices, "Give a timm name with its tag, such as resnet50.tv_in1k.")
    source = improved_resnet.RELATIVE if name == IMPROVED else name
    pyramid: Any = timm.create_model(source, features_only=True, out_indices=tuple(range(-levels, 0)))
    if name == IMPROVED:
        improved_resnet.improve(pyramid)
        pyramid.imagenet_name = source
    if source.startswith("convnext"):  # its maps grow to hundreds, and its own detectors norm each one too
        pyramid.register_forward_hook(lambda _, __, maps: [_normed(each) for each in maps])
    pyramid.name, pyramid.channels = name, pyramid.feature_info.channels()
    return pyramid


def _normed(features: Tensor) -> Tensor:
    centred = features - features.mean(1, keepdim=True)
    return centred * (centred.square().mean(1, keepdim=True) + 1e-6).rsqrt()


class ImageNetInput(nn.Module):
    """RGB uint8 (B, H, W, 3) to standardised (B, 3, H, W)."""

    mean: Tensor
    deviation: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("mean", 255 * torch.tensor([0.485, 0.456, 0.406])[:, None, None], persistent=False)
        self.register_buffer("deviation", 255 * torch.tensor([0.229, 0.224, 0.225])[:, None, None], persistent=False)

    def forward(self, images: Tensor) -> Tensor:
        return (images.permute(0, 3, 1, 2).float() - self.mean) / self.deviation
