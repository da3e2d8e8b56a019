"""The files that `measure` writes."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.progress import Progress

from livestock_weight.errors import UserError
from livestock_weight.files import remove, write_csv
from livestock_weight.inference.cattle import Measurer, Scan, ScannedAnimal
from livestock_weight.reports.scan_pictures import describe_causes, draw_animal, draw_map
from livestock_weight.reports.sheets import SIMULATED_COLUMN

MEASUREMENTS, FAILED, MAPS, ANIMALS = "measurements.csv", "failed-scans.csv", "maps", "animals"
WEIGHT_COLUMNS = ("weight_kg", "weight_low_kg", "weight_high_kg", "weight_note")
_MEASURING = 0.6  # of the progress bar of a scan; the rest is for its pictures


@dataclass
class Tally:
    rows: list[dict[str, Any]] = field(default_factory=list)
    failures: dict[str, str] = field(default_factory=dict)  # of whole scans, by name
    cut: int = 0  # animals
    without_ground: int = 0  # scans


def write_measurements(
    measurer: Measurer, paths: Sequence[Path], folder: Path, pictures: bool = True, **frame: Any
) -> Tally:
    """`frame` is `units`, `up` and `ground_z`. If no scan can be measured, nothing is written or replaced."""
    tally = Tally()
    try:
        with Progress(console=Console(stderr=True), transient=True, refresh_per_second=4) as bar:
            line = bar.add_task("measuring", total=len(paths))
            for done, (path, name) in enumerate(zip(paths, _names(paths), strict=True)):
                bar.update(line, completed=done)
                try:
                    scan = measurer(path, **frame, on_progress=lambda share: bar.advance(line, _MEASURING * share))
                except (UserError, PermissionError) as error:
                    tally.failures[name] = str(error)
                    continue
                if not tally.rows:
                    _remove_earlier(folder)
                tally.rows += [_row(name, number, each) for number, each in enumerate(scan.animals, 1)]
                tally.cut += len(scan.cut)
                tally.without_ground += not scan.has_ground
                for number in range(len(scan.animals) + 1) if pictures else ():
                    _draw(scan, name, number, folder)
                    bar.advance(line, (1 - _MEASURING) / (len(scan.animals) + 1))
    finally:  # Ctrl-C keeps what was measured
        if tally.rows:
            _write_tables(measurer, tally, folder)
    return tally


def _remove_earlier(folder: Path) -> None:
    """Only the pictures of the earlier rows: any other is the user's."""
    if (folder / MEASUREMENTS).exists():
        with (folder / MEASUREMENTS).open(encoding="utf-8-sig", errors="replace", newline="") as file:
            for row in csv.DictReader(file):
                for number in ("", row.get("animal") or ""):
                    _picture(folder, (row.get("scan") or "").removeprefix("'"), number).unlink(missing_ok=True)
    remove(folder, [MEASUREMENTS, FAILED])


def _picture(folder: Path, scan: str, animal: object = "") -> Path:
    """Of an animal, or else the scan's map."""
    name = re.sub(r"[/\\]", "__", f"{scan}-{animal}" if animal else scan)
    return folder / (ANIMALS if animal else MAPS) / f"{name}.png"


def _names(paths: Sequence[Path]) -> list[str]:
    """Each file's stem or, where stems are alike, as much of its path as tells it apart."""
    names = [path.stem for path in paths]
    for parts in range(1, max(len(path.parts) for path in paths) + 1):
        counts = Counter(name.casefold() for name in names)
        names = [
            name if counts[name.casefold()] == 1 else Path(*path.parts[-parts:]).as_posix()
            for name, path in zip(names, paths, strict=True)
        ]
    return names


def _row(scan: str, number: int, animal: ScannedAnimal) -> dict[str, Any]:
    row: dict[str, Any] = {"scan": scan, "animal": number, "posture": animal.posture}
    row |= {name: round(value, 4) for name, value in animal.measurements.items()}
    if estimate := animal.estimate:
        kilograms = [kg and round(kg, 1) for kg in (estimate.weight_kg, estimate.low_kg, estimate.high_kg)]
        row |= dict(zip(WEIGHT_COLUMNS, [*kilograms, estimate.note], strict=True))
    if animal.position is not None and animal.heading_deg is not None:
        x, y = animal.position.round(2).tolist()
        row |= {"x_m": x, "y_m": y, "heading_deg": round(animal.heading_deg) % 360}
    return row | {"problems": "; ".join(describe_causes(animal.causes))}


def _draw(scan: Scan, name: str, number: int, folder: Path) -> None:
    """That animal, or for 0 the map."""
    if not number:
        if scan.raised is not None:
            draw_map(scan, name, _picture(folder, name))
        return
    animal, title, path = scan.animals[number - 1], f"{name}, animal {number}", _picture(folder, name, number)
    if scan.raised is not None:
        return draw_animal(animal, title, path)
    from livestock_weight.inference.side_scans import SideView
    from livestock_weight.reports.side_pictures import draw_side

    assert isinstance(animal.findings, SideView)
    draw_side(animal.findings, title, path)


def _write_tables(measurer: Measurer, tally: Tally, folder: Path) -> None:
    header = ["scan", "animal", "posture", *measurer.names, *WEIGHT_COLUMNS * bool(measurer.weighers)]
    header += [*("x_m", "y_m", "heading_deg") * (not measurer.side), "problems"]
    shared = {SIMULATED_COLUMN: any(each.simulated for each in measurer.weighers)} if measurer.weighers else {}
    rows = ([*map(row.get, header), *shared.values()] for row in tally.rows)
    write_csv(folder / MEASUREMENTS, [*header, *shared], rows)
    if tally.failures:
        write_csv(
            folder / FAILED, ["scan", "cause"], ([name, " ".join(why.split())] for name, why in tally.failures.items())
        )
