"""Pictures and plots, written to files."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import cv2
import numpy as np

from livestock_weight.files import replacing

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def save_picture(path: Path, picture: np.ndarray) -> None:
    with replacing(path) as partial:
        partial.write_bytes(cv2.imencode(path.suffix, cv2.cvtColor(picture, cv2.COLOR_RGB2BGR))[1].tobytes())


@contextmanager
def plotting(path: Path, caption: str) -> Iterator["Axes"]:
    """The caption says what data the plot came from."""
    from matplotlib.figure import Figure  # takes half a second, which `predict` does not spend

    figure = Figure((6.4, 5.4), layout="constrained")
    axes = figure.subplots()
    yield axes
    axes.grid(alpha=0.3)
    figure.suptitle(caption.replace("$", r"\$"), fontsize=9, wrap=True)
    with replacing(path) as partial:
        figure.savefig(partial, dpi=120)
