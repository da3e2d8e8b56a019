"""`report.html`: one file, with its charts as SVG and its pictures inside it."""

import base64
import heapq
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np

from livestock_weight.files import write_text
from livestock_weight.geometry.contours import SHIFT, to_fixed_point
from livestock_weight.inference.herd import Herd
from livestock_weight.inference.tracks import Track
from livestock_weight.tasks.rejection import CAUSES

CARDS = 120
WIDTH, HEIGHT, LEFT, BOTTOM = 420, 220, 40, 190  # of a chart


@dataclass
class Gallery:
    """The pictures of the tracks that are most worth showing, so that memory stays flat however many there are."""

    _best: list[tuple[tuple[Any, ...], int, Track, list[str]]] = field(default_factory=list)
    _offered: int = 0

    def offer(self, track: Track) -> None:
        """Takes the track's pictures from it."""
        merit, self._offered = (bool(track.weight_kg), bool(track.animal_id), track.frames), self._offered + 1
        if len(self._best) < CARDS or merit > self._best[0][0]:
            entry = merit, -self._offered, track, [_data_url(crop, ring) for crop, ring in track.pictures]
            (heapq.heappush if len(self._best) < CARDS else heapq.heapreplace)(self._best, entry)
        track.pictures.clear()

    def shown(self) -> list[tuple[Track, list[str]]]:
        return [(track, urls) for _, _, track, urls in sorted(self._best, key=lambda entry: -entry[1])]


class Axis(NamedTuple):
    low: float
    high: float
    ticks: list[float]
    start: float  # where `low` and `high` are drawn
    end: float

    @classmethod
    def over(cls, low: float, high: float, start: float, end: float, least_step: float = 1.0) -> "Axis":
        rough = max((high - low) / 5, least_step)
        step = min(each for unit in (1, 2, 5, 10) if (each := unit * 10 ** math.floor(math.log10(rough))) >= rough)
        first = math.floor(low / step)
        ticks = [step * number for number in range(first, max(math.ceil(high / step), first + 1) + 1)]
        return cls(ticks[0], ticks[-1], ticks, start, end)

    def at(self, value: float) -> float:
        return round(self.start + (value - self.low) / (self.high - self.low) * (self.end - self.start), 1)


def write_page(path: Path, summary: dict[str, Any], herd: Herd, gallery: Gallery, tracks: int) -> None:
    import jinja2

    loader = jinja2.FileSystemLoader(Path(__file__).parent)
    environment = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    shown = gallery.shown()
    pictures = {track.track_id: urls for track, urls in shown}
    latest = {day.animal_id: day for day in herd.animal_days}
    page = environment.get_template("report.html.j2").render(
        summary=summary,
        herd=herd,
        causes=CAUSES,
        animals=[
            (day, [url for each in day.tracks for url in pictures.get(each.track_id, ())][:3])
            for day in latest.values()
        ],
        others=sorted(
            (pair for pair in shown if pair[0].animal_id not in latest), key=lambda pair: not pair[0].weight_kg
        ),
        unlisted=tracks - len(shown),
        histogram=_histogram(herd),
        growth=_growth(herd),
        size=(WIDTH, HEIGHT),
    )
    write_text(path, page)


def _histogram(herd: Herd) -> dict[str, Any] | None:
    if not herd.pen_days:
        return None
    day = herd.pen_days[-1]
    x = Axis.over(day.weights.min() - 1, day.weights.max() + 1, LEFT, WIDTH - 15)
    heights, edges = np.histogram(
        day.weights, 2 * (len(x.ticks) - 1), (x.low, x.high), weights=day.shares * (day.animals or 100)
    )
    y = Axis.over(0, heights.max() - 1e-6, BOTTOM, 10)
    return {"day": day, "x": x, "y": y, "bars": list(zip(edges, edges[1:], heights, strict=False))}


def _growth(herd: Herd) -> dict[str, Any] | None:
    pen = [(day.date.toordinal(), day.mean_kg) for day in herd.pen_days if day.date]
    if len(pen) < 2:
        return None
    curves: dict[str, list[tuple[int, float]]] = {}
    for day in herd.animal_days:
        if day.date:
            curves.setdefault(day.animal_id, []).append((day.date.toordinal(), day.weight_kg))
    weights = [weight for curve in (pen, *curves.values()) for _, weight in curve]
    x, y = Axis(pen[0][0], pen[-1][0], [], LEFT + 15, WIDTH - 35), Axis.over(min(weights), max(weights), BOTTOM, 10)

    def line(curve: Sequence[tuple[int, float]]) -> list[tuple[float, float]]:
        return [(x.at(day), y.at(weight)) for day, weight in curve]

    dates = [day.date for day in herd.pen_days if day.date]
    ends = [(x.at(date.toordinal()), date) for date in (dates[0], dates[-1])]
    return {"y": y, "dates": ends, "pen": line(pen), "animals": {name: line(curve) for name, curve in curves.items()}}


def _data_url(crop: np.ndarray, ring: np.ndarray) -> str:
    picture = cv2.cvtColor(crop, cv2.COLOR_RGB2BGR)
    cv2.polylines(picture, [to_fixed_point(ring)], True, (120, 255, 0), 1, cv2.LINE_AA, shift=SHIFT)
    encoded = cv2.imencode(".jpg", picture, (cv2.IMWRITE_JPEG_QUALITY, 80))[1]
    return f"data:image/jpeg;base64,{base64.b64encode(encoded.tobytes()).decode()}"
