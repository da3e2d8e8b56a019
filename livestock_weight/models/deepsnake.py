"""DeepSnake (Peng et al., 2020): a box, its extreme points by one snake, their octagon, then three snakes.

Departures: all three snakes are supervised, as its paper says and its release does not; snakes read centred
coordinates, with no gradient through them; the neck is deformable only if asked.
"""

from collections.abc import Mapping

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from livestock_weight.losses import focal_loss
from livestock_weight.losses.correspondence import pick
from livestock_weight.models.backbones.pyramid import timm_pyramid
from livestock_weight.models.layers.centre_network import CentreNetwork, Centres
from livestock_weight.models.layers.centres import STRIDE, Contours
from livestock_weight.models.layers.deformation import CircularConvolutions, Evolution, with_places
from livestock_weight.models.layers.outlines import resample_evenly
from livestock_weight.models.layers.sampling import sample_map
from livestock_weight.models.layers.truth import Truth

POINTS, DIAMOND_SIDE = 128, 10


class DeepSnake(CentreNetwork):
    def __init__(
        self, backbone: str = "dla34.in1k", neck: Mapping[str, bool] | None = None, max_animals: int = 100
    ) -> None:
        super().__init__(timm_pyramid(backbone), neck, max_animals)
        self.size = self.head(2, torch.full((2,), 8.0))
        self.join, self.extremes = nn.Linear(2 * self.width, 64), CircularConvolutions(66)
        self.evolution = Evolution(self.width)

    def forward(self, images: Tensor, min_score: Tensor | float = 0.1) -> Contours:
        found = self.find(images, None, min_score)
        octagon = _octagon(STRIDE * self._extreme_points(found, found.points, found.read(self.size).clamp_min(1)))
        return found.outlined([octagon, *self.evolution(found.features, found.image_index, octagon)])

    def _extreme_points(self, found: Centres, centres: Tensor, sizes: Tensor) -> Tensor:
        """Boxes as (K, 1, 2) centres and (K, 2) sizes to (K, 4, 2) top, right, bottom and left points, all in cells."""
        corners = centres.new_tensor([[0, -0.5], [0.5, 0], [0, 0.5], [-0.5, 0]])
        share = torch.arange(DIAMOND_SIDE, device=centres.device)[:, None] / DIAMOND_SIDE
        unit = (corners[:, None] * (1 - share) + corners.roll(-1, 0)[:, None] * share).flatten(0, 1)
        diamond = centres + sizes[:, None] * unit
        seen, middle = (sample_map(found.features, found.image_index, each) for each in (diamond, centres))
        joined = self.join(torch.cat([seen, middle.expand_as(seen)], 2))
        step = self.extremes(with_places(joined, diamond))
        return (diamond + step)[:, ::DIAMOND_SIDE]

    def losses(self, images: Tensor, truth: Truth) -> dict[str, Tensor]:
        """Each stage starts from the label's box or extreme points, not from the stage before."""
        found = self.find(images, truth.cells)
        losses = {"heat": focal_loss(found.heat, truth.heat, truth.counted)}
        if not len(truth.cells):
            return losses
        low, high = (truth.boxes / STRIDE).split(2, 1)
        extremes = _labelled_extremes(truth.outlines)
        octagon = _octagon(extremes)
        start = (truth.outlines - octagon[:, :1]).square().sum(2).argmin(1, keepdim=True)
        target = pick(truth.outlines, (start + torch.arange(POINTS, device=start.device)) % POINTS)
        guessed = self._extreme_points(found, (low + high)[:, None] / 2, high - low)
        stages = torch.stack(self.evolution(found.features, found.image_index, octagon))
        return losses | {
            "size": F.smooth_l1_loss(found.read(self.size), high - low),
            "extremes": F.smooth_l1_loss(guessed, extremes / STRIDE),
            "snakes": F.smooth_l1_loss(stages, target.expand_as(stages)),
        }


def _labelled_extremes(outlines: Tensor) -> Tensor:
    """The middle of the stretch that lies within 2% of each side of the box."""
    low, high = outlines.amin(1, keepdim=True), outlines.amax(1, keepdim=True)
    points = []
    for side, axis in ((low, 1), (high, 0), (high, 1), (low, 0)):
        near = ((outlines - side).abs() <= 0.02 * (high - low))[..., axis, None]
        point = (torch.where(near, outlines, high).amin(1) + torch.where(near, outlines, low).amax(1)) / 2
        point[:, axis] = side[:, 0, axis]
        points.append(point)
    return torch.stack(points, 1)


def _octagon(extremes: Tensor) -> Tensor:
    """Each extreme point drawn out along its side of the box by an eighth of that side each way, as 128 points."""
    low, high = extremes.amin(1, keepdim=True), extremes.amax(1, keepdim=True)
    reach = extremes.new_tensor([[1, 0], [0, 1], [-1, 0], [0, -1]]) * (high - low) / 8
    corners = torch.stack([extremes - reach, extremes + reach], 2).flatten(1, 2)
    return resample_evenly(torch.minimum(torch.maximum(corners, low), high), POINTS)
