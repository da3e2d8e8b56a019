"""The backfat paper's plots."""

from collections.abc import Callable

from livestock_weight.experiments.figures.canvas import Canvas

FIGURES: dict[str, Callable[[Canvas], None]] = {}
