"""Clips to a stream of moments, and to one result for each track."""

import datetime
import itertools
import math
import threading
from collections import Counter, deque
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from livestock_weight.data.clips import Clip, Shot
from livestock_weight.data.identity_logs import IdentityLog
from livestock_weight.errors import UserError
from livestock_weight.inference.identities import Identifier
from livestock_weight.inference.pipeline import ahead
from livestock_weight.inference.tracking import FRAMES_TO_CONFIRM, Tracker, Trail
from livestock_weight.inference.tracks import Tally, Track, poses
from livestock_weight.tasks.decoding import Animal

if TYPE_CHECKING:
    from livestock_weight.inference.weigher import Weigher

DOUBTFUL = 0.5  # of min_score: down to here, an outline may continue a track


@dataclass(frozen=True)
class Moment:
    clip: str
    file_name: str
    frame: int  # its number in the clip
    seconds: float | None  # from the clip's start; None for a photo
    date: datetime.date | None
    image: np.ndarray = field(repr=False)  # RGB uint8 (H, W, 3)
    animals: list[Animal]


class _Seen(NamedTuple):
    shot: Shot
    image: np.ndarray
    animals: list[Animal]
    trails: Sequence[Trail | None] = ()


class Watch:
    """Iterate over it once, for each `Moment`. `tracks` grows as they end, and is whole when the iteration ends."""

    def __init__(
        self,
        weigher: "Weigher",
        clips: Sequence[Clip],
        identities: IdentityLog | None = None,
        max_fps: float | None = None,
        pictures: bool = False,
    ) -> None:
        if identities:
            identities.check(clips)
        if max_fps is not None and not max_fps > 0:
            raise UserError(f"max_fps={max_fps} is out of range.", "Give a number above 0.")
        self.weigher, self.clips, self.identities = weigher, clips, identities
        self.max_fps, self.pictures = max_fps, pictures
        self.tracks: list[Track] = []
        self.problems: list[str] = []  # files that could not be read, or not to their end
        self.sightings: Counter[str] = Counter()  # of the log: those "heard" during the clips, and those "matched"
        self.stop = threading.Event()  # set it to end early, from any thread
        self._numbers = itertools.count(1)
        lone_photo = len(clips) == 1 and clips[0].frames == 1  # not worth opening the networks again for
        self._models, self._workers = (weigher, 1) if lone_photo else weigher.threaded

    def __iter__(self) -> Generator[Moment, None, None]:
        for clip in self.clips:
            if not self.stop.is_set():
                yield from (self._follow if clip.moving else self._one_by_one)(clip)

    def _one_by_one(self, clip: Clip) -> Iterator[Moment]:
        for shot, image, found, _ in self._outlined(clip, self.weigher.min_score):
            moment = moment_of(clip, shot, image, self._models.weigh(image, found))
            for animal in moment.animals:
                tally = Tally(None, shot.file_name, moment.date, shot.seconds)
                tally.add(animal, shot.seconds, image if self.pictures else None)
                self._close(tally, None)
            yield moment

    def _follow(self, clip: Clip) -> Iterator[Moment]:
        tracker, tallies = Tracker(self.weigher.min_score), dict[Trail, Tally]()
        log = self.identities
        identifier = Identifier(log.sightings(clip) if log else (), bool(log and log.in_shares))

        def close(trails: list[Trail]) -> None:
            for trail in trails:
                tally = tallies.pop(trail)
                self._close(tally, identifier.decide(tally, tallies.values()))

        try:
            for (shot, image, animals, trails), later in self._tracked(clip, tracker):
                moment, own = moment_of(clip, shot, image, []), list[Tally | None]()
                for animal, trail, pose in zip(animals, trails, poses([each.contour for each in animals]), strict=True):
                    if trail and trail.confirmed and trail not in tallies:
                        tallies[trail] = Tally(next(self._numbers), clip.name, moment.date, shot.seconds)
                    tally = tallies.get(trail) if trail else None
                    if tally:
                        tally.add(animal, shot.seconds, image if self.pictures else None, pose)
                    if tally or animal.score >= tracker.min_score:
                        moment.animals.append(replace(animal, track_id=tally.track_id if tally else None))
                        own.append(tally)
                identifier.vote(shot.seconds or 0, [each.contour for each in moment.animals], own, image.shape[1::-1])
                alive = {*tracker.trails, *(trail for seen in later for trail in seen.trails)}
                close([trail for trail in tallies if trail not in alive])
                yield moment
        finally:
            close(list(tallies))
            self.sightings.update(heard=identifier.heard, matched=identifier.matched)

    def _tracked(self, clip: Clip, tracker: Tracker) -> Iterator[tuple[_Seen, deque[_Seen]]]:
        """Each frame, held back with the few after it until its new trails have had time to prove themselves."""
        held: deque[_Seen] = deque()
        count = 0
        for shot, image, found, _ in self._outlined(clip, DOUBTFUL * tracker.min_score):
            scores, count = np.array([animal.score for animal in found]), count + 1
            owners = tracker.update([animal.contour for animal in found], scores, shot.seconds or 0, image.shape[1::-1])
            pairs = [(animal, trail) for animal, trail in zip(found, owners, strict=True) if trail]
            usual = np.array([trail.usual_area for _, trail in pairs])
            animals = self._models.weigh(image, [animal for animal, _ in pairs], usual)
            held.append(_Seen(shot, image, animals, [trail for _, trail in pairs]))
            if len(held) > FRAMES_TO_CONFIRM:
                yield held.popleft(), held
        for trail in tracker.trails if count < FRAMES_TO_CONFIRM else ():
            trail.frames = FRAMES_TO_CONFIRM
        while held:
            yield held.popleft(), held

    def _outlined(self, clip: Clip, min_score: float) -> Iterator[_Seen]:
        size = self._models.outliner.frames_a_call

        def batches(done: threading.Event) -> Iterator[list[Shot]]:
            batch: list[Shot] = []
            try:
                for shot in _thinned(clip.shots(done), self.max_fps):
                    if len(batch := [*batch, shot]) == size:
                        yield batch
                        batch = []
            except UserError as error:
                self.problems.append(str(error))
            yield batch

        def outline(shots: list[Shot]) -> list[_Seen]:
            read = [(shot, image) for shot in shots if (image := self._read(shot)) is not None]
            found = self._models.outliner([image for _, image in read], min_score)
            return [_Seen(shot, image, animals) for (shot, image), animals in zip(read, found, strict=True)]

        with closing(ahead(batches, outline, self._workers, self.stop)) as results:
            try:
                yield from itertools.chain.from_iterable(results)
            except UserError as error:
                self.problems.append(f"{clip.name}: {error}")

    def _read(self, shot: Shot) -> np.ndarray | None:
        image = None
        try:
            self.weigher.check(image := shot.read())
        except UserError as error:
            if image is not None and shot.seconds is not None:
                raise  # the clip's other frames are of the same size
            self.problems.append(str(error) if image is None else f"{shot.file_name}: {error}")
            return None
        return image

    def _close(self, tally: Tally, animal_id: str | None) -> None:
        self.tracks.append(tally.close(animal_id, self.weigher.intervals.around(tally.weight_kg)))


def moment_of(clip: Clip, shot: Shot, image: np.ndarray, animals: list[Animal]) -> Moment:
    return Moment(clip.name, shot.file_name, shot.number, shot.seconds, clip.date_of(shot), image, animals)


def _thinned(shots: Iterator[Shot], max_fps: float | None) -> Iterator[Shot]:
    last = None
    for shot in shots:
        slot = None if max_fps is None or shot.seconds is None else math.floor(shot.seconds * max_fps + 1e-3)
        if slot is None or slot != last:
            yield shot
        last = slot
