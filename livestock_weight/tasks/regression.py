"""Outlines, pictures of what they hold, or photos of one animal, to its weight or its backfat."""

from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from livestock_weight.data.augment_crops import CACHE_BYTES
from livestock_weight.data.augment_outlines import DENSE_POINTS, OutlineSettings, augment_outlines
from livestock_weight.data.images import read_frame
from livestock_weight.data.network_input import input_shape, stall_picture, to_shape
from livestock_weight.data.records import Dataset, Frame
from livestock_weight.data.sampling import evenly
from livestock_weight.data.silhouettes import move, silhouette, turning
from livestock_weight.data.stalls import crop_shares, jitter
from livestock_weight.data.targets import BACKFAT
from livestock_weight.errors import UserError, unknown
from livestock_weight.geometry.contours import area, resample
from livestock_weight.tasks.base import Batch, Spread, Validation
from livestock_weight.tasks.cameras import to_reference
from livestock_weight.tasks.networks import OnTorch, WeightNetwork
from livestock_weight.tasks.rejection import familiar_range
from livestock_weight.tasks.shared_list import SharedList
from livestock_weight.tasks.weighing import INPUTS, Scale, check_stall, weigh_labels
from livestock_weight.tasks.weight_scores import errors, fit_baselines

FRAMES_A_CALL = 32
LOSSES = {"smooth_l1": F.smooth_l1_loss, "mse": F.mse_loss}


