"""Figures and tables of the data alone."""

import datetime
from collections import Counter, defaultdict
from typing import Any

import cv2
import numpy as np

from livestock_weight.data.records import Frame
from livestock_weight.data.sampling import evenly
from livestock_weight.experiments.figures.canvas import Canvas
from livestock_weight.experiments.planning import NotApplicable
from livestock_weight.geometry.contours import SHIFT, to_fixed_point
from livestock_weight.reports.sheets import Cell, Number

MAP_WIDTH, MAPPED_FRAMES = 96, 5000
Weights = dict[str, dict[datetime.date, float]]


def draw_dataset(canvas: Canvas) -> None:
    weights = _weights(canvas.frames)
    with canvas.panels([], 2 if weights else 1, 2, (5.5, 4.0)) as grid:
        _draw_densities(grid[0], evenly(canvas.frames, MAPPED_FRAMES))
        if weights:
            _draw_growth(grid[1, 0], weights)
            _draw_counts(grid[1, 1], canvas.frames, weights)


def tabulate_weights(canvas: Canvas) -> None:
    if not (weights := _weights(canvas.frames)):
        raise NotApplicable("the data has no weights with ids and dates")
    dates = _dates(weights)
    columns = [np.array([own[date] for own in weights.values() if date in own]) for date in dates]
    rows: list[list[Cell]] = [
        [animal, *(Number(own[date], 1) if date in own else "" for date in dates)] for animal, own in weights.items()
    ]
    rows.append(["Mean", *(Number(column.mean(), 1) for column in columns)])
    rows.append(["SD", *(Number(column.std(ddof=1)) if len(column) > 1 else "" for column in columns)])
    for name, values in canvas.figure.paper.items():
        if values.keys() & set(dates):
            rows.append([f"{name} (paper)", *(Number(values[date]) if date in values else "" for date in dates)])
    canvas.table([], ["Pig", *map(str, dates)], rows, "Kilograms, of the animal-days that have an outline.")


def _weights(frames: list[Frame]) -> Weights:
    weights: Weights = defaultdict(dict)
    for label in (label for frame in frames for label in frame.labels):
        if label.weight_kg and label.animal_id and label.date:
            weights[label.animal_id][label.date] = label.weight_kg
    return dict(sorted(weights.items(), key=lambda item: (len(item[0]), item[0])))


def _dates(weights: Weights) -> list[datetime.date]:
    return sorted({date for own in weights.values() for date in own})


def _draw_densities(pair: Any, frames: list[Frame]) -> None:
    size = np.array([MAP_WIDTH, max(round(MAP_WIDTH * frames[0].height / frames[0].width), 1)])
    centres, backs = np.zeros((2, *size[::-1]), np.float32)
    for frame in frames:
        for ring in (label.outline * size / (frame.width, frame.height) for label in frame.labels if not label.crowd):
            backs += cv2.fillPoly(np.zeros_like(backs), [to_fixed_point(ring)], (1,), shift=SHIFT)
            column, row = np.minimum((ring.min(0) + ring.max(0)) // 2, size - 1).astype(int)
            centres[row, column] += 1
    maps = {"b  Centres, smoothed": cv2.GaussianBlur(centres, (0, 0), 2), "b  Backs": backs}
    for axes, (title, density) in zip(pair, maps.items(), strict=True):
        image = axes.imshow(density / max(density.max(), 1e-9), "magma", vmin=0)
        axes.set(title=title, xticks=[], yticks=[])
        axes.figure.colorbar(image, label="share of the highest density", shrink=0.8)


def _draw_growth(axes: Any, weights: Weights) -> None:
    for own in weights.values():
        axes.plot(*zip(*sorted(own.items()), strict=True), ".-", linewidth=0.6, markersize=3)
    axes.set(title=f"c  Weights of {len(weights)} animals", ylabel="kg")
    axes.tick_params("x", labelrotation=40)


def _draw_counts(axes: Any, frames: list[Frame], weights: Weights) -> None:
    counts = Counter((label.animal_id, label.date) for frame in frames for label in frame.labels)
    dates = _dates(weights)
    image = axes.imshow([[counts[animal, date] for date in dates] for animal in weights], aspect="auto", vmin=0)
    axes.figure.colorbar(image, label="images")
    axes.set_title("d  Images of each animal on each day")
    for axis, names in ((axes.xaxis, dates), (axes.yaxis, list(weights))):
        ticks = evenly(range(len(names)), 13 if axis is axes.yaxis else 7)
        axis.set_ticks(ticks, [str(names[tick]) for tick in ticks])
    axes.tick_params("x", labelrotation=40)
