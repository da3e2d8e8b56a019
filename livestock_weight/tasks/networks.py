"""Trained models behind the plain signatures that are exported, and a way to call them on NumPy arrays."""

import numpy as np
import torch
from torch import Tensor, nn


class ContourNetwork(nn.Module):
    """uint8 (B, H, W, 3) images and a threshold to (K, N, 2) contours, (K,) scores and (K,) image numbers."""

    def __init__(self, model: nn.Module) -> None:
        super().__init__()
        self.model = model

    def forward(self, images: Tensor, min_score: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        found = self.model(images, min_score=min_score)
        kept = (found.scores >= min_score).nonzero()[:, 0]
        return found.stages[-1][kept], found.scores[kept], found.image_index[kept]


class WeightNetwork(nn.Module):
    """(K, N, 2) outlines and (K, 2) frame sizes to (K,) kg."""

    def __init__(self, model: nn.Module) -> None:
        super().__init__()
        self.model = model

    def forward(self, contours: Tensor, image_size: Tensor) -> tuple[Tensor]:
        if not torch.onnx.is_in_onnx_export():
            return (self.model(contours, image_size),)
        # ONNX Runtime cannot take an empty batch through every layer, so a spare outline goes along.
        contours = torch.cat([contours, contours.new_zeros(1, contours.shape[1], 2)])
        return (self.model(contours, torch.cat([image_size, image_size.new_ones(1, 2)]))[:-1],)


class OnTorch:
    def __init__(self, network: nn.Module) -> None:
        self.network, self.device = network, next(network.parameters()).device
        self.on_gpu = self.device.type == "cuda"

    def __call__(self, *arrays: np.ndarray) -> list[np.ndarray]:
        with torch.no_grad():
            outputs = self.network(*(torch.tensor(array, device=self.device) for array in arrays))
        return [output.cpu().numpy() for output in outputs]


NETWORKS = {"segmentation": ContourNetwork, "regression": WeightNetwork}
