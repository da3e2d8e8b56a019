"""The input of the backfat paper's networks."""

from torch import Tensor


def grey_input(images: Tensor) -> Tensor:
    """RGB uint8 (B, H, W, 3) to standardised grey (B, 1, H, W), with OpenCV's shares of the colours."""
    colours = images.float()
    grey = 0.299 * colours[..., :1] + 0.587 * colours[..., 1:2] + 0.114 * colours[..., 2:]
    return (grey.permute(0, 3, 1, 2) - 114) / 58
