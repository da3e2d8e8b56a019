"""DANCE (Liu et al., 2021): FCOS boxes, drawn in by three snakes that an edge map slows near the boundary.

Departures: FCOS is torchvision's head, without the training-only extreme-point branch; a contour is matched to its
label at the four extreme points, not at every touch of the box; edges are learned at stride 4, as a share of each cell.
The MobileNet setup was never published: here it is MobileNetV2 in ResNet's place.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from torchvision.models.detection.fcos import FCOSHead
from torchvision.ops import generalized_box_iou_loss, sigmoid_focal_loss
from torchvision.ops.feature_pyramid_network import LastLevelP6P7

from livestock_weight.losses.correspondence import between_knots, extreme_vertices, pick
from livestock_weight.models.layers.boxes import STRIDES, WIDTH, BoxNetwork, locations
from livestock_weight.models.layers.centres import STRIDE, Contours
from livestock_weight.models.layers.deformation import CircularConvolutions
from livestock_weight.models.layers.outlines import box_coordinates
from livestock_weight.models.layers.sampling import sample_map
from livestock_weight.models.layers.truth import Truth

POINTS = 196


def _conv(inputs: int = WIDTH, outputs: int = WIDTH, groups: int = 32) -> list[nn.Module]:
    return [nn.Conv2d(inputs, outputs, 3, padding=1, bias=False), nn.GroupNorm(groups, outputs), nn.ReLU(inplace=True)]


def _to_stride_4(doublings: int) -> nn.Module:
    steps = [layer for _ in range(doublings) for layer in (*_conv(), nn.Upsample(scale_factor=2, mode="bilinear"))]
    return nn.Sequential(*(steps or _conv()))


class DANCE(BoxNetwork):
    extra_targets = ("masks",)

    def __init__(self, backbone: str = "resnet50.tv_in1k", outlines_a_step: int = 100, max_animals: int = 100) -> None:
        """The snakes learn from at most `outlines_a_step` of a batch's animals."""
        super().__init__(backbone, 4, LastLevelP6P7(WIDTH, WIDTH), max_animals)
        self.outlines_a_step, self.fcos = outlines_a_step, FCOSHead(WIDTH, num_anchors=1, num_classes=1)
        nn.init.constant_(self.fcos.regression_head.bbox_reg.bias, 3)  # at 0, the ReLU after it starts half dead
        self.fusion = nn.ModuleList(_to_stride_4(doublings) for doublings in range(4))
        self.edges = nn.Sequential(*_conv(), nn.Conv2d(WIDTH, 1, 1), nn.Sigmoid())
        self.attention = nn.Sequential(
            *_conv(1, 32, 4), *_conv(32, 32, 4), nn.Conv2d(32, 1, 3, padding=1), nn.Sigmoid()
        )
        self.point_features = nn.Sequential(*_conv(), *_conv())
        self.snakes = nn.ModuleList(CircularConvolutions(WIDTH + 2) for _ in range(3))

    def _detect(self, levels: list[Tensor]) -> tuple[Tensor, Tensor, Tensor]:
        """(B, P, 4) boxes, and (B, P) logits of an animal and of its centre."""
        (centres, strides), outputs = locations(levels[1:]), self.fcos(levels[1:])
        sides = outputs["bbox_regression"].float() * strides
        boxes = torch.cat([centres - sides[..., :2], centres + sides[..., 2:]], 2)
        return boxes, outputs["cls_logits"][..., 0].float(), outputs["bbox_ctrness"][..., 0].float()

    def _evolve(self, levels: list[Tensor], image_index: Tensor, boxes: Tensor) -> tuple[list[Tensor], Tensor]:
        """The box and the three contours, and the (B, 1, H / 4, W / 4) edge map."""
        fused = torch.stack([enlarge(level) for enlarge, level in zip(self.fusion, levels, strict=False)]).sum(0)
        edges, features = self.edges(fused).float(), self.point_features(fused)
        attention, sizes = self.attention(1 - edges), (boxes[:, 2:] - boxes[:, :2]).clamp_min(1)[:, None]
        stages = [boxes[:, None, :2] + _around_box(sizes)]
        for number, snake in enumerate(self.snakes):
            fixed = stages[-1].detach()
            seen = torch.cat([sample_map(features, image_index, fixed / STRIDE), box_coordinates(fixed)], 2)
            damping = sample_map(attention, image_index, fixed / STRIDE) if number else 1
            stages.append(stages[-1] + snake(seen).tanh() * sizes * damping)
        return stages, edges

    def forward(self, images: Tensor, min_score: Tensor | float = 0.1) -> Contours:
        levels = list(self.pyramid(images).values())
        boxes, animal, centre = self._detect(levels)
        scores = (animal.sigmoid() * centre.sigmoid()).sqrt()
        image, location = self.choose(boxes, scores, min_score, 0.6)
        return Contours(None, image, self._evolve(levels, image, boxes[image, location])[0], scores[image, location])

    def losses(self, images: Tensor, truth: Truth) -> dict[str, Tensor]:
        assert truth.masks is not None
        levels = list(self.pyramid(images).values())
        losses = _fcos_losses(*self._detect(levels), *locations(levels[1:]), truth)
        if not len(truth.cells):
            return losses
        some = torch.randperm(len(truth.cells))[: self.outlines_a_step]
        boxes, outlines = truth.boxes[some], truth.outlines[some]
        stages, edges = self._evolve(levels, truth.image_index[some], boxes)
        knots, sizes = extreme_vertices(outlines), (boxes[:, 2:] - boxes[:, :2])[:, None]
        places = (pick(outlines, knots)[:, :, None] - stages[0][:, None]).square().sum(3).argmin(2) / POINTS
        errors = (torch.stack(stages[1:]) - between_knots(outlines, knots, places, POINTS)) / sizes
        masks = truth.masks[:, None].float()
        rims = F.avg_pool2d(F.max_pool2d(masks, 3, 1, 1) - masks, STRIDE) * STRIDE
        wanted = torch.zeros_like(edges).index_add_(0, truth.image_index, rims).clamp_max(1)
        return losses | {
            "edges": 1 - 2 * (edges * wanted).sum() / (edges.square().sum() + wanted.square().sum() + 1e-6),
            "snakes": F.smooth_l1_loss(errors, torch.zeros_like(errors), beta=0.11),
        }


