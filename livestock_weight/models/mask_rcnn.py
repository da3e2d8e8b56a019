"""Mask R-CNN (He et al., 2017): torchvision's heads on a timm backbone. Each mask stays in its box."""

import torch
from torch import Tensor
from torchvision.models.detection import mask_rcnn

from livestock_weight.models.layers.boxes import WIDTH
from livestock_weight.models.layers.centres import Contours
from livestock_weight.models.layers.regions import RegionNetwork, joined
from livestock_weight.models.layers.truth import Truth


class MaskRCNN(RegionNetwork):
    extra_targets = ("masks",)

    def __init__(
        self,
        backbone: str = "resnet50.tv_in1k",
        width: int = WIDTH,
        proposals: int = 1000,
        samples: int = 512,
        max_animals: int = 100,
    ) -> None:
        """`width` is that of the pyramid and the heads."""
        head, predictor = mask_rcnn.MaskRCNNHeads(width, [width] * 4, 1), mask_rcnn.MaskRCNNPredictor(width, width, 2)
        sizes = width, proposals, samples, max_animals
        super().__init__(mask_rcnn.MaskRCNN, backbone, *sizes, mask_head=head, mask_predictor=predictor)

    def forward(self, images: Tensor, min_score: Tensor | float = 0.1) -> Contours:
        found = self.detect(images, self.pyramid(images), min_score)
        image_index, corners, scores = joined(found)
        masks = torch.cat([each["masks"] for each in found])[:, 0]
        # torchvision reads its mask targets half a pixel to the right of the box, and as far below it.
        return Contours(None, image_index, [corners + 0.5], scores, masks=masks)

    def losses(self, images: Tensor, truth: Truth) -> dict[str, Tensor]:
        return self.detection_losses(images, self.pyramid(images), truth)
