"""A simulated herd, scanned from the side and measured."""

from collections.abc import Iterator
from typing import Any

from rich.console import Console
from rich.progress import track

from livestock_weight.inference.side_scans import SIDE_MEASUREMENTS, SideView, find_animal, measure_parts
from livestock_weight.simulate.sides import SideScan, scan_herd


def with_true_parts(scan: SideScan) -> SideView:
    animal, kept = find_animal(scan.points)
    return measure_parts(animal, scan.parts[kept])


def herd_scans(animals: int, scans: int, seed: int) -> Iterator[SideScan]:
    yield from track(scan_herd(animals, scans, seed), "scanning", scans, console=Console(stderr=True), transient=True)


def measured_herd(animals: int, scans: int, seed: int) -> list[dict[str, Any]]:
    """One row a scan, measured with the simulator's own part labels."""
    return [
        {"scan": scan.name, "animal_id": scan.animal_id, "weight_kg": round(scan.cow.weight_kg, 1)}
        | dict.fromkeys(SIDE_MEASUREMENTS)
        | with_true_parts(scan).values
        for scan in herd_scans(animals, scans, seed)
    ]
