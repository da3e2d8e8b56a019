"""What Mask R-CNN and Keypoint R-CNN share: torchvision's proposals and box head on a timm backbone.

Frames come already scaled, so torchvision's own resizing and pasting are left out.
"""

from typing import Any

import torch
from torch import Tensor, nn
from torchvision.models.detection.faster_rcnn import FastRCNNPredictor, TwoMLPHead
from torchvision.models.detection.image_list import ImageList
from torchvision.ops.feature_pyramid_network import LastLevelMaxPool

from livestock_weight.models.layers.boxes import BoxNetwork
from livestock_weight.models.layers.truth import Truth

LOWEST_SCORE = 0.02
Found = list[dict[str, Tensor]]


class RegionNetwork(BoxNetwork):
    def __init__(
        self, kind: Any, backbone: str, width: int, proposals: int, samples: int, max_animals: int, **heads: nn.Module
    ) -> None:
        """`kind` is torchvision's class. Of each image's `proposals`, training takes `samples`, a quarter animals."""
        super().__init__(backbone, 4, LastLevelMaxPool(), max_animals, width)
        stand_in = nn.Identity()
        stand_in.out_channels = width  # type: ignore[assignment]
        whole = kind(
            stand_in,
            box_head=TwoMLPHead(7 * 7 * width, 4 * width),
            box_predictor=FastRCNNPredictor(4 * width, 2),
            rpn_pre_nms_top_n_train=min(5 * proposals, 2000),  # a level; suppression costs the square of this
            rpn_pre_nms_top_n_test=min(3 * proposals, 1000),
            rpn_post_nms_top_n_train=2 * proposals,
            rpn_post_nms_top_n_test=proposals,
            box_batch_size_per_image=samples,
            box_score_thresh=LOWEST_SCORE,
            box_detections_per_img=max_animals,
            **heads,
        )
        self.rpn, self.roi_heads = whole.rpn, whole.roi_heads

    def detect(self, images: Tensor, pyramid: dict[str, Tensor], min_score: Tensor | float) -> Found:
        # An export's threshold is an input, so it works on every box that might be asked for.
        self.roi_heads.score_thresh = max(LOWEST_SCORE, 0 if torch.onnx.is_in_onnx_export() else float(min_score))
        return self._run(images, pyramid, None)[0]

    def detection_losses(self, images: Tensor, pyramid: dict[str, Tensor], truth: Truth) -> dict[str, Tensor]:
        targets = []
        for image in range(len(images)):
            own, ignored = truth.image_index == image, truth.ignored[truth.ignored[:, 0] == image, 1:]
            # The box head's sampler passes over proposals whose label is -1.
            labels = truth.cells.new_tensor([1] * int(own.sum()) + [-1] * len(ignored))
            masks = {} if truth.masks is None else {"masks": truth.masks[own]}
            targets.append({"boxes": torch.cat([truth.boxes[own], ignored]), "labels": labels, **masks})
        return {name.removeprefix("loss_"): loss for name, loss in self._run(images, pyramid, targets)[1].items()}

    def _run(
        self, images: Tensor, pyramid: dict[str, Tensor], targets: Found | None
    ) -> tuple[Found, dict[str, Tensor]]:
        sizes = image_sizes(images)
        proposals, rpn_losses = self.rpn(ImageList(images.permute(0, 3, 1, 2), sizes), pyramid, targets)
        found, losses = self.roi_heads(pyramid, proposals, sizes, targets)
        return found, rpn_losses | losses


def image_sizes(images: Tensor) -> list[tuple[int, int]]:
    return [(images.shape[1], images.shape[2]) for _ in images.unbind()]


def joined(found: Found) -> tuple[Tensor, Tensor, Tensor]:
    """The (K,) image numbers, (K, 2, 2) corners and (K,) scores of all images' boxes."""
    boxes, scores = (torch.cat([each[key] for each in found]).float() for key in ("boxes", "scores"))
    image_index = torch.cat([torch.full_like(each["labels"], image) for image, each in enumerate(found)])
    return image_index, boxes.view(-1, 2, 2), scores
