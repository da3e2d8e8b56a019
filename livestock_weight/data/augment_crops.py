"""Random views of labelled frames, for training contour networks."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np
import shapely

from livestock_weight.data.images import read_frame
from livestock_weight.data.network_input import halve_towards, input_shape
from livestock_weight.data.records import Frame
from livestock_weight.data.silhouettes import move, warp
from livestock_weight.geometry.contours import SHIFT, resample, to_fixed_point

CACHE_BYTES = 2 << 30  # of pixels, in each process that makes batches; a set that needs more is not kept at all
OUTLINE_POINTS = 128


@dataclass(frozen=True)
class CropSettings:
    crop: int | None  # the side of a square view in input pixels; None for whole frames
    scale: tuple[float, float]
    rotate: float  # share of views at any angle; the rest are square to the frame, so that its real edges are seen
    colour: float  # how far brightness, contrast and saturation vary
    paste: float  # mean number of animals pasted in from other frames


class View(NamedTuple):
    image: np.ndarray  # RGB uint8 (H, W, 3)
    outlines: np.ndarray  # (K, 128, 2), clockwise, in view pixels; they may leave the view
    crowds: list[np.ndarray]
    keypoints: np.ndarray | None = None  # (K, P, 3) x, y and COCO's visibility, which is 0 outside the view


class Cropper:
    def __init__(self, frames: Sequence[Frame], long_side: int, multiple: int, settings: CropSettings) -> None:
        self.frames, self.long_side, self.settings = frames, long_side, settings
        whole = input_shape(frames[0].width, frames[0].height, long_side, multiple)
        self.size = np.array(whole if settings.crop is None else (settings.crop, settings.crop))
        self.mirrored: np.ndarray | None = None  # each keypoint's twin in a mirror; without it views have no keypoints
        self._cache: dict[int, View] = {}

    def view(self, index: int, random: np.random.Generator) -> View:
        source = self._load(index)
        matrix = self._place(source, random)
        outlines, crowds = move(source.outlines, matrix), [move(ring, matrix) for ring in source.crowds]
        shown = self._shows(outlines)
        view = View(warp(source.image, matrix, self.size), outlines[shown], crowds)
        if source.keypoints is not None:
            view = view._replace(keypoints=self._moved_keypoints(source.keypoints[shown], matrix))
        for _ in range(random.poisson(self.settings.paste)):
            view = self._paste(view, random)
        return view._replace(image=_recolour(view.image, self.settings.colour, random))

    def _moved_keypoints(self, keypoints: np.ndarray, matrix: np.ndarray) -> np.ndarray:
        keypoints = keypoints[:, self.mirrored] if np.linalg.det(matrix[:, :2]) < 0 else keypoints
        points = move(keypoints[:, :, None, :2], matrix)  # each alone, since a mirrored ring is reversed
        return np.dstack([points[:, :, 0], keypoints[..., 2] * self._shows(points)]).astype(np.float32)

    def _shows(self, outlines: np.ndarray) -> np.ndarray:
        x, y = outlines[..., 0], outlines[..., 1]
        return ((x > 0) & (y > 0) & (x < self.size[0]) & (y < self.size[1])).any(-1)

    def _load(self, index: int) -> View:
        if index in self._cache:
            return self._cache[index]
        frame = self.frames[index]
        image = halve_towards(read_frame(frame), self.long_side)
        scale = np.array([image.shape[1] / frame.width, image.shape[0] / frame.height], np.float32)
        outlines = [resample(label.outline * scale, OUTLINE_POINTS) for label in frame.labels if not label.crowd]
        # An animal's lesser parts are not floor either.
        crowds = [part * scale for label in frame.labels for part in label.parts[0 if label.crowd else 1 :]]
        source = View(image, np.array(outlines, np.float32).reshape(-1, OUTLINE_POINTS, 2), crowds)
        if self.mirrored is not None:
            points = np.array([label.keypoints for label in frame.labels if not label.crowd], np.float32)
            source = source._replace(keypoints=points.reshape(-1, len(self.mirrored), 3) * np.append(scale, 1))
        if image.nbytes * len(self.frames) <= CACHE_BYTES:
            self._cache[index] = source
        return source

    def _linear(self, source: View, angle: float, random: np.random.Generator) -> np.ndarray:
        zoom = np.exp(random.uniform(*np.log(self.settings.scale))) * self.long_side / max(source.image.shape[:2])
        cos, sin = np.cos(angle), np.sin(angle)
        return zoom * np.array([[cos, -sin], [sin, cos]]) * [2 * random.integers(2) - 1, 1]

    def _place(self, source: View, random: np.random.Generator) -> np.ndarray:
        """A (2, 3) map from the source to the view."""
        extent = np.array(source.image.shape[1::-1], float)
        turned, cropped = random.random() < self.settings.rotate, self.settings.crop is not None
        quarter_turn = np.pi / 2 * (cropped and self.settings.rotate > 0)
        angle = random.uniform(0, 2 * np.pi) if turned else random.integers(4) * quarter_turn
        linear = self._linear(source, angle, random)
        reach = np.abs(np.linalg.inv(linear)) @ self.size / 2
        if not cropped:
            centre = extent * random.uniform(0.25, 0.75, 2)
        elif len(source.outlines) and random.random() < 0.7:
            animal = source.outlines[random.integers(len(source.outlines))]
            centre = animal.mean(0) + reach * random.uniform(-0.3, 0.3, 2)
        else:
            centre = extent * random.random(2)
        if cropped and not turned:
            centre = centre.clip(np.minimum(reach, extent - reach), np.maximum(reach, extent - reach))
        return np.column_stack([linear, self.size / 2 - linear @ centre])

    def _paste(self, view: View, random: np.random.Generator) -> View:
        """Lays another frame's animal against one of this view's, which it may partly hide."""
        source = self._load(int(random.integers(len(self.frames))))
        if not len(source.outlines) or not len(view.outlines):
            return view
        animal = source.outlines[chosen := random.integers(len(source.outlines))]
        neighbour = view.outlines[random.integers(len(view.outlines))]
        linear = self._linear(source, random.uniform(0, 2 * np.pi), random)
        touch = neighbour[random.integers(OUTLINE_POINTS)]
        outward = touch - neighbour.mean(0)
        turned = animal @ linear.T
        matrix = np.column_stack([linear, touch - 0.1 * outward - turned[(turned @ outward).argmin()]])
        outline = move(animal, matrix)
        remaining = _cut_out(view.outlines, outline) if self._shows(outline) else None
        if remaining is None:
            return view
        mask = np.zeros(view.image.shape[:2], np.uint8)
        cv2.fillPoly(mask, [to_fixed_point(outline)], (255,), shift=SHIFT)
        cv2.copyTo(warp(source.image, matrix, self.size), mask, view.image)
        if view.keypoints is not None and source.keypoints is not None:
            points = view.keypoints.copy()
            covered = shapely.contains_xy(shapely.polygons(outline), points[..., 0], points[..., 1])
            points[covered, 2] = points[covered, 2].clip(0, 1)
            pasted = self._moved_keypoints(source.keypoints[[chosen]], matrix)
            view = view._replace(keypoints=np.concatenate([points, pasted]))
        return view._replace(outlines=np.concatenate([remaining, outline[None]]))


def _cut_out(outlines: np.ndarray, cover: np.ndarray) -> np.ndarray | None:
    """What `cover` leaves of each outline, or None if it would hide too much of one."""
    covering, bodies, remaining = shapely.polygons(cover), shapely.polygons(outlines), outlines.copy()
    shapely.prepare(covering)
    for index in np.flatnonzero(shapely.intersects(covering, bodies)):
        try:
            left = max(shapely.get_parts(bodies[index] - covering), key=shapely.area, default=None)
        except shapely.GEOSException:  # resampling can cross a narrow neck
            return None
        if left is None or left.area <= 0.75 * bodies[index].area:
            return None
        remaining[index] = resample(shapely.get_coordinates(left.exterior)[:-1], OUTLINE_POINTS)
    return remaining


def _recolour(image: np.ndarray, strength: float, random: np.random.Generator) -> np.ndarray:
    """Brightness, contrast, saturation and tint, as one pass of a colour matrix."""
    brightness, contrast, saturation = 1 + random.uniform(-strength, strength, 3)
    tint = 1 + random.uniform(-strength, strength, (3, 1)) / 5
    mixing = saturation * np.eye(3) + (1 - saturation) * np.array([0.299, 0.587, 0.114])
    offset = np.full((3, 1), (1 - contrast) * image[::8, ::8].mean())
    return cv2.transform(image, brightness * tint * np.hstack([contrast * mixing, offset]))
