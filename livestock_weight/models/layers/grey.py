"""The input of the backfat paper's networks."""

import torch
from torch import Tensor
from torch.nn import functional as F


def grey_input(images: Tensor) -> Tensor:
    """RGB uint8 (B, H, W, 3) to standardised grey (B, 1, H, W), with OpenCV's shares of the colours."""
    colours = images.float()
    grey = 0.299 * colours[..., :1] + 0.587 * colours[..., 1:2] + 0.114 * colours[..., 2:]
    return (grey.permute(0, 3, 1, 2) - 114) / 58


def whole_blocks(features: Tensor, block: int) -> Tensor:
    """Padded so that blocks of this side leave no edge out. An export has to be ready for any size."""
    if torch.jit.is_tracing() or any(side % block for side in features.shape[2:]):
        return F.pad(features, (0, block - 1, 0, block - 1))
    return features
