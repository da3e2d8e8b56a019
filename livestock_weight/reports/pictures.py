"""Pictures and plots, written to files."""

import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import cv2
import numpy as np

from livestock_weight.files import replacing

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def save_picture(path: Path, picture: np.ndarray) -> None:
    with replacing(path) as partial:
        partial.write_bytes(cv2.imencode(path.suffix, cv2.cvtColor(picture, cv2.COLOR_RGB2BGR))[1].tobytes())


@contextmanager
def panels(path: Path, caption: str, rows: int, columns: int, size: tuple[float, float]) -> Iterator[Any]:
    """A (rows, columns) array of axes, each of this size in inches. The caption says what data they show."""
    from matplotlib import rc_context  # takes half a second, which `predict` does not spend
    from matplotlib.figure import Figure

    width = max(columns * size[0], 6.4)
    lines = textwrap.wrap(caption, int(14 * width))
    with rc_context({"text.parse_math": False, "axes.titlesize": 10}):  # a name with $ in it stays text
        figure = Figure((width, rows * size[1] + 0.16 * len(lines)), layout="constrained")
        figure.suptitle("\n".join(lines), fontsize=9)
        yield figure.subplots(rows, columns, squeeze=False)
        with replacing(path) as partial:
            figure.savefig(partial, dpi=110)


@contextmanager
def plotting(path: Path, caption: str) -> Iterator["Axes"]:
    with panels(path, caption, 1, 1, (6.4, 5.2)) as ((axes,),):
        yield axes
        axes.grid(alpha=0.3)


def draw_agreement(axes: Any, true: np.ndarray, predicted: np.ndarray, label: str) -> None:
    axes.scatter(true, predicted, 9, alpha=0.7, label=label, zorder=3)
    axes.axline((true.mean(), true.mean()), slope=1, color="black", linewidth=0.8)
    axes.set(xlabel="true weight (kg)", ylabel="predicted weight (kg)")
    axes.legend(loc="upper left")
