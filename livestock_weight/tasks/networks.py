"""Trained models behind the plain signatures that are exported, and a way to call them on NumPy arrays."""

import numpy as np
import torch
from torch import Tensor, nn


class ContourNetwork(nn.Module):
    """uint8 (B, H, W, 3) images and a threshold to (K, N, 2) contours, (K,) scores and (K,) image numbers.

    A model of masks gives the corners of K boxes as its contours, and then (K, M, M) masks. A model of keypoints
    gives those corners, and then (K, P, 4) keypoints.
    """

    def __init__(self, model: nn.Module) -> None:
        super().__init__()
        self.model = model

    def forward(self, images: Tensor, min_score: Tensor) -> tuple[Tensor, ...]:
        found = self.model(images, min_score=min_score)
        kept = (found.scores >= min_score).nonzero()[:, 0]
        outputs = found.stages[-1], found.scores, found.image_index, found.masks, found.keypoints
        return tuple(each[kept] for each in outputs if each is not None)


class WeightNetwork(nn.Module):
    """(K, N, 2) outlines and (K, 2) frame sizes, or uint8 (K, H, W, 3) silhouettes, to (K,) kg."""

    def __init__(self, model: nn.Module) -> None:
        super().__init__()
        self.model = model

    def forward(self, *inputs: Tensor) -> tuple[Tensor]:
        if not torch.onnx.is_in_onnx_export() or len(inputs) == 1:
            return (self.model(*inputs),)
        # ONNX Runtime cannot take an empty batch through every layer, so a spare outline goes along.
        contours, image_size = inputs
        contours = torch.cat([contours, contours.new_zeros(1, contours.shape[1], 2)])
        return (self.model(contours, torch.cat([image_size, image_size.new_ones(1, 2)]))[:-1],)


class PartsNetwork(nn.Module):
    """(B, N, 3) points to (B, N, parts) logits."""

    def __init__(self, model: nn.Module) -> None:
        super().__init__()
        self.model = model

    def forward(self, points: Tensor) -> tuple[Tensor]:
        return (self.model(points),)


class OnTorch:
    def __init__(self, network: nn.Module) -> None:
        self.network, self.device = network, next(network.parameters()).device
        self.on_gpu = self.device.type == "cuda"

    def __call__(self, *arrays: np.ndarray) -> list[np.ndarray]:
        with torch.no_grad():
            outputs = self.network(*(torch.tensor(array, device=self.device) for array in arrays))
        return [output.cpu().numpy() for output in outputs]


NETWORKS = {
    "segmentation": ContourNetwork,
    "keypoints": ContourNetwork,
    "regression": WeightNetwork,
    "parts": PartsNetwork,
}