class Regression:
    def __init__(
        self,
        dataset: Dataset,
        model: Any,
        *,
        augment: dict[str, Any],
        closed_form: int,
        input: str = "outline",
        input_size: int | None = None,
        loss: str = "smooth_l1",
        validation_frames: int | None = None,
    ) -> None:
        """A model that can is also fitted directly, before and after the loop, to `closed_form` examples."""
        input = _choose_input(input, dataset)
        if loss not in LOSSES:
            raise unknown("task.loss", loss, LOSSES)
        if (input == "outline") != (input_size is None):
            raise UserError(f"task.input={input} does not suit this model.", "Choose another model, or leave it out.")
        if input_size is not None and input_size < 16:
            raise UserError(f"task.input_size={input_size} is out of range.", "Give 16 or more.")
        frames = dataset.splits["train"]
        reference = Counter((frame.width, frame.height) for frame in frames).most_common(1)[0][0]
        self.frame_size, self.settings = np.array(reference, np.float32), OutlineSettings(**augment)
        if not 8 <= self.settings.points < DENSE_POINTS:
            raise UserError(f"task.augment.points={self.settings.points} is out of range.", "Give 8 to 511.")
        self.frames = SharedList(replace(frame, labels=()) for frame in frames)
        self.frame_index = np.repeat(np.arange(len(frames)), [len(frame.labels) for frame in frames])
        self.truths = np.array([label.truth for frame in frames for label in frame.labels])
        self.held_out = SharedList(evenly(dataset.splits["val"], validation_frames))
        self.samples, self.closed_form, self.loss = len(self.truths), closed_form, loss
        self.profile: dict[str, Any] = {
            "target": dataset.target.name,
            "unit": dataset.target.unit,
            **input_profile(reference, input, input_size, dataset.crop),
            f"{dataset.target.name}_range": [float(self.truths.min()), float(self.truths.max())],
        }
        if input == "photo":
            for frame in (frame for split in dataset.splits.values() for frame in split):
                check_stall(frame.file_name, frame.width, frame.height, self.profile)
            self.profile["baselines"] = {"mean": float(self.truths.mean())}
        else:
            self.outlines = SharedList(ring for frame in frames for ring in _outlines(frame, reference))
            self.profile["familiar"] = familiar_range(self._rings(np.array(evenly(range(self.samples), 5000))))
            self.profile["baselines"] = fit_baselines(np.array([area(ring) for ring in self.outlines]), self.truths)
        if input != "outline" and dataset.target == BACKFAT:
            self.profile["gflops"] = _multiply_adds(model, self.profile["input_shape"]) / 1e9
        self._photos: dict[int, np.ndarray] = {}
        if closed_form and hasattr(model, "fit_prior"):
            some = np.random.default_rng(0).permutation(self.samples)[:closed_form]
            outlines = () if input == "photo" else self._with_sizes(self._rings(some))
            model.fit_prior(*_tensors(*outlines, self.truths[some]))

    def names(self, indices: np.ndarray) -> list[str]:
        return [self.frames[index].file_name for index in self.frame_index[indices]]

    def batch(self, indices: np.ndarray, random: np.random.Generator) -> Batch:
        *inputs, weights = self._examples(indices, self.settings, random)
        return {f"input{number}": each for number, each in enumerate(inputs)} | {"weights": weights}

    def losses(self, model: Any, batch: Batch) -> dict[str, Tensor]:
        *inputs, weights = batch.values()
        losses = {"weight": LOSSES[self.loss](model(*inputs, resample=False), weights)}
        return losses | {"penalty": model.penalty() / self.samples} if hasattr(model, "penalty") else losses

    def finish(self, model: Any) -> None:
        if self.closed_form and hasattr(model, "fit_readout"):
            random = np.random.default_rng(0)
            settings = replace(self.settings, points=max(getattr(model, "points", 0), self.settings.points))
            indices = np.resize(random.permutation(self.samples), min(20 * self.samples, self.closed_form))
            parts = [
                self._examples(part, settings, random) for part in np.array_split(indices, 1 + len(indices) // 1000)
            ]
            device = next(model.parameters()).device
            model.fit_readout(*(torch.cat(each).to(device) for each in zip(*parts, strict=True)))

    def validate(self, model: nn.Module, spread: Spread) -> Validation:
        scale = Scale(OnTorch(WeightNetwork(model)), self.profile)
        frames = list(self.held_out)
        parts = [frames[start : start + FRAMES_A_CALL] for start in range(0, len(frames), FRAMES_A_CALL)]
        predicted = np.concatenate(spread(lambda part: weigh_labels(scale, part), parts))
        true = np.array([label.truth for frame in frames for label in frame.labels])
        metrics = {name: value for name, value in errors(true, predicted).items() if value is not None}
        return Validation(-metrics["mae"], metrics, None)

    def _examples(self, indices: np.ndarray, settings: OutlineSettings, random: np.random.Generator) -> list[Tensor]:
        """The model's inputs, then the true values."""
        if self.profile["input"] == "photo":
            photos = (self._photo(int(index)) for index in self.frame_index[indices])
            stalls = [jitter(photo, random) if settings.flip else photo for photo in photos]
            return [torch.from_numpy(np.stack(stalls)), *_tensors(self.truths[indices])]
        if self.profile["input"] == "outline":
            points = augment_outlines(self._rings(indices), self.frame_size, settings, random)
            return _tensors(*self._with_sizes(points), self.truths[indices])
        rings = augment_outlines(
            self._rings(indices), self.frame_size, replace(settings, rotation=0, flip=False), random
        )
        pictures = [self._picture(ring, index, random) for ring, index in zip(rings, indices, strict=True)]
        return [torch.from_numpy(np.stack(pictures)), *_tensors(self.truths[indices])]

    def _picture(self, ring: np.ndarray, index: int, random: np.random.Generator) -> np.ndarray:
        size = np.array(self.profile["input_shape"])
        ring, flip = ring * (size / self.frame_size), self.settings.flip and random.random() < 0.5
        # A turn that would take the animal out of the frame is drawn again.
        for degrees in (*random.uniform(-self.settings.rotation, self.settings.rotation, 8), 0):
            moved = move(ring, matrix := turning(size, np.radians(degrees), flip))
            if (moved >= 0).all() and (moved <= size).all():
                break
        photo = self._photo(int(self.frame_index[index])) if self.profile["input"] == "segmented" else None
        return silhouette(ring, size, photo, matrix)

    def _photo(self, index: int) -> np.ndarray:
        photo = self._photos.get(index)
        if photo is None:
            photo, shape = read_frame(self.frames[index]), self.profile["input_shape"]
            photo = stall_picture(photo, self.profile) if self.profile["input"] == "photo" else to_shape(photo, shape)
            if photo.nbytes * len(self.frames) <= CACHE_BYTES:
                self._photos[index] = photo
        return photo

    def _rings(self, indices: np.ndarray) -> np.ndarray:
        return np.stack([self.outlines[index] for index in indices])

    def _with_sizes(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return points, np.tile(self.frame_size, (len(points), 1))


def _choose_input(wanted: str, dataset: Dataset) -> str:
    if wanted not in ("auto", *INPUTS):
        raise unknown("task.input", wanted, ("auto", *INPUTS))
    if not dataset.has_outlines:
        return "photo"
    if wanted == "photo" or dataset.crop:
        key = "data.crop" if dataset.crop else "task.input=photo"
        raise UserError(f"{key} is for photos of one sow, and this data has outlines.", "Leave the key out.")
    return wanted if wanted != "auto" else "segmented" if dataset.has_photos else "mask"


def input_profile(
    frame_size: tuple[int, int], input: str, input_size: int | None, crop: list[float] | None = None
) -> dict[str, Any]:
    profile: dict[str, Any] = {"input": input, "frame_size": list(frame_size)}
    if input == "photo":  # a square spends more of its pixels across the sow, where fat shows
        return profile | {"input_shape": [input_size, input_size], "crop": crop_shares(crop, frame_size)}
    return profile | {"input_shape": input_size and list(input_shape(*frame_size, input_size, 1))}


def _multiply_adds(model: nn.Module, shape: list[int]) -> float:
    """For one picture. Papers call these FLOPs."""
    from torch.utils.flop_counter import FlopCounterMode

    with FlopCounterMode(display=False) as counter:
        model.eval()(torch.zeros(1, *shape[::-1], 3, dtype=torch.uint8))
    return counter.get_total_flops() / 2


def _tensors(*arrays: np.ndarray) -> list[Tensor]:
    return [torch.from_numpy(array).float() for array in arrays]


def _outlines(frame: Frame, reference: tuple[int, int]) -> np.ndarray:
    rings = np.stack([resample(label.outline, DENSE_POINTS) for label in frame.labels])
    return to_reference(rings, np.array([[frame.width, frame.height]]), {"frame_size": reference})
