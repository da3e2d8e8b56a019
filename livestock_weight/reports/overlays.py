"""Each photo, and each clip, with its animals drawn on it."""

import re
from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from livestock_weight.data.network_input import to_input
from livestock_weight.inference.watching import Moment
from livestock_weight.reports.pictures import save_picture
from livestock_weight.reports.videos import video_writer
from livestock_weight.tasks.drawing import draw_animals

FOLDER = "overlays"
VIDEO_SIDE, BACKLOG = 1280, 4


def overlay_name(moment: Moment) -> str:
    """The old suffix stays in the name, so that a.png and a.jpg do not collide."""
    if moment.seconds is None:
        return f"{moment.file_name}.jpg"
    return (re.sub(r"\W+", "-", moment.clip) if "://" in moment.clip else moment.clip or "frames") + ".mp4"


class Overlays(ExitStack):
    """Draws and encodes on a thread of its own."""

    def __init__(self, folder: Path, note: str) -> None:
        super().__init__()
        self.folder, self.note = folder / FOLDER, note
        self.names: dict[str, None] = {}
        self._pending: deque[Future[None]] = deque()
        self._video = self.enter_context(ExitStack())
        self._thread = self.enter_context(ThreadPoolExecutor(1))
        self.callback(self._wait, 0)

    def add(self, moment: Moment) -> None:
        self._pending.append(self._thread.submit(self._draw, moment))
        self._wait(BACKLOG)

    def _wait(self, backlog: int) -> None:
        while len(self._pending) > backlog:
            self._pending.popleft().result()

    def _draw(self, moment: Moment) -> None:
        name, image, animals = overlay_name(moment), moment.image, moment.animals
        new, self.names[name] = name not in self.names, None
        if moment.seconds is None:
            return save_picture(self.folder / name, draw_animals(image, animals, self.note))
        if new:
            self._video.close()
            self._encode = self._video.enter_context(video_writer(self.folder / name, quick=True))
        if (zoom := VIDEO_SIDE / max(image.shape[:2])) < 1:
            image = to_input(image, VIDEO_SIDE, 2)
            animals = [replace(each, contour=each.contour * zoom) for each in animals]
        self._encode(draw_animals(image, animals, self.note), moment.seconds)
