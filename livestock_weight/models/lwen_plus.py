"""Our weight network: an allometric law of area and slenderness, times a learned correction from shape and place.

Herds are small, and a free network learns their animals by heart. So the correction is a Gaussian process, in the form
of random Fourier features (Rahimi and Recht, 2007) under a penalty that weighs less as the data grows.
It is held to the range of shapes and sizes seen in training. Beyond it only the law goes on, so heavier
animals get heavier weights, where a network that regresses kilograms goes flat.
"""

import torch
from torch import Tensor, nn

from livestock_weight.models.layers.outlines import resample_evenly
from livestock_weight.models.layers.shape import STATIONS, measure_shape

FEATURES = 11 + STATIONS
LAW_TERMS = 2  # the first features: the logarithms of size and length
LOG_UNIT = 0.1  # of weight for one unit of a parameter, so that a step of the optimiser is small


class LWENPlus(nn.Module):
    mean: Tensor
    deviation: Tensor
    low: Tensor
    high: Tensor
    frequencies: Tensor
    phases: Tensor

    def __init__(self, waves: int = 512, smoothness: float = 2.0, points: int = 128) -> None:
        """`smoothness` is the kernel's length scale, in standard deviations of the features."""
        super().__init__()
        self.points = points
        self.law = nn.Parameter(torch.zeros(LAW_TERMS + 1))
        self.amplitudes = nn.Parameter(torch.zeros(waves))
        # A quarter of the waves bend the law, by size alone; the others see all but size.
        seen = (torch.arange(FEATURES)[:, None] == 0) == (torch.arange(waves) < waves // 4)
        self.register_buffer("frequencies", torch.randn(FEATURES, waves) * seen / (smoothness * seen.sum(0).sqrt()))
        self.register_buffer("phases", torch.rand(waves) * 2 * torch.pi)
        for name, value in (("mean", 0.0), ("deviation", 1.0), ("low", -3.0), ("high", 3.0)):
            self.register_buffer(name, torch.full((FEATURES,), value))

    @torch.no_grad()
    def fit_prior(self, contours: Tensor, image_size: Tensor, weights: Tensor) -> None:
        """Standardises the features, and starts the law from least squares."""
        features = _describe(resample_evenly(contours, self.points), image_size)
        self.mean, self.deviation = features.mean((0, 1)), features.std((0, 1), correction=0).clamp_min(1e-3)
        standard = (features - self.mean) / self.deviation
        self.low, self.high = standard.flatten(0, 1).quantile(standard.new_tensor([0.01, 0.99]), 0)
        terms = torch.cat([standard[:, 0, :LAW_TERMS], torch.ones_like(weights[:, None])], 1)
        gram = terms.T @ terms + 1e-3 * torch.eye(LAW_TERMS + 1, device=terms.device)
        self.law.copy_(torch.linalg.solve(gram, terms.T @ weights.log()) / LOG_UNIT)

    def forward(self, contours: Tensor, image_size: Tensor, resample: bool = True) -> Tensor:
        """(B, N, 2) polygons in pixels and (B, 2) frame width and height, to (B,) kg."""
        with torch.autocast(contours.device.type, enabled=False):  # 8 bits would move a point by whole pixels
            points = resample_evenly(contours, self.points) if resample else contours
            standard = (_describe(points, image_size) - self.mean) / self.deviation
            held = torch.minimum(torch.maximum(standard, self.low), self.high)
            law = self.law[0] * standard[:, 0, 0] + self.law[1] * held[:, 0, 1] + self.law[2]
            waves = (held @ self.frequencies + self.phases).cos().mean(1)
            correction = (waves * self.amplitudes).sum(1) * (2 / len(self.phases)) ** 0.5
            return (LOG_UNIT * (law + correction)).exp()

    def penalty(self) -> Tensor:
        """The correction's negative log prior, for the whole training set."""
        return self.amplitudes.square().sum() / 2


def _describe(points: Tensor, image_size: Tensor) -> Tensor:
    """(B, 2, FEATURES): once from each end of the body, since an outline does not say which is the head."""
    shape = measure_shape((points - image_size[:, None] / 2) / image_size[:, None, :1])
    outward = (shape.centre * shape.axis).sum(1, keepdim=True)  # perspective stretches a body that points off-centre
    plain = torch.stack([shape.size.log(), shape.length.log(), shape.bend, shape.bend.square()], 1)
    either = torch.cat([plain, shape.centre, shape.centre.square().sum(1, keepdim=True), outward.square()], 1)
    directed = torch.cat([shape.axis, outward], 1)
    ends = torch.cat([either, directed, shape.widths], 1), torch.cat([either, -directed, shape.widths.flip(1)], 1)
    return torch.stack(ends, 1)
