"""Video files and camera streams to upright RGB frames with their real times."""

import datetime
import itertools
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import numpy as np

from livestock_weight.data.images import check_pixel_limit
from livestock_weight.errors import UserError

_CONTAINERS = "3gp asf avi dav flv h264 h265 m2ts m4v mkv mov mp4 mpeg mpg mts ts webm wmv"
VIDEO_SUFFIXES = tuple(f".{name}" for name in _CONTAINERS.split())
STREAM_SCHEMES = ("rtsp", "rtsps", "rtmp", "http", "https", "tcp", "udp", "srt")
SILENCE_SECONDS = 10  # after which a connection counts as dropped
MISSING_SECONDS = 1.0  # of a file's stated length, before it counts as cut short

Timed = Iterator[tuple[float, np.ndarray]]  # seconds from the first frame, and RGB uint8 (H, W, 3)


def is_stream(source: str) -> bool:
    return source.lower().startswith(tuple(f"{scheme}://" for scheme in STREAM_SCHEMES))


def stream_name(url: str) -> str:
    """Without the password, and without the query, where cameras also take one."""
    parts = urlsplit(url.partition("://")[0] + "://" + url.partition("://")[2].rpartition("@")[2])
    return f"{parts.scheme}://{parts.netloc}{parts.path.partition('&')[0]}"


def probe(path: Path) -> tuple[int | None, datetime.datetime | None]:
    """The number of frames and the start in UTC, where the file states them."""
    with _opened_file(path) as container:
        try:
            start = datetime.datetime.fromisoformat(container.metadata.get("creation_time", ""))
        except ValueError:
            start = None
        return container.streams.video[0].frames or None, start if start and start.year > 1990 else None


def read_video(path: Path) -> Timed:
    """Raises UserError for a damaged file, after giving every frame that could be read."""
    with _opened_file(path) as container:
        stream, faults, seconds, gap = container.streams.video[0], list[str](), 0.0, 0.0
        stated = float(stream.duration * stream.time_base) if stream.duration else None
        if stated is None and len(container.streams) == 1 and container.duration:  # a sound track may be longer
            stated = container.duration / 1e6
        for now, image in _decode(container, str(path), faults):
            gap, seconds = max(gap, now - seconds), now
            yield seconds, image
    if stated and stated - seconds > min(MISSING_SECONDS, stated / 5) + 2 * (gap or stated):
        raise UserError(f"{path} breaks off after {seconds:.1f} of its {stated:.1f} s.")
    if faults:
        raise UserError(f"{path} is damaged in {len(faults)} places, up to {seconds:.1f} s: {faults[0]}.")


def read_stream(url: str, reconnect_seconds: float, stop: threading.Event) -> Timed:
    """A dropped stream is opened again, with its times moved on by the gap, until it stays away for so long."""
    import av

    name, seconds, last_seen, pause = stream_name(url), None, time.monotonic(), 0.25
    while not stop.is_set():
        faults: list[str] = []
        try:
            with av.open(url, options={"rtsp_transport": "tcp"}, timeout=SILENCE_SECONDS) as container:
                _check_picture(container, name)
                offset = None
                for now, image in _decode(container, name, faults):
                    if offset is None:
                        offset = 0.0 if seconds is None else seconds + time.monotonic() - last_seen
                    seconds, last_seen, pause = offset + now, time.monotonic(), 0.25
                    yield seconds, image
                if (
                    container.duration or (container.size or 0) > 0
                ) and not faults:  # a file behind an address, and not a camera
                    return
        except (av.FFmpegError, OSError) as error:
            faults.append(str(error.strerror))  # the whole message would show the password
        if seconds is None:
            raise UserError(f"{name} cannot be opened: {(faults or ['it is empty'])[0]}.", "Check the address.")
        if time.monotonic() - last_seen > reconnect_seconds:
            raise UserError(f"{name} ended after {seconds:.1f} s, and did not come back in {reconnect_seconds:g} s.")
        stop.wait(pause := min(2 * pause, 10, reconnect_seconds / 2))


@contextmanager
def _opened_file(path: Path) -> Iterator[Any]:
    import av  # takes a tenth of a second, which photos do without

    try:  # a playlist could name addresses to fetch
        container = av.open(f"file:{path}", options={"protocol_whitelist": "file"})
    except av.FFmpegError as error:
        raise UserError(
            f"{path} cannot be read as a video: {error.strerror}.",
            "Copy it again. An MP4 or MOV whose recording was cut off has no index, and needs a repair tool.",
        ) from None
    with container:
        _check_picture(container, path)
        yield container


def _check_picture(container: Any, name: object) -> None:
    if not container.streams.video or container.streams.video[0].codec_context is None:
        raise UserError(f"{name} holds no video that can be decoded.", "Save it as H.264 in an MP4 file.")
    codec = container.streams.video[0].codec_context
    check_pixel_limit(codec.width, codec.height, name)


def _decode(container: Any, name: str, faults: list[str]) -> Timed:
    from av.video.reformatter import VideoReformatter

    stream, to_rgb = container.streams.video[0], VideoReformatter()
    interval, origin, seconds = 1 / float(stream.average_rate or stream.guessed_rate or 25), None, None
    for frame in itertools.chain.from_iterable(_packets(container, stream, faults)):
        check_pixel_limit(frame.width, frame.height, name)
        expected = 0.0 if seconds is None else seconds + interval
        # Raw streams have no times, and a recorder's clock may be set back.
        if frame.time is not None and (origin is None or frame.time - origin <= (seconds or 0)):
            origin = frame.time - expected
        seconds = expected if frame.time is None else frame.time - origin
        image = to_rgb.reformat(frame, format="rgb24", threads=1).to_ndarray()
        yield seconds, np.ascontiguousarray(np.rot90(image, round(frame.rotation / 90)))


def _packets(container: Any, stream: Any, faults: list[str]) -> Iterator[list[Any]]:
    """Each packet's frames. A damaged packet is passed over."""
    import av

    try:
        for packet in container.demux(stream):
            try:
                yield packet.decode()
            except av.InvalidDataError as error:
                faults.append(str(error.strerror))
    except (av.FFmpegError, OSError) as error:
        faults.append(str(error.strerror))
        with suppress(av.FFmpegError):
            yield stream.decode(None)  # the frames that the decoder still holds
