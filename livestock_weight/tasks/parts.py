"""Which part of the body each point of a scan is on."""

import functools
from typing import Any

import numpy as np
import torch
from scipy.spatial.transform import Rotation
from torch import Tensor, nn
from torch.nn import functional

from livestock_weight.data.cross_sampling import CLOUDS, cross_sample
from livestock_weight.data.readers.parts import Scan, scans_of
from livestock_weight.data.records import Dataset
from livestock_weight.data.sampling import evenly
from livestock_weight.errors import UserError
from livestock_weight.tasks.base import Batch, Spread, Validation
from livestock_weight.tasks.networks import OnTorch, PartsNetwork
from livestock_weight.tasks.point_labels import commonest_by_cell, confusion, normalised, part_scores

VALIDATION_SCANS, VALIDATION_CLOUDS = 64, 2
POINTS_RANGE = (16, 16_384)


class Parts:
    def __init__(
        self, dataset: Dataset, model: nn.Module, points: int, cross_sampling: bool, augment: dict[str, Any]
    ) -> None:
        if not POINTS_RANGE[0] <= points <= POINTS_RANGE[1]:
            raise UserError(f"task.points={points} is out of range.", "Give {} to {:,}.".format(*POINTS_RANGE))
        self.train, val = scans_of(dataset.splits["train"]), scans_of(dataset.splits["val"])
        self.points, self.augment, self.clouds = points, augment, CLOUDS if cross_sampling else 1
        self.inputs = [normalised(scan.points) for scan in self.train]
        self.chosen = [self._cross_sample(scan, number) for number, scan in enumerate(self.train)]
        self.samples = len(self.train) * self.clouds
        first = self.train[0]
        # Without a known up axis, only the animal's long axis is sure to be level.
        longest = int(np.mean([each.var(0) for each in self.inputs], axis=0).argmax())
        self.mirrors = [0, 1] if first.upright else [longest]
        self.checked = {"val": evenly(val, VALIDATION_SCANS), "train": evenly(self.train, VALIDATION_SCANS // 4)}
        self.profile = {"parts": list(first.names), "points": points, "upright": first.upright}
        self.profile["commonest_by_cell"] = commonest_by_cell(self.train)

    @staticmethod
    def model_arguments(dataset: Dataset) -> dict[str, int]:
        return {"parts": len(scans_of(dataset.splits["train"])[0].names)}

    def names(self, indices: np.ndarray) -> list[str]:
        return [self.train[index // self.clouds].file_name for index in indices]

    def batch(self, indices: np.ndarray, random: np.random.Generator) -> Batch:
        if len(indices) < 2:
            raise UserError("PointNet's batch norms need two clouds a step.", "Raise train.batch_size.")
        picks = [(scan, self.chosen[scan][cloud]) for scan, cloud in (divmod(index, self.clouds) for index in indices)]
        points = np.stack([self.inputs[scan][rows] for scan, rows in picks])
        parts = np.stack([self.train[scan].parts[rows] for scan, rows in picks])
        return {"points": torch.from_numpy(self._varied(points, random)), "parts": torch.from_numpy(parts).long()}

    def losses(self, model: nn.Module, batch: Batch) -> dict[str, Tensor]:
        logits, penalty = model.with_penalty(batch["points"])  # type: ignore[operator]
        return {"parts": functional.cross_entropy(logits.float().mT, batch["parts"]), "penalty": penalty}

    def finish(self, model: nn.Module) -> None: ...

    def validate(self, model: nn.Module, spread: Spread) -> Validation:
        label, names = functools.partial(self._label, OnTorch(PartsNetwork(model))), self.train[0].names
        val, train = (
            part_scores(confusion(spread(label, scans), len(names)), names) for scans in self.checked.values()
        )
        metrics = {"miou": val["miou"], "accuracy": val["accuracy"], "train_accuracy": train["accuracy"]}
        return Validation(val["miou"], metrics, None)

    def _cross_sample(self, scan: Scan, seed: int) -> np.ndarray:
        return cross_sample(len(scan.points), self.points, np.random.default_rng(seed)).astype(np.int32)

    def _label(self, network: OnTorch, scan: Scan) -> tuple[np.ndarray, np.ndarray]:
        rows = self._cross_sample(scan, 0)[:VALIDATION_CLOUDS]
        return scan.parts[rows].ravel(), network(normalised(scan.points)[rows])[0].argmax(2).ravel()

    def _varied(self, points: np.ndarray, random: np.random.Generator) -> np.ndarray:
        """Each cloud mirrored, stretched, bent, turned and shifted at random. Amounts are standard deviations."""
        clouds, augment = len(points), self.augment
        scales = np.exp(random.normal(0, augment["stretch"], (clouds, 1, 3)))
        if augment["mirror"]:
            scales[..., self.mirrors] *= random.choice([-1, 1], (clouds, 1, len(self.mirrors)))
        waves = np.sin(points @ random.normal(0, 1.5, (clouds, 3, 4)) + random.uniform(0, 2 * np.pi, (clouds, 1, 4)))
        bent = points + waves @ random.normal(0, augment["bend"] / np.sqrt(2), (clouds, 4, 3))
        turns = Rotation.from_rotvec(random.normal(0, augment["rotation"], (clouds, 3)), degrees=True).as_matrix()
        return ((bent * scales) @ turns + random.normal(0, augment["shift"], (clouds, 1, 3))).astype(np.float32)
