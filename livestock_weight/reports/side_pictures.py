"""Side scans: their parts, and where each measurement was taken."""

import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from livestock_weight.data.readers.parts import BODY_PARTS
from livestock_weight.inference.side_scans import CHEST, SideView
from livestock_weight.reports.pictures import panels
from livestock_weight.reports.scan_pictures import describe_causes

_COLOURS = ("silver", "tab:blue", "tab:orange", "tab:green", "tab:purple", "tab:brown", "tab:pink", "tab:cyan")
_LINES = {"body_length_m": "black", "chest_girth_m": "crimson", "withers_height_m": "green", "hip_height_m": "purple"}


def draw_parts(axes: Any, points: np.ndarray, parts: np.ndarray, names: Sequence[str], title: str) -> None:
    """(N, 2) points, coloured by part."""
    for index, name in enumerate(names):
        colour = _COLOURS[index % len(_COLOURS)]
        axes.plot(*points[parts == index].T, ".", color=colour, markersize=1.5, label=name)
    axes.set(title=title, aspect="equal")


def draw_side(view: SideView, title: str, path: Path) -> None:
    """From the side, from above, and the chest's section."""
    failed = [f"{each}." for each in describe_causes(view.causes)]
    with panels(path, " Not measured: ".join([title.rstrip(".") + ".", *failed]), 1, 3, (4.4, 3.6)) as (
        (side, above, chest),
    ):
        for axes, shown, name in ((side, [0, 2], "from the side (m)"), (above, [0, 1], "from above")):
            draw_parts(axes, view.points[:, shown], view.parts, BODY_PARTS, name)
            for key, line in view.marks.items():
                label = f"{_words(key)} {view.values[key]:.3f} m" if axes is side else None
                axes.plot(*line[:, shown].T, color=_LINES[key], linewidth=1.6, label=label)
        handles, labels = side.get_legend_handles_labels()
        above.legend(
            handles, labels, fontsize=7, markerscale=5, ncols=2, loc="upper center", bbox_to_anchor=(0.5, -0.2)
        )
        chest.plot(*view.section.T, ".", color="tab:orange", markersize=2)
        if view.ellipse:
            chest.plot(*view.ellipse.outline().T, color="crimson", linewidth=1)
            for axis in view.ellipse.axes:
                chest.plot(*(view.ellipse.centre + np.outer([-1, 1], axis)).T, ":", color="crimson")
        sizes = [
            f"{_words(name).removeprefix('chest ')} {view.values[name]:.3f} m" for name in CHEST if name in view.values
        ]
        chest.set(title=textwrap.fill(", ".join([f"chest, {view.closed:.0%} closed", *sizes]), 36), aspect="equal")


def _words(name: str) -> str:
    return name.removesuffix("_m").replace("_", " ")
