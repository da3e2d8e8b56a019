"""E2EC (Zhang et al., 2022): a learned first contour, a global deformation, then three snakes.

Departures: dynamic matching is on from the first step, and finds nearest places exactly; snakes read centred
coordinates, with no gradient through them; the neck is deformable only if asked.
"""

from collections.abc import Mapping

import torch
from torch import Tensor
from torch.nn import functional as F

from livestock_weight.losses import focal_loss
from livestock_weight.losses.correspondence import between_knots, nearest_on_edges, pick
from livestock_weight.models.backbones.pyramid import timm_pyramid
from livestock_weight.models.layers.centre_network import CentreNetwork, Centres
from livestock_weight.models.layers.centres import STRIDE, Contours
from livestock_weight.models.layers.deformation import Evolution, GlobalDeformation
from livestock_weight.models.layers.outlines import unit_circle
from livestock_weight.models.layers.truth import Truth

POINTS = 128


class E2EC(CentreNetwork):
    extra_targets = ("corners",)

    def __init__(
        self, backbone: str = "dla34.in1k", neck: Mapping[str, bool] | None = None, max_animals: int = 100
    ) -> None:
        super().__init__(timm_pyramid(backbone), neck, max_animals)
        self.offsets = self.head(2 * POINTS, 0.6 * unit_circle(POINTS).flatten())
        self.point_features, self.deformation = self.head(64), GlobalDeformation(64, POINTS + 1, POINTS)
        self.evolution = Evolution(self.width)

    def forward(self, images: Tensor, min_score: Tensor | float = 0.1) -> Contours:
        found = self.find(images, None, min_score)
        return found.outlined(self._stages(found))

    def _stages(self, found: Centres) -> list[Tensor]:
        initial = found.points + 10 * found.read(self.offsets).view(-1, POINTS, 2)
        places = torch.cat([found.points, initial.detach()], 1)
        seen = self.point_features.sample(found.features, found.image_index, places)
        coarse = STRIDE * (initial.detach() + 4 * self.deformation(seen))
        return [STRIDE * initial, coarse, *self.evolution(found.features, found.image_index, coarse.detach())]

    def losses(self, images: Tensor, truth: Truth) -> dict[str, Tensor]:
        found = self.find(images, truth.cells)
        losses = {"heat": focal_loss(found.heat, truth.heat, truth.counted)}
        if not len(truth.cells):
            return losses
        *stages, last = self._stages(found)
        with torch.autocast(images.device.type, enabled=False):
            target = _aligned_to_four_directions(truth)
            initial, coarse, first, second = (F.smooth_l1_loss(stage, target) for stage in stages)
            matching = _dynamic_matching(stages[-1].detach(), last, truth)
        return losses | {"initial": initial, "coarse": coarse, "snakes": (first + second + matching) / 3}


def _aligned_to_four_directions(truth: Truth) -> Tensor:
    centres = truth.boxes.view(-1, 2, 2).mean(1, keepdim=True)
    directions = unit_circle(4).to(centres.device)
    knots = (F.normalize(truth.outlines - centres, dim=2) @ directions.T).argmax(1)
    return between_knots(truth.outlines, knots, (torch.arange(4).to(centres) / 4).expand_as(knots), POINTS)


def _dynamic_matching(before: Tensor, contour: Tensor, truth: Truth) -> Tensor:
    """Each point goes to the outline, and each of the outline's corners draws a point. `before` chooses the pairs."""
    assert truth.corners is not None
    drawn = pick(contour, torch.cdist(truth.outlines, before).argmin(2))
    to_corners = F.smooth_l1_loss(drawn[truth.corners], truth.outlines[truth.corners], reduction="sum")
    to_outline = F.smooth_l1_loss(contour, nearest_on_edges(before, truth.outlines))
    return (to_outline + to_corners / (2 * truth.corners.sum() + 1)) / 2
