"""H.264 in MP4, which browsers play."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path

import numpy as np

TICKS = 90_000  # a second


@contextmanager
def video_writer(path: Path, quick: bool) -> Iterator[Callable[[np.ndarray, float], None]]:
    """Gives a function that takes an RGB frame and its time in seconds. Frames take the first one's size.

    A `quick` video is larger, and is in fragments, so that it plays even if its writer is killed.
    """
    import av
    from av.video.reformatter import VideoReformatter

    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(
        f"file:{path}", "w", "mp4", {"movflags": "frag_keyframe+empty_moov" if quick else "faststart"}
    ) as file:
        options = {"preset": "ultrafast", "crf": "26"} if quick else {"preset": "veryfast", "crf": "18"}
        stream, to_yuv, last = file.add_stream("h264", 25, options), VideoReformatter(), -1
        codec = stream.codec_context
        codec.time_base, codec.thread_count, codec.gop_size = Fraction(1, TICKS), 1, 100

        def write(image: np.ndarray, seconds: float) -> None:
            nonlocal last
            if last < 0:
                codec.width, codec.height = (side + side % 2 for side in image.shape[1::-1])
            frame = av.VideoFrame.from_ndarray(image, "rgb24")
            frame = to_yuv.reformat(frame, codec.width, codec.height, "yuv420p", threads=1)
            last = frame.pts = max(round(seconds * TICKS), last + 1)
            frame.time_base = Fraction(1, TICKS)
            file.mux(stream.encode(frame))

        try:
            yield write
        finally:
            if last >= 0:
                file.mux(stream.encode())
