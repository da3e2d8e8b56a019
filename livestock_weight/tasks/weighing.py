"""The NumPy steps around a regression network, whichever runtime it is on. Nothing here imports torch."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from livestock_weight.data.network_input import WHOLE, stall_picture, to_input, to_shape
from livestock_weight.data.records import Frame
from livestock_weight.data.silhouettes import MOVES, VIEWS, move, movement, silhouette_in_view, warp
from livestock_weight.errors import UserError, unknown
from livestock_weight.geometry.contours import stack_rings
from livestock_weight.tasks.cameras import ASPECT_TOLERANCE, correction_terms, to_reference
from livestock_weight.tasks.decoding import Network

OUTLINES_A_CALL = 64
INPUTS = ("outline", "mask", "segmented", "photo")


@dataclass(frozen=True)
class Scale:
    """Outlines or photos to the run's target, in its unit, for the camera that the network was trained on."""

    network: Network
    profile: dict[str, Any]
    view: str = "original"  # or one of the paper's changes to what the network is shown

    def __post_init__(self) -> None:
        if self.view not in (views := MOVES if self.profile["input"] == "outline" else VIEWS):
            raise unknown(f"view for a model of {self.profile['input']} input", self.view, views)

    def __call__(
        self, outlines: Sequence[np.ndarray], sizes: np.ndarray, photos: Iterable[np.ndarray] = ()
    ) -> np.ndarray:
        """Polygons in pixels, and the (K, 2) width and height of their frames, to (K,) values.

        `photos` holds each one's frame, and is read only by a model of segmented images or of photos. The last takes
        no notice of the outlines.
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
        if profile["input"] == "photo":
            stalls = [stall_picture(next(remaining), profile) for _ in outlines[start : start + count]]
            yield (np.stack(stalls),)
            continue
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


def check_stall(name: str, width: int, height: int, profile: dict[str, Any]) -> None:
    """A photo must have the shape of the training photos. With no crop to place, it may be turned."""
    sizes = [(width, height), profile["frame_size"]]
    own, trained = (max(size) / min(size) if profile["crop"] == WHOLE else size[0] / size[1] for size in sizes)
    if abs(own / trained - 1) > ASPECT_TOLERANCE:
        raise UserError(
            f"{name} is {width}x{height}, and of another shape than the training photos, which are "
            f"{sizes[1][0]}x{sizes[1][1]}. Backfat is read from a sow's shape and size in the view.",
            "Use uncropped photos of one camera, at any resolution.",
        )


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
    for frame in frames if scale.profile["input"] == "photo" else ():
        check_stall(frame.file_name, frame.width, frame.height, scale.profile)
    sizes = np.array([(frame.width, frame.height) for frame, rings in pairs for _ in rings])
    photos = (photo for frame, rings in pairs for photo in [read_frame(frame)] * len(rings))
    return scale([ring for _, rings in pairs for ring in rings], sizes, photos)
