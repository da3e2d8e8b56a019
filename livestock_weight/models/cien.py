"""CIEN, the contour information extraction network of the CIEN-LWEN paper.

Sizes and coordinate scales are those of the authors' release. Departures:
- The neck has plain convolutions, as the paper describes it; `neck={"deformable": True}` gives the release's.
- The offset and point-feature heads are computed only at the cells that are read, with the same result.
- Input is RGB with ImageNet's statistics, not BGR, so that ImageNet weights can be a start.
- Box coordinates have an epsilon. The first outline starts as a circle, and each refinement as a step of zero.
- No gradient passes through the places that a refinement samples: it only disturbs the stage before.
"""

from collections.abc import Mapping
from typing import cast

import torch
from torch import Tensor, nn

from livestock_weight.errors import unknown
from livestock_weight.models.backbones.mobile import MobilePyramid
from livestock_weight.models.layers.attention import ContourAttention
from livestock_weight.models.layers.centre_network import CentreNetwork
from livestock_weight.models.layers.centres import STRIDE, Contours
from livestock_weight.models.layers.deformation import CircularConvolutions, GlobalDeformation
from livestock_weight.models.layers.outlines import box_coordinates, unit_circle
from livestock_weight.models.layers.sampling import SparseHead

REFINEMENTS = ("attention", "global", "circular", "none")


class CIEN(CentreNetwork):
    def __init__(
        self,
        neck: Mapping[str, bool] | None = None,
        refinement: str = "attention",
        positions: bool = True,
        points: int = 128,
        training_stride: int = 1,
        max_animals: int = 100,
    ) -> None:
        """`refinement` and `positions`, the contour positional embedding, are the paper's ablations.

        Training takes every `training_stride`th point. Attention treats points alike, so use still has them all; the
        other refinements depend on the number of points, and always get every one.
        """
        if refinement not in REFINEMENTS:
            raise unknown("model.refinement", refinement, REFINEMENTS)
        super().__init__(MobilePyramid("mobilenetv2_100.ra_in1k", taps=(1, 2, 3, 5)), neck, max_animals)
        self.points, self.positions = points, positions and refinement != "global"
        self.training_stride = training_stride if refinement in ("attention", "none") else 1
        self.sees_centre = refinement != "circular"  # a ring has no place for it
        self.offsets = self.head(2 * points, 0.4 * unit_circle(points).flatten())
        self.point_features, self.refinements = nn.ModuleList(), nn.ModuleList()
        for tokens in (points + 1, points) if refinement != "none" else ():
            if refinement == "attention":
                channels, step = 256 - 2 * self.positions, nn.Sequential(ContourAttention())
            elif refinement == "global":
                channels, step = 64, GlobalDeformation(64, tokens, points)
            else:
                channels, step = 64, nn.Sequential(CircularConvolutions(64 + 2 * self.positions))
            self.point_features.append(self.head(channels))
            self.refinements.append(step)

    def forward(self, images: Tensor, cells: Tensor | None = None, min_score: Tensor | float = 0.1) -> Contours:
        """Outlines RGB uint8 (B, H, W, 3) images, at the given (K, 3) cells or else at the heat map's peaks."""
        found = self.find(images, cells, min_score)
        stages = [found.points + 10 * found.read(self.offsets).view(-1, self.points, 2)]
        if self.training:
            phase = found.cells[:, 1:].sum(1) % self.training_stride
            stages[0] = stages[0].unflatten(1, (-1, self.training_stride))[torch.arange(len(phase)), :, phase]
        count = self.points // self.training_stride if self.training else self.points
        for head, refinement, reach in zip(self.point_features, self.refinements, (4, 1), strict=False):
            contour = stages[-1].detach()
            places = torch.cat([found.points, contour], 1) if len(stages) == 1 and self.sees_centre else contour
            tokens = cast(SparseHead, head).sample(found.features, found.image_index, places)
            if self.positions:
                tokens = torch.cat([tokens, box_coordinates(places)], 2)
            stages.append(contour + reach * refinement(tokens)[:, -count:])
        return found.outlined([STRIDE * stage for stage in stages])
