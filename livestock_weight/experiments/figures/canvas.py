"""What a figure is drawn from, and where it goes."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from livestock_weight.data.records import Frame, Label
from livestock_weight.data.sampling import evenly
from livestock_weight.experiments.measuring import Outcome
from livestock_weight.experiments.tables import Figure
from livestock_weight.reports.pictures import panels
from livestock_weight.reports.sheets import Cell, Sheet


@dataclass(frozen=True)
class Canvas:
    folder: Path
    name: str
    figure: Figure
    repeats: list[list[Outcome]]  # for each line that the figure shows, those of every seed and random split
    frames: list[Frame]  # all of the data
    caption: Callable[[Sequence[Outcome]], str]

    @property
    def outcomes(self) -> list[Outcome]:
        """The first of each line."""
        return [each[0] for each in self.repeats]

    @property
    def first_block(self) -> list[Outcome]:
        return [each for each in self.outcomes if each.entry.block == self.outcomes[0].entry.block]

    def panels(
        self, shown: Sequence[Outcome], rows: int, columns: int, size: tuple[float, float], key: str = ""
    ) -> AbstractContextManager[Any]:
        """`key` says how to read the figure."""
        caption = " ".join(filter(None, [f"{self.figure.title}.", key, self.caption(shown)]))
        return panels(self.folder / f"{self.name}.png", caption, rows, columns, size)

    def table(self, shown: Sequence[Outcome], header: list[str], rows: list[list[Cell]], note: str) -> None:
        sheet = Sheet(self.figure.title, f"{note} {self.caption(shown)}", header, rows)
        sheet.write(self.folder, self.name)


def some_animals(outcome: Outcome, count: int) -> list[tuple[Frame, Label]]:
    """From all over the scored split, and not chosen by their results."""
    return evenly([(frame, label) for frame in outcome.frames for label in frame.labels if not label.crowd], count)


def name_of(outcome: Outcome, among: Sequence[Outcome]) -> str:
    """The labels in which it differs from the others."""
    labels = outcome.entry.labels.items()
    differing = [label for key, label in labels if any(each.entry.labels.get(key) != label for each in among)]
    return ", ".join(differing) or outcome.run.card.name


def show(axes: Any, picture: np.ndarray, title: str = "", around: np.ndarray | None = None) -> None:
    """In COCO's pixels, and cut to a square `around` these points."""
    axes.imshow(picture, extent=(0, picture.shape[1], picture.shape[0], 0))
    axes.set(title=title, xticks=[], yticks=[])
    if around is not None:
        (x, y), half = (around.min(0) + around.max(0)) / 2, 0.62 * np.ptp(around, axis=0).max()
        axes.set(xlim=(x - half, x + half), ylim=(y + half, y - half))


def trace(axes: Any, ring: np.ndarray, colour: str, style: str = "-", width: float = 1.2) -> None:
    axes.plot(*np.concatenate([ring, ring[:1]]).T, style, color=colour, linewidth=width)
