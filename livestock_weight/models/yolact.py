"""YOLACT (Bolya et al., 2019): anchors whose coefficients mix shared prototype masks.

Departures: the pyramid is torchvision's, with nearest upsampling and no ReLU; anchors have the three intended shapes,
which the release makes square; suppression is the ordinary kind; each mask is computed only inside its box.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from torchvision.models.detection._utils import BoxCoder, Matcher
from torchvision.ops import box_iou
from torchvision.ops.feature_pyramid_network import LastLevelP6P7

from livestock_weight.models.layers.boxes import WIDTH, BoxNetwork, by_location, locations
from livestock_weight.models.layers.centres import STRIDE, Contours
from livestock_weight.models.layers.sampling import sample_map
from livestock_weight.models.layers.truth import Truth

PROTOTYPES, MASK_SIDE, MASKS_AN_IMAGE = 32, 40, 100
SHAPES = ((1.0, 1.0), (0.5**0.5, 2**0.5), (2**0.5, 0.5**0.5))


def _conv() -> list[nn.Module]:
    return [nn.Conv2d(WIDTH, WIDTH, 3, padding=1), nn.ReLU(inplace=True)]


class YOLACT(BoxNetwork):
    extra_targets = ("masks",)

    def __init__(self, backbone: str = "resnet50.tv_in1k", max_animals: int = 100) -> None:
        super().__init__(backbone, 3, LastLevelP6P7(WIDTH, WIDTH), max_animals)
        enlarge, last = nn.Upsample(scale_factor=2, mode="bilinear"), nn.Conv2d(WIDTH, PROTOTYPES, 1)
        self.prototypes = nn.Sequential(*_conv(), *_conv(), *_conv(), enlarge, *_conv(), last, nn.ReLU())
        self.head = nn.Sequential(*_conv(), nn.Conv2d(WIDTH, len(SHAPES) * (6 + PROTOTYPES), 3, padding=1))
        self.semantic = nn.Conv2d(WIDTH, 1, 1)  # only for training
        for layer in (*self.prototypes, *self.head):
            if isinstance(layer, nn.Conv2d):
                nn.init.xavier_uniform_(layer.weight)
        self.coder, self.matcher = BoxCoder((10.0, 10.0, 5.0, 5.0)), Matcher(0.5, 0.4, allow_low_quality_matches=True)

    def _predict(self, images: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor, Tensor]:
        """P3, (P, 4) anchors, and for each image and anchor 4 box codes, 2 class logits and the coefficients."""
        levels = list(self.pyramid(images).values())
        centres, strides = locations(levels)
        half = 1.5 * strides[:, None] * centres.new_tensor(SHAPES)
        anchors = torch.cat([centres[:, None] - half, centres[:, None] + half], 2).flatten(0, 1)
        outputs = by_location([self.head(level) for level in levels], 6 + PROTOTYPES)
        return levels[0], anchors, outputs[..., :4], outputs[..., 4:6], outputs[..., 6:].tanh()

    def forward(self, images: Tensor, min_score: Tensor | float = 0.1) -> Contours:
        finest, anchors, codes, logits, coefficients = self._predict(images)
        boxes = torch.stack([self.coder.decode_single(each, anchors) for each in codes.unbind()])
        scores = logits.softmax(2)[..., 1]
        image, anchor = self.choose(boxes, scores, min_score, 0.5)
        low, high = boxes[image, anchor, :2] - STRIDE, boxes[image, anchor, 2:] + STRIDE  # a prototype's cell to spare
        steps = (torch.arange(MASK_SIDE, device=images.device) + 0.5) / MASK_SIDE
        grid = torch.stack(torch.meshgrid(steps, steps, indexing="ij")[::-1], 2).view(1, -1, 2)
        seen = sample_map(self.prototypes(finest), image, (low[:, None] + (high - low)[:, None] * grid) / STRIDE)
        masks = (seen @ coefficients[image, anchor, :, None]).sigmoid().view(-1, MASK_SIDE, MASK_SIDE)
        return Contours(None, image, [torch.stack([low, high], 1)], scores[image, anchor], masks=masks)

    def losses(self, images: Tensor, truth: Truth) -> dict[str, Tensor]:
        assert truth.masks is not None
        finest, anchors, codes, logits, coefficients = self._predict(images)
        owners, boxes = self._match(anchors, truth, len(images)), truth.boxes
        positive = owners >= 0
        count = positive.sum().clamp_min(1)
        errors = F.cross_entropy(logits.transpose(1, 2), positive.long(), reduction="none")
        background = errors.detach() * (owners == -1) * truth.counted_at((anchors[:, :2] + anchors[:, 2:]) / 2)
        ranks = background.argsort(1, descending=True).argsort(1)
        hard = (ranks < 3 * positive.sum(1, keepdim=True).clamp_min(1)) & (background > 0)
        losses = {"classes": errors[positive | hard].sum() / count}
        if not positive.any():
            return losses
        image, anchor = positive.nonzero()[torch.randperm(int(count))[: MASKS_AN_IMAGE * len(images)]].unbind(1)
        owner, prototypes = owners[image, anchor], self.prototypes(finest).float()
        masks = F.avg_pool2d(truth.masks[:, None].float(), STRIDE)[:, 0]
        mixed = torch.einsum("kc,kchw->khw", coefficients[image, anchor], prototypes[image]).float()
        inside = _inside(boxes[owner] / STRIDE, *masks.shape[1:])
        misses = F.binary_cross_entropy_with_logits(mixed, masks[owner], reduction="none") * inside
        covered = masks.new_zeros(len(images), *masks.shape[1:]).index_add_(0, truth.image_index, masks).clamp_max(1)
        wanted = self.coder.encode_single(boxes[owners[positive]], anchors[positive.nonzero()[:, 1]])
        return losses | {
            "boxes": F.smooth_l1_loss(codes[positive], wanted, reduction="sum") / count,
            "masks": (misses.sum((1, 2)) / inside.sum((1, 2))).mean(),
            "semantic": F.binary_cross_entropy_with_logits(self.semantic(finest), F.avg_pool2d(covered[:, None], 2)),
        }

    def _match(self, anchors: Tensor, truth: Truth, images: int) -> Tensor:
        """(B, P): each anchor's animal, -1 for the floor, or -2 where it is in doubt."""
        owners = truth.cells.new_full((images, len(anchors)), -1)
        for image in truth.image_index.unique():
            own = (truth.image_index == image).nonzero()[:, 0]
            matched = self.matcher(box_iou(truth.boxes[own], anchors))
            owners[image] = torch.where(matched >= 0, own[matched.clamp_min(0)], matched)
        return owners


def _inside(boxes: Tensor, height: int, width: int) -> Tensor:
    """(K, H, W): the cells within one of each box."""
    left, top, right, bottom = boxes.T[..., None, None]
    x, y = torch.arange(width).to(boxes) + 0.5, torch.arange(height).to(boxes)[:, None] + 0.5
    return (x > left - 1) & (x < right + 1) & (y > top - 1) & (y < bottom + 1)
