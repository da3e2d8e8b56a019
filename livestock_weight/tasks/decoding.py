"""The NumPy steps around a network, whichever runtime it is on. Nothing here imports torch."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from livestock_weight.data.network_input import to_input
from livestock_weight.errors import UserError
from livestock_weight.geometry.contours import area, stack_rings
from livestock_weight.geometry.ordering import order_points, untangle

MIN_SCORE = 0.3
SCORING_MIN_SCORE = 0.02  # average precision also counts the doubtful tail
ASPECT_TOLERANCE = 0.01
OUTLINES_A_CALL = 64


class Network(Protocol):
    on_gpu: bool

    def __call__(self, *arrays: np.ndarray) -> Sequence[np.ndarray]: ...


@dataclass(frozen=True, slots=True, eq=False)
class Animal:
    contour: np.ndarray  # (N, 2) float32 frame pixels, x then y, in order and not crossing itself
    score: float
    weight_kg: float | None = None


@dataclass(frozen=True)
class Outliner:
    network: Network
    profile: dict[str, Any]

    def __call__(self, frames: Sequence[np.ndarray], min_score: float) -> list[list[Animal]]:
        """RGB uint8 frames of one size to each one's animals, best first."""
        images = np.stack([self.scale(frame) for frame in frames])
        outputs = self.network(images, np.array(min_score, np.float32))
        return self.decode(outputs, images.shape, frames[0].shape)

    def scale(self, frame: np.ndarray) -> np.ndarray:
        return to_input(frame, self.profile["input_size"], self.profile["size_multiple"])

    def decode(
        self, outputs: Sequence[np.ndarray], input_shape: tuple[int, ...], frame_shape: tuple[int, ...]
    ) -> list[list[Animal]]:
        contours, scores, image_index = outputs
        size = np.array(frame_shape[1::-1], np.float32)
        contours = np.minimum(np.maximum(contours * (size / np.array(input_shape[2:0:-1], np.float32)), 0), size)
        if self.profile["ordered"]:
            contours = untangle(contours)
        else:
            contours = np.array([order_points(points) for points in contours]).reshape(contours.shape)
        visible = area(contours) >= 1
        animals: list[list[Animal]] = [[] for _ in range(input_shape[0])]
        for index in np.argsort(-scores, kind="stable").tolist():
            if visible[index]:
                animals[image_index[index]].append(Animal(contours[index], float(scores[index])))
        return animals


@dataclass(frozen=True)
class Scale:
    """Outlines to kilograms, for the camera that the network was trained on."""

    network: Network
    profile: dict[str, Any]

    def __call__(self, outlines: Sequence[np.ndarray], sizes: np.ndarray) -> np.ndarray:
        """Polygons in pixels, and the (K, 2) width and height of their frames, to (K,) kg."""
        weights = np.empty(len(outlines), np.float32)
        for start in range(0, len(outlines), OUTLINES_A_CALL):
            part = slice(start, start + OUTLINES_A_CALL)
            rings = to_reference(stack_rings(outlines[part]), sizes[part], self.profile["frame_size"])
            weights[part] = self.network(rings, np.full((len(rings), 2), self.profile["frame_size"], np.float32))[0]
        return weights


def check_aspect(width: float, height: float, reference: Sequence[int]) -> None:
    if abs(width * reference[1] / (height * reference[0]) - 1) > ASPECT_TOLERANCE:
        raise UserError(
            f"A frame is {width:.0f}x{height:.0f} (aspect ratio {width / height:.3f}), but the weight model's frames "
            f"are {reference[0]}x{reference[1]} ({reference[0] / reference[1]:.3f}). Weight is read from an animal's "
            "size in the view, so a cropped, turned or different view would give wrong weights.",
            "Use whole frames of one camera, at any resolution, and train a weight model for each camera.",
        )


def to_reference(rings: np.ndarray, sizes: np.ndarray, reference: Sequence[int]) -> np.ndarray:
    """(K, N, 2) rings from frames of (K, 2) sizes, in the pixels of the same view at the reference size."""
    for width, height in set(map(tuple, sizes.tolist())):
        check_aspect(width, height, reference)
    return (rings * (np.asarray(reference) / sizes)[:, None]).astype(np.float32)
