"""Keypoint R-CNN (He et al., 2017), as PMEM's gate: torchvision's heads on a timm backbone.

torchvision's loss and decoding are replaced. Its loss teaches nothing about a keypoint that is out of sight, which is
all that a gate asks; here that keypoint's map is taught to be flat, and a keypoint's score is the chance near its
peak. Its decoding enlarges each map to its box, one box at a time; here a mean round the peak is as fine.
"""

import torch
from torch import Tensor
from torch.nn import functional as F
from torchvision.models.detection import FasterRCNN, keypoint_rcnn
from torchvision.ops import MultiScaleRoIAlign

from livestock_weight.models.layers.boxes import WIDTH
from livestock_weight.models.layers.centres import Contours
from livestock_weight.models.layers.regions import RegionNetwork, image_sizes, joined
from livestock_weight.models.layers.truth import Truth

SIDE, WINDOW = 56, 4  # cells of a map, and of those to each side of a peak that count for it
SPREADS = (1e3, 10.0, 1.5)  # of a target in cells, by COCO's visibility: out of sight, hidden at a known place, seen
MARGIN, JITTER, TRIES = 0.08, 0.06, 2  # of a box's size; and boxes learned from each animal


class KeypointRCNN(RegionNetwork):
    extra_targets = ("keypoints",)
    threshold: Tensor  # the least score of a keypoint that is found; validation chooses it

    def __init__(
        self,
        keypoints: int = 5,
        backbone: str = "resnet50.tv_in1k",
        width: int = WIDTH,
        head_layers: int = 8,
        proposals: int = 1000,
        samples: int = 512,
        max_animals: int = 100,
    ) -> None:
        super().__init__(FasterRCNN, backbone, width, proposals, samples, max_animals)
        self.keypoints, self.pool = keypoints, MultiScaleRoIAlign(["0", "1", "2", "3"], SIDE // 4, 2)
        self.head = keypoint_rcnn.KeypointRCNNHeads(width, [2 * width] * head_layers)
        self.predictor = keypoint_rcnn.KeypointRCNNPredictor(2 * width, keypoints)
        self.predictor.kps_score_lowres.weight.data.mul_(0.1)  # maps then start flat
        self.register_buffer("threshold", torch.tensor(0.3))

    def forward(self, images: Tensor, min_score: Tensor | float = 0.1) -> Contours:
        pyramid = self.pyramid(images)
        found = self.detect(images, pyramid, min_score)
        image_index, corners, scores = joined(found)
        boxes = [_widened(each["boxes"].float()) for each in found]
        chances = self._logits(images, pyramid, boxes).softmax(2)
        cells = _cells(chances.device)
        near = chances * ((cells - cells[chances.argmax(2)][:, :, None]).abs().amax(3) <= WINDOW)
        mass, wide = near.sum(2, keepdim=True), torch.cat(boxes)[:, None]
        points = wide[..., :2] + near @ cells / mass / SIDE * (wide[..., 2:] - wide[..., :2])
        keypoints = torch.cat([points, mass, (mass >= self.threshold).float()], 2)
        return Contours(None, image_index, [corners], scores, keypoints=keypoints)

    def losses(self, images: Tensor, truth: Truth) -> dict[str, Tensor]:
        assert truth.keypoints is not None
        pyramid = self.pyramid(images)
        losses = self.detection_losses(images, pyramid, truth)
        if not len(truth.boxes):
            return losses
        boxes, points, owners = (
            each.repeat_interleave(TRIES, 0) for each in (truth.boxes, truth.keypoints, truth.image_index)
        )
        sides = (boxes[:, 2:] - boxes[:, :2]).repeat(1, 2)
        boxes = _widened(boxes + JITTER * sides * torch.randn_like(boxes).clamp(-2, 2))
        logits = self._logits(images, pyramid, [boxes[owners == image] for image in range(len(images))])
        places = SIDE * (points[..., :2] - boxes[:, None, :2]) / (boxes[:, None, 2:] - boxes[:, None, :2])
        distances = (_cells(boxes.device) - places[:, :, None]).square().sum(3)
        wanted = (-0.5 * distances / boxes.new_tensor(SPREADS)[points[..., 2:].long()] ** 2).softmax(2)
        return losses | {"keypoint": F.kl_div(logits.log_softmax(2), wanted, reduction="none").sum(2).mean()}

    def _logits(self, images: Tensor, pyramid: dict[str, Tensor], boxes: list[Tensor]) -> Tensor:
        """(K, keypoints, SIDE x SIDE)."""
        pooled = self.pool(pyramid, boxes, image_sizes(images))
        # ONNX Runtime cannot take an empty batch through every layer, so a spare box goes along.
        if spare := torch.onnx.is_in_onnx_export():
            pooled = F.pad(pooled, (0, 0, 0, 0, 0, 0, 0, 1))
        logits = self.predictor(self.head(pooled)).float().flatten(2)
        return logits[:-1] if spare else logits


def _widened(boxes: Tensor) -> Tensor:
    """The head and the tail lie on their box's edge."""
    margin = MARGIN * (boxes[:, 2:] - boxes[:, :2])
    return torch.cat([boxes[:, :2] - margin, boxes[:, 2:] + margin], 1)


def _cells(device: torch.device) -> Tensor:
    """(SIDE x SIDE, 2) centres, x then y."""
    steps = torch.arange(SIDE, device=device) + 0.5
    return torch.stack(torch.meshgrid(steps, steps, indexing="xy"), 2).flatten(0, 1)
