"""Outlines to kilograms."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from livestock_weight.data.augment_outlines import DENSE_POINTS, OutlineSettings, augment_outlines
from livestock_weight.data.records import Dataset, Frame
from livestock_weight.errors import UserError
from livestock_weight.geometry.contours import area, resample
from livestock_weight.tasks.base import Batch, Validation
from livestock_weight.tasks.decoding import Scale, to_reference
from livestock_weight.tasks.networks import OnTorch, WeightNetwork
from livestock_weight.tasks.weight_scores import errors, fit_baselines

CLOSED_FORM_OUTLINES = 12000


class Regression:
    def __init__(self, dataset: Dataset, model: Any, *, augment: dict[str, Any], closed_form: bool) -> None:
        """With `closed_form`, a model that can is fitted to the data directly, before and after the loop."""
        frames = dataset.splits["train"]
        reference = Counter((frame.width, frame.height) for frame in frames).most_common(1)[0][0]
        self.frame_size, self.settings = np.array(reference, np.float32), OutlineSettings(**augment)
        if not 8 <= self.settings.points < DENSE_POINTS:
            raise UserError(f"task.augment.points={self.settings.points} is out of range.", "Give 8 to 511.")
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
        self.closed_form = closed_form
        if closed_form and hasattr(model, "fit_prior"):
            some = np.random.default_rng(0).permutation(self.samples)[:CLOSED_FORM_OUTLINES]
            model.fit_prior(*self._tensors(self.outlines[some], some))

    def batch(self, indices: np.ndarray, random: np.random.Generator) -> Batch:
        points = augment_outlines(self.outlines[indices], self.frame_size, self.settings, random)
        return dict(zip(("points", "sizes", "weights"), self._tensors(points, indices), strict=True))

    def finish(self, model: Any) -> None:
        if self.closed_form and hasattr(model, "fit_readout"):
            random, settings = np.random.default_rng(0), replace(self.settings, points=model.points)
            indices = np.resize(random.permutation(self.samples), min(20 * self.samples, CLOSED_FORM_OUTLINES))
            parts = np.array_split(indices, 1 + len(indices) // 1000)
            points = np.concatenate(
                [augment_outlines(self.outlines[part], self.frame_size, settings, random) for part in parts]
            )
            model.fit_readout(*(each.to(next(model.parameters()).device) for each in self._tensors(points, indices)))

    def _tensors(self, points: np.ndarray, indices: np.ndarray) -> list[Tensor]:
        sizes = np.tile(self.frame_size, (len(indices), 1))
        return [torch.from_numpy(array).float() for array in (points, sizes, self.weights[indices])]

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
