"""Frames to outlined, weighed animals."""

import itertools
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from livestock_weight.errors import UserError
from livestock_weight.inference.runtimes import load_outliner, load_scale
from livestock_weight.tasks.decoding import MIN_SCORE, Animal, Outliner, Scale, check_aspect
from livestock_weight.training.run import Run

FRAMES_A_GPU_CALL = 64


class Weigher:
    def __init__(self, outliner: Outliner, scale: Scale | None, min_score: float, simulated: bool) -> None:
        if not 0 <= min_score <= 1:
            raise UserError(f"min_score={min_score} is out of range.", "Give a number from 0 to 1.")
        self.outliner, self.scale, self.min_score = outliner, scale, min_score
        self.simulated = simulated  # the weight model learned from simulated animals

    @classmethod
    def load(
        cls,
        contour: str | Path,
        weight: str | Path | None = None,
        *,
        min_score: float = MIN_SCORE,
        runtime: str = "auto",
        device: str = "auto",
    ) -> "Weigher":
        """Opens run folders or exports, which it only reads. Without `weight`, every `weight_kg` is None."""
        contour_run, weight_run = Run.open(contour, "contour"), None if weight is None else Run.open(weight, "weight")
        outliner = load_outliner(contour_run, runtime, device)
        if weight_run is None:
            return cls(outliner, None, min_score, simulated=False)
        scale = load_scale(weight_run, runtime, device)
        return cls(outliner, scale, min_score, weight_run.card.simulated)

    @property
    def weight_range(self) -> tuple[float, float] | None:
        """The lightest and heaviest animal that the weight model was trained on, in kg."""
        return tuple(self.scale.profile["weight_range"]) if self.scale else None

    def __call__(self, frame: np.ndarray) -> list[Animal]:
        """An RGB uint8 (H, W, 3) frame to its animals, best score first."""
        return self.batch([frame])[0]

    def batch(self, frames: Sequence[np.ndarray]) -> list[list[Animal]]:
        """On a GPU, neighbouring frames of one size go through the networks together; a CPU is faster with one."""
        for frame in frames:
            self.check(frame)
        size = FRAMES_A_GPU_CALL if self.outliner.network.on_gpu else 1
        groups = [list(group) for _, group in itertools.groupby(frames, lambda frame: frame.shape)]
        calls = [group[start : start + size] for group in groups for start in range(0, len(group), size)]
        return [animals for call in calls for animals in self._same_size(call)]

    def check(self, frame: np.ndarray) -> None:
        if not (isinstance(frame, np.ndarray) and frame.dtype == np.uint8 and frame.shape[2:] == (3,) and frame.size):
            given = f"{frame.dtype} {frame.shape}" if isinstance(frame, np.ndarray) else type(frame).__name__
            raise UserError(
                f"A frame must be an RGB uint8 array of shape (H, W, 3), not {given}.",
                "livestock_weight.read_image(path) reads a file as one.",
            )
        if self.scale:
            check_aspect(frame.shape[1], frame.shape[0], self.scale.profile["frame_size"])

    def _same_size(self, frames: list[np.ndarray]) -> list[list[Animal]]:
        found = self.outliner(frames, self.min_score)
        if self.scale is None:
            return found
        outlines = [animal.contour for animals in found for animal in animals]
        photos = (frame for frame, animals in zip(frames, found, strict=True) for _ in animals)
        weights = iter(self.scale(outlines, np.full((len(outlines), 2), frames[0].shape[1::-1]), photos).tolist())
        return [[Animal(animal.contour, animal.score, next(weights)) for animal in animals] for animals in found]
