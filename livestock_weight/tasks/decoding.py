"""The NumPy steps around a network that finds animals, whichever runtime it is on. Nothing here imports torch."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import cv2
import numpy as np

from livestock_weight.data.network_input import to_input
from livestock_weight.geometry.contours import area, resample
from livestock_weight.geometry.ordering import order_points, untangle

MIN_SCORE = 0.3
SCORING_MIN_SCORE = 0.02  # average precision also counts the doubtful tail
FRAMES_A_GPU_CALL = 16
TRACED_SIDE, TRACED_POINTS = 256, 128
BOX_CORNERS = np.array([[0, 1], [2, 1], [2, 3], [0, 3]])  # from left, top, right and bottom


class Network(Protocol):
    on_gpu: bool

    def __call__(self, *arrays: np.ndarray) -> Sequence[np.ndarray]: ...


@dataclass(frozen=True, slots=True, eq=False)
class Animal:
    contour: np.ndarray  # (N, 2) float32 frame pixels, x then y, in order and not crossing itself
    score: float
    weight_kg: float | None = None
    rejected: str | None = None  # why its weight cannot be trusted: one of rejection.CAUSES
    track_id: int | None = None
    keypoints: np.ndarray | None = None  # (P, 4) x, y, score, and 1 for one that was found

    @property
    def all_keypoints_found(self) -> bool:
        return self.keypoints is not None and bool(self.keypoints[:, 3].all())


@dataclass(frozen=True)
class Outliner:
    network: Network
    profile: dict[str, Any]

    def __call__(self, frames: Sequence[np.ndarray], min_score: float) -> list[list[Animal]]:
        """RGB uint8 frames to each one's animals, best first. Neighbours of one size share a call, on a GPU."""
        count, groups = self.frames_a_call, (list(each) for _, each in itertools.groupby(frames, np.shape))
        calls = (group[start : start + count] for group in groups for start in range(0, len(group), count))
        return [animals for call in calls for animals in self._outline(call, min_score)]

    @property
    def frames_a_call(self) -> int:
        """A CPU is faster with one, and the exports of models that start from boxes take no more."""
        return FRAMES_A_GPU_CALL if self.network.on_gpu else 1

    def _outline(self, frames: Sequence[np.ndarray], min_score: float) -> list[list[Animal]]:
        images = np.stack([self.scale(frame) for frame in frames])
        outputs = self.network(images, np.array(min_score, np.float32))
        return self.decode(outputs, images.shape, frames[0].shape)

    def scale(self, frame: np.ndarray) -> np.ndarray:
        return to_input(frame, self.profile["input_size"], self.profile["size_multiple"])

    def decode(
        self, outputs: Sequence[np.ndarray], input_shape: tuple[int, ...], frame_shape: tuple[int, ...]
    ) -> list[list[Animal]]:
        contours, scores, image_index, *details = outputs
        size, keypoints = np.array(frame_shape[1::-1], np.float32), [None] * len(scores)
        zoom = size / np.array(input_shape[2:0:-1], np.float32)
        if "keypoints" in self.profile:
            contours = contours.reshape(-1, 4)[:, BOX_CORNERS]
            keypoints = list(details[0] * np.append(zoom, np.ones(2, np.float32)))
        elif details:
            contours = np.array(list(map(_trace, details[0], contours)), np.float32).reshape(-1, TRACED_POINTS, 2)
        contours = np.minimum(np.maximum(contours * zoom, 0), size)
        if self.profile["ordered"]:
            contours = untangle(contours)
        else:
            contours = np.array([order_points(points) for points in contours]).reshape(contours.shape)
        visible = area(contours) >= 1
        animals: list[list[Animal]] = [[] for _ in range(input_shape[0])]
        for index in np.argsort(-scores, kind="stable").tolist():
            if visible[index]:
                animals[image_index[index]].append(
                    Animal(contours[index], float(scores[index]), keypoints=keypoints[index])
                )
        return animals


def _trace(mask: np.ndarray, box: np.ndarray) -> np.ndarray:
    """The outline of the largest body in an (M, M) mask of chances that fills a box of (2, 2) corners."""
    fine = cv2.resize(np.pad(mask.astype(np.float32), 1), (TRACED_SIDE, TRACED_SIDE)) > 0.5
    traces, _ = cv2.findContours(fine.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    ring = max(traces, key=cv2.contourArea, default=np.zeros((1, 1, 2)))[:, 0]
    cells = (resample(ring, TRACED_POINTS) + 0.5) * (len(mask) + 2) / TRACED_SIDE - 1
    return box[0] + cells / len(mask) * (box[1] - box[0])
