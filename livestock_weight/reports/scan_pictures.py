"""The map of a scan from above, and each animal with its measurements.

They are drawn with Pillow: matplotlib would take longer over an animal than finding and measuring it does.
"""

import functools
import textwrap
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from livestock_weight.geometry.ground import CELL_M
from livestock_weight.inference.cattle import Scan, ScannedAnimal
from livestock_weight.reports.pictures import save_picture

_COLOURS = ("#d62728", "#1f77b4", "#2ca02c", "#9467bd", "#e8710a", "#c2189b")
_POSTURES = {"standing": "#d62728", "lying": "#1f77b4", "cut by the edge, not measured": "#777777"}
_MARGIN, _LINE, _PANEL = 24, 22, 620  # pixels
_MAP_SIDES = (700, 4000)


@dataclass(frozen=True)
class _View:
    """Metres to pixels, with the second coordinate upward."""

    low: np.ndarray
    high: np.ndarray
    scale: float
    top: int

    @property
    def size(self) -> np.ndarray:
        return np.ceil((self.high - self.low) * self.scale).astype(int)

    def pixels(self, places: np.ndarray) -> np.ndarray:
        return (places - [self.low[0], self.high[1]]) * [self.scale, -self.scale] + [_MARGIN, self.top]

    def scatter(self, canvas: np.ndarray, places: np.ndarray, shades: np.ndarray, dot: int) -> None:
        """`shades` run from 0, pale, to 1, dark, which covers the rest."""
        layer = np.zeros(canvas.shape[:2], np.uint8)
        columns, rows = np.clip(self.pixels(places), 0, np.array(layer.shape[::-1]) - 1).astype(int).T
        np.maximum.at(layer, (rows, columns), (40 + 150 * np.clip(shades, 0, 1)).astype(np.uint8))
        np.minimum(canvas, 255 - cv2.dilate(layer, np.ones((dot, dot), np.uint8))[..., None], out=canvas)


def draw_map(scan: Scan, title: str, path: Path) -> None:
    assert scan.raised is not None
    places = np.array([animal.position for animal in scan.animals] + scan.cut)
    shown = scan.raised[(np.abs(scan.raised[:, :2] - places.mean(0)) < np.ptp(places, axis=0) + 60).all(1)]
    low, high = shown[:, :2].min(0) - 0.5, shown[:, :2].max(0) + 0.5
    longest = (high - low).max()
    view = _View(low, high, np.clip(35 * longest, *_MAP_SIDES) / longest, 3 * _LINE)
    width, height = max(view.size[0], _MAP_SIDES[0]) + 2 * _MARGIN, view.top + view.size[1] + 2 * _LINE
    canvas = np.full((height, width, 3), 255, np.uint8)
    view.scatter(canvas, shown[:, :2], shown[:, 2] / 1.5, int(CELL_M * view.scale) + 1)
    picture = Image.fromarray(canvas)
    pen, left = ImageDraw.Draw(picture), float(_MARGIN)
    _write(pen, (_MARGIN, 6), f"{title}: {len(scan.animals)} measured. Arrows point to the head; darker is higher.")
    for posture, colour in _POSTURES.items():
        _write(pen, (left, 6 + _LINE), posture, colour)
        left += pen.textlength(posture, _font()) + _MARGIN
    for place in scan.cut:
        _badge(pen, view.pixels(place), "x", list(_POSTURES.values())[-1])
    for number, animal in enumerate(scan.animals, 1):
        turn = np.radians(animal.heading_deg or 0) + np.array([0, 0.25, -0.25])
        arrow = np.column_stack([np.cos(turn), -np.sin(turn)]) * [[1], [0.7], [0.7]] * max(0.7 * view.scale, 24)
        centre, colour = view.pixels(np.asarray(animal.position)), _POSTURES[animal.posture]
        pen.line([*centre, *(centre + 0.8 * arrow[0])], colour, 2)
        pen.polygon((centre + arrow).ravel().tolist(), colour)
        _badge(pen, centre, str(number), colour)
    bar, foot = 10 ** np.floor(np.log10(longest / 2)), height - _LINE
    pen.line([_MARGIN, foot - 6, _MARGIN + bar * view.scale, foot - 6], "black", 3)
    _write(pen, (_MARGIN, foot), f"{bar:g} m. x runs right from {low[0]:.1f} m, and y up from {low[1]:.1f} m.")
    save_picture(path, np.asarray(picture))