def _around_box(sizes: Tensor) -> Tensor:
    """(K, 1, 2) widths and heights to (K, 196, 2) points, evenly spaced and clockwise from the top left corner."""
    width, height = sizes[..., 0], sizes[..., 1]
    along = torch.arange(POINTS, device=sizes.device) / POINTS * 2 * (width + height)

    def side(start: Tensor | float, length: Tensor) -> Tensor:
        return torch.minimum((along - start).clamp_min(0), length)

    x, y = side(0.0, width) - side(width + height, width), side(width, height) - side(2 * width + height, height)
    return torch.stack([x, y], 2)


def _fcos_losses(
    boxes: Tensor, animal: Tensor, centre: Tensor, centres: Tensor, strides: Tensor, truth: Truth
) -> dict[str, Tensor]:
    """A location learns the smallest box that it is near the middle of, if that box suits its level."""
    labelled = truth.boxes[:, None]
    sides = torch.cat([centres - labelled[..., :2], labelled[..., 2:] - centres], 2)  # (K, P, 4)
    stride, longest = strides[:, 0], sides.amax(2)
    suits = ((longest > 4 * stride) | (stride == STRIDES[0])) & ((longest <= 8 * stride) | (stride == STRIDES[-1]))
    central = ((sides[..., :2] - sides[..., 2:]).abs().amax(2) < 3 * stride) & (sides.amin(2) > 0)
    areas = torch.where(suits & central, (labelled[..., 2:] - labelled[..., :2]).prod(2), torch.inf)
    owners = truth.cells.new_full(animal.shape, -1)
    for image in truth.image_index.unique():
        smallest, owner = areas.masked_fill((truth.image_index != image)[:, None], torch.inf).min(0)
        owners[image] = torch.where(smallest.isfinite(), owner, -1)
    positive = owners >= 0
    misses = sigmoid_focal_loss(animal, positive.float()) * (positive | truth.counted_at(centres))
    losses = {"classes": misses.sum() / positive.sum().clamp_min(1)}
    if not positive.any():
        return losses
    pairs = sides[owners[positive], positive.nonzero()[:, 1]].view(-1, 2, 2)
    centreness = (pairs.amin(1) / pairs.amax(1)).prod(1).sqrt()
    box_errors = generalized_box_iou_loss(boxes[positive], truth.boxes[owners[positive]])
    return losses | {
        "boxes": (box_errors * centreness).sum() / centreness.sum(),
        "centreness": F.binary_cross_entropy_with_logits(centre[positive], centreness),
    }
