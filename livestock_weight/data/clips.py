"""A `source` to clips: videos, a stream, folders of numbered frames, or unrelated photos."""

import datetime
import functools
import itertools
import re
import threading
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from livestock_weight.data.dates import date_in_name, moment_in_name
from livestock_weight.data.images import IMAGE_SUFFIXES, list_files, read_image
from livestock_weight.data.video import (
    VIDEO_SUFFIXES,
    Timed,
    is_stream,
    probe,
    read_stream,
    read_video,
    stream_name,
)
from livestock_weight.errors import UserError

FPS = 10.0
RECONNECT_SECONDS = 300.0
LARGEST_NUMBER = 10**8  # beyond it, a number in a name is a clock's or a hash, and only gives the order


@dataclass(frozen=True)
class Shot:
    file_name: str
    number: int  # in its clip
    seconds: float | None  # from the clip's start; None for a photo
    read: Callable[[], np.ndarray]  # RGB uint8 (H, W, 3)


@dataclass(frozen=True)
class Clip:
    name: str
    shots: Callable[[threading.Event], Iterator[Shot]]  # the event ends a wait for a stream
    frames: int | None  # None where it is not known
    moving: bool = True
    start: datetime.datetime | None = None  # with no time zone if it is from a name or a key
    live: bool = False

    def readable(self, problems: list[str]) -> Iterator[tuple[Shot, np.ndarray]]:
        """Each shot that can be read, with its pixels. What cannot is added to `problems`."""
        try:
            for shot in self.shots(threading.Event()):
                try:
                    yield shot, shot.read()
                except UserError as error:
                    problems.append(str(error))
        except UserError as error:
            problems.append(str(error))

    def date_of(self, shot: Shot) -> datetime.date | None:
        if self.start is None or shot.seconds is None:
            return date_in_name(shot.file_name) or date_in_name(self.name)
        moment = self.start + datetime.timedelta(seconds=shot.seconds)
        return (moment.astimezone() if moment.tzinfo else moment).date()


def find_clips(
    source: str | Path,
    track: bool | None = None,
    fps: float = FPS,
    start: datetime.datetime | None = None,
    reconnect_seconds: float = RECONNECT_SECONDS,
    wanted: Callable[[Path], bool] = lambda _: True,
    on_other: Callable[[Path], None] = lambda _: None,
) -> list[Clip]:
    """Videos are tracked unless `track` is false, and images only if it is true: each folder is then a clip at `fps`.

    Files that are `wanted`, but are neither, go to `on_other`.
    """
    if not fps > 0:
        raise UserError(f"fps={fps} is out of range.", "Give the frames a second at which the frames were numbered.")
    if is_stream(str(source)):
        name, now = stream_name(str(source)), datetime.datetime.now().astimezone()
        shots = functools.partial(_shots, name, functools.partial(read_stream, str(source), reconnect_seconds))
        return [Clip(name, shots, None, track is not False, start or now, live=True)]
    source = Path(source).expanduser()
    base, images, videos = source if source.is_dir() else source.parent, list[Path](), list[Path]()
    for path in filter(wanted, list_files(source)):
        if path.suffix.lower() in VIDEO_SUFFIXES:
            videos.append(path)
        else:
            (images.append if path.suffix.lower() in IMAGE_SUFFIXES or path == source else on_other)(path)
    clips = [_video(path, path.relative_to(base).as_posix(), track is not False) for path in videos]
    named = {path.relative_to(base).as_posix(): functools.partial(read_image, path) for path in images}
    if track:
        clips += numbered_clips(named, fps, base.resolve().name)
    elif named:
        photos = [Shot(name, number, None, read) for number, (name, read) in enumerate(named.items())]
        clips.append(Clip("", lambda _: iter(photos), len(photos), moving=False))
    if not clips:
        raise UserError(f"{source} holds no images or videos.", "Give a photo, a video, a folder of them or a stream.")
    if start and len(clips) > 1:
        raise UserError("start= is for one video.", "Put each one's start in its name, as in pen_20220308_101500.mp4.")
    return [replace(clip, start=start) for clip in clips] if start else clips


def numbered_clips(frames: Mapping[str, Callable[[], np.ndarray]], fps: float, top: str = "") -> list[Clip]:
    """A clip for each folder among the frames' names. Gaps in their numbers are gaps in time."""
    clips = []
    for folder, group in itertools.groupby(sorted(frames, key=_folder_of), _folder_of):
        times, start = _frame_times(list(group), fps)
        shots = [Shot(name, number, seconds, frames[name]) for name, (number, seconds) in times.items()]
        shots.sort(key=lambda shot: shot.number)
        name = folder or top
        clips.append(Clip(name, functools.partial(_listed, shots), len(shots), start=start or moment_in_name(name)))
    return clips


def _folder_of(name: str) -> str:
    return name.rpartition("/")[0]


def _frame_times(names: Sequence[str], fps: float) -> tuple[dict[str, tuple[int, float]], datetime.datetime | None]:
    """Each frame's number and seconds, and the first one's clock time if it is in its name."""
    runs = {name: [int(run) for run in re.findall(r"[0-9]{1,18}", name.rpartition("/")[2])] for name in names}
    ordered = sorted(names, key=lambda name: (runs[name], name))
    moments = [moment for name in ordered if (moment := moment_in_name(name.rpartition("/")[2]))]
    start = min(moments) if len(moments) == len(names) else None
    if start and start < max(moments):  # frames of one second are spread over it
        shared, times = Counter(moments), dict[str, tuple[int, float]]()
        for moment, group in itertools.groupby(
            sorted(zip(moments, range(len(names)), strict=True)), lambda pair: pair[0]
        ):
            for rank, (_, position) in enumerate(group):
                times[ordered[position]] = len(times), (moment - start).total_seconds() + rank / shared[moment]
        return times, start
    for column in zip(*runs.values(), strict=False):
        if len(set(column)) == len(names) and max(column) < LARGEST_NUMBER:
            first = min(column)
            return {name: (number, (number - first) / fps) for name, number in zip(names, column, strict=True)}, start
    return {name: (number, number / fps) for number, name in enumerate(ordered)}, start


def _video(path: Path, name: str, moving: bool) -> Clip:
    try:
        frames, recorded = probe(path)
    except UserError:  # reading it will say so, and the other videos are still done
        frames = recorded = None
    shots = functools.partial(_shots, name, lambda _: read_video(path))
    return Clip(name, shots, frames, moving, moment_in_name(name) or (None if date_in_name(name) else recorded))


def _listed(shots: list[Shot], _: threading.Event) -> Iterator[Shot]:
    return iter(shots)


def _shots(name: str, read: Callable[[threading.Event], Timed], stop: threading.Event) -> Iterator[Shot]:
    for number, (seconds, image) in enumerate(read(stop)):
        yield Shot(name, number, seconds, functools.partial(np.asarray, image))
