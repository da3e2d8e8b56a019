"""Simulated herds as sheets of what was measured in their scans. Scanning takes a while, so each is written once."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.progress import Progress

from livestock_weight.data.measurement_sheets import SIMULATED_COLUMN
from livestock_weight.errors import UserError
from livestock_weight.experiments.datasets import SIMULATED
from livestock_weight.extras import require_cattle
from livestock_weight.files import write_csv

SLICES_CM = range(1, 21)
Rows = list[dict[str, Any]]


def scanned_from_above(posture: str, herd: Any) -> Path:
    def measure() -> Rows:
        from livestock_weight.experiments.scanned_herd import measure_herd

        with Progress(console=Console(stderr=True), transient=True) as bar:
            task = bar.add_task(f"scanning simulated {posture} cattle", total=herd["scans"])
            slices = SLICES_CM if posture == "lying" else ()
            return measure_herd(posture, **herd, slices_cm=slices, on_scan=lambda: bar.advance(task))

    return _kept_sheet(posture, herd, measure)


def scanned_from_the_side(herd: dict[str, int]) -> Path:
    def measure() -> Rows:
        from livestock_weight.experiments.side_herd import measured_herd

        return measured_herd(**herd)

    return _kept_sheet("side", herd, measure)


def _kept_sheet(name: str, herd: Any, measure: Callable[[], Rows]) -> Path:
    """`herd` names the file, and may come from somebody else's run."""
    sound = isinstance(herd, dict) and herd.keys() == {"animals", "scans", "seed"}
    if not (sound and all(type(value) is int for value in herd.values()) and 0 < herd["animals"] <= herd["scans"]):
        raise UserError(
            "data.herd is not valid.", "Give whole numbers for animals, for as many scans or more, and seed."
        )
    path = SIMULATED / "{name}-animals{animals}-scans{scans}-seed{seed}.csv".format(name=name, **herd)
    if not path.exists():
        require_cattle()
        rows = [row | {SIMULATED_COLUMN: True} for row in measure()]
        header = list(dict.fromkeys(key for row in rows for key in row))
        write_csv(path, header, ([row.get(key) for key in header] for row in rows))
    return path
