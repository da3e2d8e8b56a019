"""The NumPy steps around a network, whichever runtime it is on. Nothing here imports torch."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import cv2
import numpy as np

from livestock_weight.data.network_input import to_input, to_shape
from livestock_weight.data.records import Frame
from livestock_weight.data.silhouettes import MOVES, VIEWS, move, movement, silhouette_in_view, warp
from livestock_weight.errors import unknown
from livestock_weight.geometry.contours import area, resample, stack_rings
from livestock_weight.geometry.ordering import order_points, untangle
from livestock_weight.tasks.cameras import correction_terms, to_reference

MIN_SCORE = 0.3
SCORING_MIN_SCORE = 0.02  # average precision also counts the doubtful tail
OUTLINES_A_CALL = 64
INPUTS = ("outline", "mask", "segmented")
TRACED_SIDE, TRACED_POINTS = 256, 128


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
        contours, scores, image_index, *masks = outputs
        if masks:
            contours = np.array(list(map(_trace, masks[0], contours)), np.float32).reshape(-1, TRACED_POINTS, 2)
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


def _trace(mask: np.ndarray, box: np.ndarray) -> np.ndarray:
    """The outline of the largest body in an (M, M) mask of chances that fills a box of (2, 2) corners."""
    fine = cv2.resize(np.pad(mask.astype(np.float32), 1), (TRACED_SIDE, TRACED_SIDE)) > 0.5
    traces, _ = cv2.findContours(fine.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    ring = max(traces, key=cv2.contourArea, default=np.zeros((1, 1, 2)))[:, 0]
    cells = (resample(ring, TRACED_POINTS) + 0.5) * (len(mask) + 2) / TRACED_SIDE - 1
    return box[0] + cells / len(mask) * (box[1] - box[0])


@dataclass(frozen=True)
class Scale:
    """Outlines to kilograms, for the camera that the network was trained on."""

    network: Network
    profile: dict[str, Any]
    view: str = "original"  # or one of the paper's changes to what the network is shown

    def __post_init__(self) -> None:
        if self.view not in (views := MOVES if self.profile["input"] == "outline" else VIEWS):
            raise unknown(f"view for a model of {self.profile['input']} input", self.view, views)

    def __call__(
        self, outlines: Sequence[np.ndarray], sizes: np.ndarray, photos: Iterable[np.ndarray] = ()
    ) -> np.ndarray:
        """Polygons in pixels, and the (K, 2) width and height of their frames, to (K,) kg.

        `photos` holds each one's frame, and is read only by a model of segmented images.
        """
        weights = [self.network(*each)[0] for each in scale_inputs(self.profile, outlines, sizes, photos, self.view)]
        joined = np.concatenate([np.empty(0, np.float32), *weights])
        if not (len(joined) and any(self.profile.get("camera", {}).get("terms", ()))):
            return joined
        return joined * np.exp(correction_terms(outlines, sizes, joined) @ self.profile["camera"]["terms"])


def scale_inputs(
    profile: dict[str, Any],
    outlines: Sequence[np.ndarray],
    sizes: np.ndarray,
    photos: Iterable[np.ndarray] = (),
    view: str = "original",
) -> Iterator[tuple[np.ndarray, ...]]:
    """A weight network's arguments, for one call after another."""
    reference, shape = np.array(profile["frame_size"], np.float32), profile["input_shape"]
    remaining, count = iter(photos), 1 if view == "crop" else OUTLINES_A_CALL  # crops differ in size
    for start in range(0, len(outlines), count):
        given = stack_rings(outlines[start : start + count])
        rings = to_reference(given, sizes[start : start + count], profile)
        if shape:
            size, pictures = np.array(shape), []
            for ring, moved in zip(given, rings * (size / reference), strict=True):
                photo = _as_trained(next(remaining), ring, moved, profile) if profile["input"] == "segmented" else None
                pictures.append(silhouette_in_view(view, moved, size, photo))
            yield (np.stack(pictures),)
            continue
        if view != "original":
            rings = np.stack([move(ring, movement(view, ring, reference)) for ring in rings])
        yield rings, np.tile(reference, (len(rings), 1))


def _as_trained(photo: np.ndarray, ring: np.ndarray, moved: np.ndarray, profile: dict[str, Any]) -> np.ndarray:
    """The photo at the network's input size, moved as the outline was."""
    if "camera" not in profile:
        return to_shape(photo, profile["input_shape"])
    small, shape = to_input(photo, 2 * max(profile["input_shape"]), 1), np.array(profile["input_shape"])
    ring = ring * np.array(small.shape[1::-1]) / photo.shape[1::-1]
    matrix = np.linalg.lstsq(np.column_stack([ring, np.ones(len(ring))]), 2 * moved)[0].T
    return to_shape(warp(small, matrix, 2 * shape), shape.tolist())


def weigh_labels(
    scale: Scale, frames: Sequence[Frame], outlines: Sequence[Sequence[np.ndarray]] | None = None
) -> np.ndarray:
    """The weights of the frames' labelled outlines, or of these, in one row."""
    from livestock_weight.data.images import read_frame  # an export runs without Pillow

    if outlines is None:
        outlines = [[label.outline for label in frame.labels] for frame in frames]
    pairs = [(frame, rings) for frame, rings in zip(frames, outlines, strict=True) if rings]
    sizes = np.array([(frame.width, frame.height) for frame, rings in pairs for _ in rings])
    photos = (photo for frame, rings in pairs for photo in [read_frame(frame)] * len(rings))
    return scale([ring for _, rings in pairs for ring in rings], sizes, photos)
