"""The trunk of CIEN, E2EC and DeepSnake: a backbone, an aggregation neck and CenterNet's heat map."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from livestock_weight.models.backbones.pyramid import ImageNetInput
from livestock_weight.models.layers.aggregation import DeepAggregation
from livestock_weight.models.layers.centres import HEAT_PRIOR, Contours, find_peaks, heat_at
from livestock_weight.models.layers.sampling import SparseHead


class Centres(NamedTuple):
    features: Tensor  # (B, C, H / 4, W / 4)
    heat: Tensor  # (B, H / 4, W / 4) logits
    cells: Tensor  # (K, 3) image, row, column

    @property
    def image_index(self) -> Tensor:
        return self.cells[:, 0]

    @property
    def points(self) -> Tensor:
        """(K, 1, 2) x and y, in cells."""
        return torch.stack([self.cells[:, 2], self.cells[:, 1]], 1)[:, None].float()

    def read(self, head: SparseHead) -> Tensor:
        image, row, column = self.cells.unbind(1)
        return head.at(self.features, (image * self.heat.shape[1] + row) * self.heat.shape[2] + column).float()

    def outlined(self, stages: list[Tensor]) -> Contours:
        return Contours(self.heat, self.image_index, stages, heat_at(self.heat, self.cells))


class CentreNetwork(nn.Module):
    size_multiple = 32

    def __init__(self, backbone: Any, neck: Mapping[str, bool] | None, max_animals: int) -> None:
        super().__init__()
        self.max_animals, self.width = max_animals, backbone.channels[0]
        self.standardise, self.backbone = ImageNetInput(), backbone
        self.neck = DeepAggregation(backbone.channels, **(neck or {}))
        self.heat = self.head(1, HEAT_PRIOR)

    def head(self, outputs: int, start: Tensor | float | None = None) -> SparseHead:
        """`start` is its bias; with a tensor, that is all that it gives at first."""
        head = SparseHead(self.width, 256, outputs)
        if start is not None:
            head.get_parameter("2.bias").data[:] = start
        if isinstance(start, Tensor):
            head.get_parameter("2.weight").data.zero_()
        return head

    def find(self, images: Tensor, cells: Tensor | None, min_score: Tensor | float = 0.1) -> Centres:
        """In RGB uint8 (B, H, W, 3) images: the given (K, 3) cells, or else the heat map's peaks."""
        features = self.neck(self.backbone(self.standardise(images)))
        heat = self.heat(features)[:, 0].float()
        return Centres(features, heat, find_peaks(heat, min_score, self.max_animals) if cells is None else cells)
