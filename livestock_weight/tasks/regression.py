"""Outlines to kilograms."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from livestock_weight.data.augment_outlines import DENSE_POINTS, OutlineSettings, augment_outlines
from livestock_weight.data.records import Dataset, Frame
from livestock_weight.geometry.contours import area, resample
from livestock_weight.tasks.base import Batch, Validation
from livestock_weight.tasks.decoding import Scale, to_reference
from livestock_weight.tasks.networks import OnTorch, WeightNetwork
from livestock_weight.tasks.weight_scores import errors, fit_baselines

PRIOR_OUTLINES = 4096


class Regression:
    def __init__(self, dataset: Dataset, model: Any, *, augment: dict[str, Any], fit_prior: bool) -> None:
        frames = dataset.splits["train"]
        reference = Counter((frame.width, frame.height) for frame in frames).most_common(1)[0][0]
        self.frame_size, self.settings = np.array(reference, np.float32), OutlineSettings(**augment)
        self.outlines, self.weights = _examples(frames, reference)
        self.held_out, self.held_out_weights = _examples(dataset.splits["val"], reference)
        self.samples = len(self.weights)
        self.profile = {
            "target": "weight",
            "unit": "kg",
            "frame_size": list(reference),
            "weight_range": [float(self.weights.min()), float(self.weights.max())],
            "baselines": fit_baselines(np.array([area(ring) for ring in self.outlines]), self.weights),
        }
        if fit_prior:
            some = np.random.default_rng(0).permutation(self.samples)[:PRIOR_OUTLINES]
            sizes = torch.from_numpy(self.frame_size).expand(len(some), 2)
            model.fit_prior(torch.from_numpy(self.outlines[some]), sizes, torch.from_numpy(self.weights[some]).float())

    def batch(self, indices: np.ndarray, random: np.random.Generator) -> Batch:
        chosen = self.outlines[indices], self.weights[indices]
        points, weights = augment_outlines(*chosen, self.frame_size, self.settings, random)
        arrays = {"points": points, "weights": weights, "sizes": np.tile(self.frame_size, (len(indices), 1))}
        return {name: torch.from_numpy(array) for name, array in arrays.items()}

    def losses(self, model: Any, batch: Batch) -> dict[str, Tensor]:
        losses = {"weight": F.smooth_l1_loss(model(batch["points"], batch["sizes"], resample=False), batch["weights"])}
        return losses | {"penalty": model.penalty() / self.samples} if hasattr(model, "penalty") else losses

    def validate(self, model: nn.Module) -> Validation:
        scale = Scale(OnTorch(WeightNetwork(model)), self.profile)
        predicted = scale(list(self.held_out), np.tile(self.frame_size, (len(self.held_out), 1)))
        metrics = {name: value for name, value in errors(self.held_out_weights, predicted).items() if value is not None}
        return Validation(-metrics["mae"], metrics, None)


def _examples(frames: Sequence[Frame], reference: tuple[int, int]) -> tuple[np.ndarray, np.ndarray]:
    pairs = [(frame, label) for frame in frames for label in frame.labels]
    outlines = np.stack([resample(label.outline, DENSE_POINTS) for _, label in pairs])
    sizes = np.array([(frame.width, frame.height) for frame, _ in pairs])
    return to_reference(outlines, sizes, reference), np.array([label.weight_kg for _, label in pairs])
