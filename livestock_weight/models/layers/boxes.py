"""What the baselines that start from boxes share: a feature pyramid, its locations, and the choice among boxes."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torchvision.ops import FeaturePyramidNetwork, nms
from torchvision.ops.feature_pyramid_network import ExtraFPNBlock

from livestock_weight.models.backbones.pyramid import ImageNetInput, timm_pyramid

WIDTH = 256
STRIDES = (8, 16, 32, 64, 128)  # of P3 to P7
CANDIDATES = 200


class BoxNetwork(nn.Module):
    size_multiple = 32
    exports_one_image = True  # boxes are chosen in a loop over images, which a trace unrolls

    def __init__(
        self, backbone: str, levels: int, extra_levels: ExtraFPNBlock, max_animals: int, width: int = WIDTH
    ) -> None:
        super().__init__()
        self.max_animals = max_animals
        self.standardise, self.backbone = ImageNetInput(), timm_pyramid(backbone, levels)
        self.neck = FeaturePyramidNetwork(self.backbone.channels, width, extra_levels)

    def pyramid(self, images: Tensor) -> dict[str, Tensor]:
        """RGB uint8 (B, H, W, 3) images to maps of one width, finest first."""
        return self.neck({str(level): each for level, each in enumerate(self.backbone(self.standardise(images)))})

    def choose(self, boxes: Tensor, scores: Tensor, min_score: Tensor | float, overlap: float) -> tuple[Tensor, Tensor]:
        """Of (B, P, 4) boxes and (B, P) scores, the (K,) images and (K,) locations that suppression leaves.

        Each image's best is always among them, so no later layer meets an empty batch; callers filter by score.
        """
        chosen = []
        for own_boxes, own_scores in zip(boxes.unbind(), scores.unbind(), strict=True):
            best = own_scores.argsort(descending=True)[:CANDIDATES]
            best = best[(own_scores[best] >= min_score) | (best == best[0])]
            chosen.append(best[nms(own_boxes[best], own_scores[best], overlap)[: self.max_animals]])
        return torch.cat([torch.full_like(each, image) for image, each in enumerate(chosen)]), torch.cat(chosen)


def locations(levels: Sequence[Tensor]) -> tuple[Tensor, Tensor]:
    """The (P, 2) centres in pixels of the cells of P3 to P7, row by row, and their (P, 1) strides."""
    parts = []
    for level, stride in zip(levels, STRIDES, strict=True):
        rows, columns = (torch.arange(level.shape[axis], device=level.device) + 0.5 for axis in (2, 3))
        y, x = torch.meshgrid(rows, columns, indexing="ij")
        parts.append(stride * torch.stack([x, y, torch.ones_like(x)], 2).flatten(0, 1))
    joined = torch.cat(parts)
    return joined[:, :2], joined[:, 2:]


def by_location(maps: Sequence[Tensor], outputs: int) -> Tensor:
    """Maps of (B, anchors x outputs, H, W) to (B, P x anchors, outputs), in the order of `locations`."""
    return torch.cat([each.permute(0, 2, 3, 1).reshape(each.shape[0], -1, outputs) for each in maps], 1).float()
