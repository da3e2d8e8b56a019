"""Our fast contour network: CIEN's plan of centre, first outline and refinement, sized for a CPU.

Its points are ordered throughout, so nothing has to sort them, and only peaks that pass the threshold are refined.
Pixels go in unscaled: the stem's batch norm undoes any scale and shift, and its zero padding then reads as black.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from livestock_weight.models.backbones.mobile import MobilePyramid
from livestock_weight.models.layers.centres import HEAT_PRIOR, STRIDE, Contours, find_peaks, heat_at
from livestock_weight.models.layers.outlines import unit_circle
from livestock_weight.models.layers.sampling import sample_map
from livestock_weight.models.layers.snake import Snake

CONTEXT = 128
REACH = 16.0  # input pixels: about an animal's radius


def _conv(inputs: int, outputs: int, kernel: int = 1, groups: int = 1) -> list[nn.Module]:
    return [nn.Conv2d(inputs, outputs, kernel, padding=kernel // 2, groups=groups, bias=False), nn.BatchNorm2d(outputs)]


class TopDown(nn.Module):
    """Adds a coarse map into one twice as fine, then blends them with a separable convolution."""

    def __init__(self, coarse: int, fine: int, width: int, kernel: int) -> None:
        super().__init__()
        self.coarse, self.fine = nn.Sequential(*_conv(coarse, width)), nn.Sequential(*_conv(fine, width))
        spatial = nn.Conv2d(width, width, kernel, padding=kernel // 2, groups=width, bias=False)
        self.blend = nn.Sequential(nn.ReLU(inplace=True), spatial, *_conv(width, width), nn.ReLU(inplace=True))

    def forward(self, coarse: Tensor, fine: Tensor) -> Tensor:
        return self.blend(self.fine(fine) + F.interpolate(self.coarse(coarse), scale_factor=2.0))


class Refinement(nn.Module):
    """Moves each point by what it sees `probe` pixels inside the outline, on it and outside it."""

    def __init__(self, channels: int, width: int, probe: float) -> None:
        super().__init__()
        self.channels, self.probe = channels, probe
        self.context = nn.Linear(CONTEXT, width)
        self.snake = Snake(3 * channels + 4, width)
        self.step = nn.Linear(width, 2, bias=False)
        nn.init.zeros_(self.step.weight)

    def forward(self, features: Tensor, image: Tensor, contour: Tensor, context: Tensor) -> tuple[Tensor, Tensor]:
        """The moved (K, N, 2) contour, and a (K, width) summary of what was seen along it."""
        tangent = contour.roll(-1, 1) - contour.roll(1, 1)
        tangent = tangent * (tangent.square().sum(2, keepdim=True) + 1e-4).rsqrt()
        normal = torch.cat([tangent[..., 1:], -tangent[..., :1]], 2)
        probes = torch.cat([contour - self.probe * normal, contour, contour + self.probe * normal], 2)
        count = contour.shape[1]
        seen = sample_map(features, image, probes.view(-1, 3 * count, 2) / STRIDE).reshape(-1, count, 3 * self.channels)
        place = (contour - contour.mean(1, keepdim=True)) / REACH
        tokens = self.snake(torch.cat([seen, normal, place], 2), self.context(context))
        step = self.probe / 2 * self.step(tokens).float()
        return contour + step[..., :1] * normal + step[..., 1:] * tangent, tokens.mean(1)


class CIENFast(nn.Module):
    size_multiple = 16
    extra_targets = ("regions",)

    def __init__(
        self,
        backbone: str = "mobilenetv4_conv_small.e2400_r224_in1k",
        taps: Sequence[int] = (0, 1, 2),
        neck: Sequence[int] = (64, 32),
        width: int = 64,
        points: Sequence[int] = (32, 64),
        probes: Sequence[float] = (5.0, 2.5),
        max_animals: int = 100,
    ) -> None:
        """`neck` gives the channels at strides 8 and 4; `points` and `probes` have an entry for each refinement."""
        super().__init__()
        self.points, self.max_animals = tuple(points), max_animals
        self.backbone = MobilePyramid(backbone, taps)
        c4, c8, c16 = self.backbone.channels
        self.to_8, self.to_4 = TopDown(c16, c8, neck[0], 5), TopDown(neck[0], c4, neck[1], 3)
        # Four outputs at stride 8 make the map at stride 4, for a quarter of the reads.
        self.heat = nn.Conv2d(neck[0], 4, 3, padding=1)
        nn.init.constant_(self.heat.get_parameter("bias"), 2 * HEAT_PRIOR)
        self.regions = nn.Conv2d(neck[1], 8, 1)  # only for training, where it gives every cell something to learn
        self.context = nn.Sequential(nn.Linear(c16 + neck[0] + neck[1], CONTEXT), nn.ReLU())
        self.offsets = nn.Linear(CONTEXT, 2 * points[0])
        self.offsets.weight.data.zero_()
        self.offsets.bias.data = unit_circle(points[0]).flatten()
        self.refinements = nn.ModuleList(Refinement(neck[1], width, probe) for probe in probes)
        self.quality = nn.Sequential(nn.Linear(CONTEXT + len(probes) * width, width), nn.ReLU(), nn.Linear(width, 1))

    def forward(self, images: Tensor, cells: Tensor | None = None, min_score: Tensor | float = 0.1) -> Contours:
        """Outlines RGB uint8 (B, H, W, 3) images, at the given (K, 3) cells or else at the heat map's peaks."""
        at4, at8, at16 = self.backbone(images.permute(0, 3, 1, 2).float())
        at8 = self.to_8(at16, at8)
        at4 = self.to_4(at8, at4)
        heat = F.pixel_shuffle(self.heat(at8), 2)[:, 0].float()
        detecting = cells is None
        if cells is None:
            cells = find_peaks(heat, min_score, self.max_animals)
        image = cells[:, 0]
        centre = STRIDE * (torch.stack([cells[:, 2], cells[:, 1]], 1)[:, None] + 0.5)
        around = [sample_map(level, image, centre / stride)[:, 0] for level, stride in ((at4, 4), (at8, 8), (at16, 16))]
        context = self.context(torch.cat(around, 1))
        stages, summaries = [centre + REACH * self.offsets(context).float().view(-1, self.points[0], 2)], [context]
        for refinement, before, count in zip(
            self.refinements, self.points[:1] + self.points, self.points, strict=False
        ):
            contour = stages[-1].detach()
            if count > before:
                contour = torch.cat([contour, (contour + contour.roll(-1, 1)) / 2], 2).view(-1, count, 2)
            contour, summary = refinement(at4, image, contour, context)
            stages.append(contour)
            summaries.append(summary)
        quality = self.quality(torch.cat(summaries, 1))[:, 0].float()
        scores = (heat_at(heat, cells).sqrt() * quality.sigmoid()) ** 1.5  # the power brings it to the heat's own scale
        if detecting:
            scores = suppress_doubles(stages[-1], scores, image)
        regions = None if detecting else F.pixel_shuffle(self.regions(at4), 2).float()
        return Contours(heat, image, stages, scores, quality, regions)


def suppress_doubles(contours: Tensor, scores: Tensor, image: Tensor) -> Tensor:
    """Lowers each score by how nearly a better outline of the same image has its centre, for their size and shape."""
    centres = contours.mean(1)
    x, y = (contours - centres[:, None]).unbind(2)
    xx, xy, yy = (moment[:, None] + moment for moment in ((x * x).mean(1), (x * y).mean(1), (y * y).mean(1)))
    dx, dy = (axis[:, None] - axis for axis in centres.unbind(1))
    distance = (yy * dx * dx - 2 * xy * dx * dy + xx * dy * dy) / (xx * yy - xy * xy + 1e-6)
    rival = (image[:, None] == image) & (scores[:, None] < scores)
    return scores * (1 - ((-2 * distance).exp() * rival).amax(1))
