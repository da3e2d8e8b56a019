"""Mask R-CNN (He et al., 2017): torchvision's heads on a timm backbone.

Frames come already scaled, so torchvision's own resizing and pasting are left out. Each mask stays in its box.
"""

import torch
from torch import Tensor, nn
from torchvision.models import detection
from torchvision.models.detection.image_list import ImageList
from torchvision.ops.feature_pyramid_network import LastLevelMaxPool

from livestock_weight.models.layers.boxes import WIDTH, BoxNetwork
from livestock_weight.models.layers.centres import Contours
from livestock_weight.models.layers.truth import Truth

LOWEST_SCORE = 0.02


class MaskRCNN(BoxNetwork):
    extra_targets = ("masks",)

    def __init__(
        self, backbone: str = "resnet50.tv_in1k", proposals: int = 1000, samples: int = 512, max_animals: int = 100
    ) -> None:
        """Of each image's `proposals`, training takes `samples`, a quarter of them animals."""
        super().__init__(backbone, 4, LastLevelMaxPool(), max_animals)
        stand_in = nn.Identity()
        stand_in.out_channels = WIDTH  # type: ignore[assignment]
        whole = detection.MaskRCNN(
            stand_in,
            num_classes=2,
            rpn_post_nms_top_n_train=2 * proposals,
            rpn_post_nms_top_n_test=proposals,
            box_batch_size_per_image=samples,
            box_score_thresh=LOWEST_SCORE,
            box_detections_per_img=max_animals,
        )
        self.rpn, self.roi_heads = whole.rpn, whole.roi_heads

    def forward(self, images: Tensor, min_score: Tensor | float = 0.1) -> Contours:
        # An export's threshold is an input, so it computes every mask that might be asked for.
        self.roi_heads.score_thresh = LOWEST_SCORE if torch.onnx.is_in_onnx_export() else float(min_score)
        found, _ = self._run(images, None)
        boxes, scores, masks = (torch.cat([each[key] for each in found]) for key in ("boxes", "scores", "masks"))
        image_index = torch.cat([torch.full_like(each["labels"], image) for image, each in enumerate(found)])
        # torchvision reads its mask targets half a pixel to the right of the box, and as far below it.
        return Contours(None, image_index, [boxes.view(-1, 2, 2).float() + 0.5], scores.float(), masks=masks[:, 0])

    def losses(self, images: Tensor, truth: Truth) -> dict[str, Tensor]:
        assert truth.masks is not None
        targets = []
        for image in range(len(images)):
            own, ignored = truth.image_index == image, truth.ignored[truth.ignored[:, 0] == image, 1:]
            # The box head's sampler passes over proposals whose label is -1.
            labels = truth.cells.new_tensor([1] * int(own.sum()) + [-1] * len(ignored))
            targets.append(
                {"boxes": torch.cat([truth.boxes[own], ignored]), "labels": labels, "masks": truth.masks[own]}
            )
        return {name.removeprefix("loss_"): loss for name, loss in self._run(images, targets)[1].items()}

    def _run(
        self, images: Tensor, targets: list[dict[str, Tensor]] | None
    ) -> tuple[list[dict[str, Tensor]], dict[str, Tensor]]:
        pyramid, sizes = self.pyramid(images), [(images.shape[1], images.shape[2]) for _ in images.unbind()]
        proposals, rpn_losses = self.rpn(ImageList(images.permute(0, 3, 1, 2), sizes), pyramid, targets)
        found, losses = self.roi_heads(pyramid, proposals, sizes, targets)
        return found, rpn_losses | losses
