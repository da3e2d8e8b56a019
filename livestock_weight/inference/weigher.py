"""Frames to outlined, weighed animals."""

import datetime
import functools
import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from livestock_weight.data.network_input import check_rgb
from livestock_weight.errors import UserError
from livestock_weight.inference.held_out import load_intervals
from livestock_weight.inference.intervals import Intervals
from livestock_weight.inference.runtimes import for_threads, load_outliner, load_scale
from livestock_weight.tasks.cameras import check_aspect, expected_size
from livestock_weight.tasks.decoding import MIN_SCORE, Animal, Outliner
from livestock_weight.tasks.rejection import judge
from livestock_weight.tasks.weighing import Scale
from livestock_weight.training.run import Run

if TYPE_CHECKING:
    from livestock_weight.inference.watching import Watch


@dataclass
class Weigher:
    contour_run: Run
    weight_run: Run | None
    outliner: Outliner
    scale: Scale | None
    min_score: float
    reject: bool
    keypoint_run: Run | None = None
    keypoints: Outliner | None = None

    @classmethod
    def load(
        cls,
        contour: str | Path,
        weight: str | Path | None = None,
        *,
        keypoints: str | Path | None = None,
        min_score: float = MIN_SCORE,
        reject: bool = True,
        runtime: str = "auto",
        device: str = "auto",
    ) -> "Weigher":
        """Opens run folders or exports, which it only reads. Without `weight`, every `weight_kg` is None.

        With a `keypoints` run, an animal is rejected too unless that finds all of its keypoints.
        With `reject=False`, outlines that cannot be trusted are weighed too; `rejected` still names the cause.
        """
        if not 0 <= min_score <= 1:
            raise UserError(f"min_score={min_score} is out of range.", "Give a number from 0 to 1.")
        contour_run, weight_run = Run.open(contour, "contour"), None if weight is None else Run.open(weight, "weight")
        scale = load_scale(weight_run, runtime, device) if weight_run else None
        keypoint_run = None if keypoints is None else Run.open(keypoints, "keypoints")
        outliner = load_outliner(contour_run, runtime, device)
        finder = load_outliner(keypoint_run, runtime, device) if keypoint_run else None
        return cls(contour_run, weight_run, outliner, scale, min_score, reject, keypoint_run, finder)

    @property
    def runs(self) -> list[Run]:
        return [run for run in (self.contour_run, self.keypoint_run, self.weight_run) if run]

    @functools.cached_property
    def threaded(self) -> tuple["Weigher", int]:
        """The same models for a run of frames, and how many threads should call its outliner."""
        network, workers = for_threads(self.outliner.network)
        # The outliners hold every core, so the weight network takes no more threads than one of them.
        scale = self.scale and replace(self.scale, network=for_threads(self.scale.network)[0])
        return replace(self, outliner=replace(self.outliner, network=network), scale=scale), workers

    @property
    def simulated(self) -> bool:
        """Whether the weight model learned from simulated animals."""
        return bool(self.weight_run and self.weight_run.card.simulated)

    @property
    def weight_range(self) -> tuple[float, float] | None:
        """The lightest and heaviest animal that the weight model was trained on, in kg."""
        return tuple(self.scale.profile["weight_range"]) if self.scale else None

    @functools.cached_property
    def intervals(self) -> Intervals:
        if not (self.weight_run and self.scale):
            return Intervals(0, lack="there is no weight model")
        if not self.reject:
            return Intervals(0, lack="they are calibrated on the outlines that rejection keeps")
        return load_intervals(self.weight_run, self.contour_run, self.scale)

    def __call__(self, frame: np.ndarray) -> list[Animal]:
        """An RGB uint8 (H, W, 3) frame to its animals, best score first."""
        return self.batch([frame])[0]

    def batch(self, frames: Sequence[np.ndarray]) -> list[list[Animal]]:
        """As `__call__` for each frame. On a GPU, several go through the network together."""
        for frame in frames:
            self.check(frame)
        return list(map(self.weigh, frames, self.outliner(frames, self.min_score)))

    def watch(
        self,
        source: str | Path,
        *,
        track: bool | None = None,
        identities: str | Path | None = None,
        zones: Mapping[str, Sequence[float]] | None = None,
        start: datetime.datetime | None = None,
        date_order: str | None = None,
        max_fps: float | None = None,
        fps: float | None = None,
        reconnect_seconds: float | None = None,
    ) -> "Watch":
        """The stream that `predict` writes. The arguments are its keys of those names, with its defaults."""
        from livestock_weight.data.clips import (
            FPS,
            RECONNECT_SECONDS,
            find_clips,
        )  # an export weighs frames without these libraries
        from livestock_weight.data.identity_logs import read_identity_log
        from livestock_weight.inference.watching import Watch

        log = read_identity_log(identities, zones, date_order) if identities else None
        patience = RECONNECT_SECONDS if reconnect_seconds is None else reconnect_seconds
        return Watch(self, find_clips(source, track, FPS if fps is None else fps, start, patience), log, max_fps)

    def check(self, frame: np.ndarray) -> None:
        check_rgb(frame)
        if self.scale:
            check_aspect(frame.shape[1], frame.shape[0], expected_size(self.scale.profile))

    def weigh(
        self, frame: np.ndarray, animals: Sequence[Animal], usual_areas: np.ndarray | None = None
    ) -> list[Animal]:
        """The frame's outlined animals, each with a weight or the cause for which it gets none."""
        size, outlines = frame.shape[1::-1], [animal.contour for animal in animals]
        causes = judge(outlines, size, self.scale.profile if self.scale else None, usual_areas).causes
        if self.keypoints and animals:
            from livestock_weight.tasks.gate import with_keypoints  # its libraries are slow to import

            animals = with_keypoints(animals, self.keypoints([frame], MIN_SCORE)[0])
        causes = [self._cause(animal, cause) for animal, cause in zip(animals, causes, strict=True)]
        kept, weights = [index for index, cause in enumerate(causes) if not (cause and self.reject)], {}
        if self.scale:
            found = self.scale(
                [outlines[index] for index in kept], np.full((len(kept), 2), size), itertools.repeat(frame)
            )
            weights = dict(zip(kept, found.tolist(), strict=True))
        return [
            replace(animal, weight_kg=weights.get(index), rejected=cause)
            for index, (animal, cause) in enumerate(zip(animals, causes, strict=True))
        ]

    def _cause(self, animal: Animal, by_outline: str | None) -> str | None:
        if self.keypoints and not animal.all_keypoints_found:
            return "keypoints"
        return by_outline or ("unsure" if animal.score < self.min_score else None)