def draw_animal(animal: ScannedAnimal, title: str, path: Path) -> None:
    """From the side and from above, with the head to the right. Each value has the colour of its line."""
    found = animal.findings
    points = np.concatenate([found.points, [[-0.5, -0.2, 0], [0.5, 0.2, 0.3]]])
    low, high = points.min(0) - 0.03, points.max(0) + 0.03
    scale = _PANEL / max(high[0] - low[0], high[1] - low[1], high[2] - low[2])
    side = _View(low[[0, 2]], high[[0, 2]], scale, 2 * _LINE)
    above = _View(low[:2], high[:2], scale, side.top + side.size[1] + _LINE)
    colours = dict(zip(found.values, _COLOURS, strict=False))
    lines = [
        (_labelled(name, value), colours[name] if name in found.marks else "black")
        for name, value in found.values.items()
    ]
    if animal.estimate and animal.weight_kg:
        lines.append((f"weight {animal.weight_kg:.0f} kg", "black"))
    lines += [(line, "#777777") for text in describe_causes(found.causes) for line in textwrap.wrap(text, 36)]
    height = max(above.top + above.size[1], (len(lines) + 2) * _LINE) + _MARGIN
    canvas = np.full((height, _PANEL + 330, 3), 255, np.uint8)
    side.scatter(canvas, found.points[:, [0, 2]], 0.7 - np.abs(found.points[:, 1]) / 0.5, 2)
    above.scatter(canvas, found.points[:, :2], (found.points[:, 2] / high[2]) ** 3, 2)
    picture = Image.fromarray(canvas)
    pen = ImageDraw.Draw(picture)
    _write(pen, (_MARGIN, 6), f"{title}, {animal.posture}: from the side and from above")
    pen.line(side.pixels(np.array([[low[0], 0], [high[0], 0]])).ravel().tolist(), "#8c564b")
    for name, mark in found.marks.items():
        for view, axes in ((side, [0, 2]), (above, [0, 1])):
            pixels = view.pixels(mark[:, axes])
            if view is above or not name.endswith("_m2"):
                pen.line(pixels.ravel().tolist(), colours[name], 2)
            for end in pixels if len(mark) == 2 else ():
                pen.ellipse([*(end - 4), *(end + 4)], colours[name])
    for row, (text, colour) in enumerate(lines):
        _write(pen, (_PANEL + 2 * _MARGIN, (row + 2) * _LINE), text, colour)
    save_picture(path, np.asarray(picture))


def describe_causes(causes: dict[str, str]) -> list[str]:
    """Each cause once, after the measurements that it cost."""
    return [
        f"{', '.join(name for name in causes if causes[name] == cause)}: {cause}"
        for cause in dict.fromkeys(causes.values())
    ]


def _labelled(name: str, value: float) -> str:
    words, _, unit = name.rpartition("_")
    return f"{words.replace('_', ' ')} {value:.3f} {unit}"


@functools.cache
def _font() -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(15)


def _write(pen: ImageDraw.ImageDraw, corner: tuple[float, float], text: str, colour: str = "black") -> None:
    pen.text(corner, " ".join(text.encode(errors="replace").decode().split()), colour, _font())


def _badge(pen: ImageDraw.ImageDraw, centre: np.ndarray, text: str, colour: str) -> None:
    radius = 5 + 3 * max(len(text), 2)
    pen.ellipse([*(centre - radius), *(centre + radius)], colour)
    pen.text((centre[0], centre[1]), text, "white", _font(), anchor="mm")
