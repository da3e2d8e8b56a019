"""CIEN, the contour information extraction network of the CIEN-LWEN paper.

Sizes and coordinate scales are those of the authors' release. Departures:
- The neck has plain convolutions, as the paper describes it; `neck={"deformable": True}` gives the release's.
- The offset and point-feature heads are computed only at the cells that are read, with the same result.
- Input is RGB with ImageNet's statistics, not BGR, so that ImageNet weights can be a start.
- Box coordinates have an epsilon. The first outline starts as a circle, and each refinement as a step of zero.
- No gradient passes through the places that a refinement samples: it only disturbs the stage before.
"""

from collections.abc import Mapping

import torch
from torch import Tensor, nn

from livestock_weight.models.backbones.mobile import MobilePyramid
from livestock_weight.models.layers.aggregation import DeepAggregation
from livestock_weight.models.layers.attention import ContourAttention
from livestock_weight.models.layers.centres import HEAT_PRIOR, STRIDE, Contours, find_peaks, heat_at
from livestock_weight.models.layers.outlines import unit_circle
from livestock_weight.models.layers.sampling import SparseHead


class CIEN(nn.Module):
    size_multiple = 32
    mean: Tensor
    deviation: Tensor

    def __init__(
        self,
        neck: Mapping[str, bool] | None = None,
        points: int = 128,
        training_stride: int = 1,
        max_animals: int = 100,
    ) -> None:
        """Training takes every `training_stride`th point. Attention treats points alike, so use still has them all."""
        super().__init__()
        self.points, self.training_stride, self.max_animals = points, training_stride, max_animals
        self.backbone = MobilePyramid("mobilenetv2_100.ra_in1k", taps=(1, 2, 3, 5))
        self.neck = DeepAggregation(self.backbone.channels, **(neck or {}))
        width = self.backbone.channels[0]
        self.heat = SparseHead(width, 256, 1)
        nn.init.constant_(self.heat.get_parameter("2.bias"), HEAT_PRIOR)
        self.offsets = SparseHead(width, 256, 2 * points)
        self.offsets.get_parameter("2.weight").data.zero_()
        self.offsets.get_parameter("2.bias").data = 0.4 * unit_circle(points).flatten()
        self.coarse_features, self.fine_features = SparseHead(width, 256, 254), SparseHead(width, 256, 254)
        self.coarse, self.fine = ContourAttention(), ContourAttention()
        self.register_buffer("mean", 255 * torch.tensor([0.485, 0.456, 0.406])[:, None, None], persistent=False)
        self.register_buffer("deviation", 255 * torch.tensor([0.229, 0.224, 0.225])[:, None, None], persistent=False)

    def forward(self, images: Tensor, cells: Tensor | None = None, min_score: Tensor | float = 0.1) -> Contours:
        """Outlines RGB uint8 (B, H, W, 3) images, at the given (K, 3) cells or else at the heat map's peaks."""
        features = self.neck(self.backbone((images.permute(0, 3, 1, 2).float() - self.mean) / self.deviation))
        heat = self.heat(features)[:, 0].float()
        if cells is None:
            cells = find_peaks(heat, min_score, self.max_animals)
        image, row, column = cells.unbind(1)
        centre = torch.stack([column, row], 1)[:, None].float()
        offsets = self.offsets.at(features, (image * heat.shape[1] + row) * heat.shape[2] + column)
        initial = centre + 10 * offsets.float().view(-1, self.points, 2)
        if self.training:
            phase = (row + column) % self.training_stride
            initial = initial.unflatten(1, (-1, self.training_stride))[torch.arange(len(cells)), :, phase]
        with_centre = torch.cat([centre, initial.detach()], 1)
        step = self.coarse(self.coarse_features.sample(features, image, with_centre), with_centre)
        coarse = initial.detach() + 4 * step[:, 1:]
        fine = coarse.detach() + self.fine(self.fine_features.sample(features, image, coarse.detach()), coarse)
        return Contours(heat, image, [STRIDE * stage for stage in (initial, coarse, fine)], heat_at(heat, cells))
