"""What is known of one track, gathered frame by frame in bounded memory."""

import datetime
import math
import statistics
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from livestock_weight.data.network_input import to_input
from livestock_weight.geometry.contours import moments, stack_rings
from livestock_weight.tasks.decoding import Animal

MOST_VIEWS, WEIGHTS_A_VIEW = 30, 32
PICTURES, PICTURE_SIDE = 3, 160
TURN = math.radians(45)

Pose = tuple[list[float], float, float]  # centre, heading, and about two thirds of the body's length


def poses(outlines: Sequence[np.ndarray]) -> list[Pose]:
    centres, covariances = (each.tolist() for each in moments(stack_rings(outlines)))
    return [
        (centre, math.atan2(2 * xy, xx - yy) / 2, 2.5 * math.sqrt(max(xx + yy, 1)))
        for centre, ((xx, xy), (_, yy)) in zip(centres, covariances, strict=True)
    ]


@dataclass(frozen=True)
class Track:
    """One stretch for which an animal was followed. A photo's outline is a track of one frame, with no id."""

    track_id: int | None
    animal_id: str | None  # from the identity log
    file_name: str
    date: datetime.date | None
    start_s: float | None
    end_s: float | None
    frames: int
    frames_weighed: int
    views: int  # clearly different places or headings in which it was weighed
    weight_kg: float | None  # the median of its views' medians, so that a long rest counts once
    interval_kg: tuple[float, float] | None  # 90%
    rejected: str | None  # if it has no weight, its frames' most common cause
    score: float
    pictures: list[tuple[np.ndarray, np.ndarray]] = field(default_factory=list, repr=False)  # RGB crop and outline


@dataclass
class _View:
    centre: list[float]
    heading: float
    reach: float
    seen: int = 0
    weights: list[float] = field(default_factory=list)  # every `stride`th
    stride: int = 1

    def distance(self, centre: list[float], heading: float) -> float:
        turned = abs((heading - self.heading + math.pi / 2) % math.pi - math.pi / 2)
        return max(math.dist(centre, self.centre) / self.reach, turned / TURN)

    def add(self, weight: float) -> None:
        if self.seen % self.stride == 0:
            self.weights.append(weight)
        if len(self.weights) == 2 * WEIGHTS_A_VIEW:
            self.weights, self.stride = self.weights[::2], 2 * self.stride
        self.seen += 1


@dataclass(eq=False)
class Tally:
    track_id: int | None
    file_name: str
    date: datetime.date | None
    start_s: float | None
    end_s: float | None = None
    frames: int = 0
    scores: float = 0.0
    causes: Counter[str] = field(default_factory=Counter)
    votes: Counter[str] = field(default_factory=Counter)  # for animal ids
    views: list[_View] = field(default_factory=list)
    best: dict[int, tuple[float, np.ndarray, np.ndarray]] = field(default_factory=dict)  # by view: merit and picture

    def add(self, animal: Animal, seconds: float | None, image: np.ndarray | None, pose: Pose | None = None) -> None:
        """With `image`, the best frames of a few views are kept. `pose` saves working it out for this outline alone."""
        self.end_s, self.frames, self.scores = seconds, self.frames + 1, self.scores + animal.score
        view = -1
        if animal.rejected:
            self.causes[animal.rejected] += 1
        if animal.weight_kg is not None:
            view = self._view_of(*(pose or poses([animal.contour])[0]))
            self.views[view].add(animal.weight_kg)
        if image is not None:
            self._consider(view, animal.score - bool(animal.rejected), animal.contour, image)

    @property
    def weight_kg(self) -> float | None:
        return statistics.median(statistics.median(view.weights) for view in self.views) if self.views else None

    def close(self, animal_id: str | None, interval: tuple[float, float] | None) -> Track:
        weighed, ranked = sum(view.seen for view in self.views), sorted(self.best.items(), key=lambda item: -item[1][0])
        return Track(
            self.track_id,
            animal_id,
            self.file_name,
            self.date,
            self.start_s,
            self.end_s,
            self.frames,
            weighed,
            len(self.views),
            self.weight_kg,
            interval,
            self.causes.most_common(1)[0][0] if self.causes.total() == self.frames and not weighed else None,
            self.scores / self.frames,
            [(crop, ring) for view, (_, crop, ring) in ranked if view >= 0 or not weighed],
        )

    def _view_of(self, centre: list[float], heading: float, reach: float) -> int:
        gaps = [view.distance(centre, heading) for view in self.views]
        if len(gaps) < MOST_VIEWS and min(gaps, default=1) >= 1:
            self.views.append(_View(centre, heading, reach))
            return len(gaps)
        return gaps.index(min(gaps))

    def _consider(self, view: int, merit: float, ring: np.ndarray, image: np.ndarray) -> None:
        rival = (
            view
            if view in self.best or len(self.best) < PICTURES
            else min(self.best, key=lambda key: self.best[key][0])
        )
        if rival in self.best and merit < self.best[rival][0] + 0.02:
            return
        self.best.pop(rival, None)
        middle, half = (ring.min(0) + ring.max(0)) / 2, 0.6 * np.ptp(ring, axis=0).max() + 1
        left, top = np.maximum(middle - half, 0).astype(int)
        crop = image[top : int(middle[1] + half) + 1, left : int(middle[0] + half) + 1]
        small = to_input(crop, PICTURE_SIDE, 1)
        self.best[view] = merit, small, (ring - (left, top)) * (np.array(small.shape[1::-1]) / crop.shape[1::-1])
