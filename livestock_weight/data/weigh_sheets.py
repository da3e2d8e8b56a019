"""Weigh sheets, long or with one column per date."""

import datetime
import re
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from livestock_weight.data.dates import parse_dates
from livestock_weight.data.sheet_columns import find_header, header_name, is_summary, read_columns
from livestock_weight.data.tables import Table, read_tables
from livestock_weight.data.values import KG_PER_UNIT, cell_text, check_encoding, decimal_mark, parse_id, parse_weight
from livestock_weight.errors import UserError


@dataclass(frozen=True, slots=True)
class Weighing:
    """The weight of an animal, or of the animal in an image. One of the two is named."""

    animal_id: str | None
    image: str | None
    date: datetime.date | None
    weight_kg: float | None


@dataclass(frozen=True, slots=True)
class _Entry:
    weighing: Weighing  # still without its date
    date: str
    time: str
    place: str


def read_weigh_sheet(path: Path, date_order: str | None, repairs: Counter[str]) -> list[Weighing]:
    """One record for each animal-day or image, those that were not weighed included."""
    tables = read_tables(path, find_header)
    if not tables:
        raise UserError(
            f"{path} has no header that names the animals and their weights.",
            "Head its columns animal_id (or image), date and weight_kg, or animal_id and then one date a column.",
        )
    entries = [entry for table in tables for entry in _entries(path, table, repairs)]
    if not any(entry.weighing.weight_kg for entry in entries):
        raise UserError(f"{path} holds no weights.", "Fill it in, or give another as data.weigh_sheet.")
    places: dict[str, str] = {}
    for entry in entries:
        if entry.date:
            places.setdefault(entry.date, entry.place)
    dates = parse_dates(places, date_order)
    by_subject = defaultdict(list)
    for entry in entries:
        by_subject[replace(entry.weighing, date=dates.get(entry.date), weight_kg=None)].append(entry)
    return [replace(subject, weight_kg=_one_weight(found, repairs)) for subject, found in by_subject.items()]


def _entries(path: Path, table: Table, repairs: Counter[str]) -> Iterator[_Entry]:
    place = str(path)
    try:
        columns = read_columns(table)
        width = len(table.header)
        mark = decimal_mark(row[index] for _, row in table.rows for index in columns.weights if index < len(row))
        numbered: set[bool] = set()
        after_gap = False
        for place, row in table.rows:
            filled = sum(bool(cell_text(cell)) for cell in row)
            if not filled:
                after_gap = True
                continue
            row = row + [None] * (width - len(row))
            cells = {role: cell_text(row[index]) for role, index in columns.named.items()}
            animal, image = parse_id(cells.get("animal")), cells.get("image") or None
            # Words below a list of numbered animals are a note, or a summary in any language.
            has_number = any(map(str.isdigit, animal or image or ""))
            is_footer = not has_number and numbered == {True} and (after_gap or filled == 1)
            if (
                row == table.header
                or not (animal or image)
                or is_footer
                or any(map(is_summary, (row[0], animal, image)))
            ):
                repairs["weigh-sheet rows that name no animal skipped"] += 1
                continue
            numbered.add(has_number)
            after_gap = False
            check_encoding(image or "")
            _check_overflow(row, table.header, columns.weights)
            for index, header_date in columns.weights.items():
                unit = cells.get("unit", "").lower() or columns.units[index]
                weight = parse_weight(row[index], unit, mark)
                date = header_date or cells.get("date", "")
                if weight and KG_PER_UNIT.get(unit, 1) != 1:
                    repairs[f"weights converted from {unit}"] += 1
                if weight is None:
                    repairs["weigh-sheet entries read as not weighed"] += 1
                elif not date and not image and "date" in cells:
                    raise UserError(f"Animal {animal} has a weight but no date.", "Give every row its date.")
                yield _Entry(Weighing(animal, image, None, weight), date, cells.get("time", ""), place)
    except UserError as error:
        raise UserError(f"{place}: {error}") from None


def _check_overflow(row: list[object], header: list[object], weights: dict[int, str]) -> None:
    """85,5 between commas is two cells, and would be read as 85. The second spills over, or into a column of notes."""
    spills = any(isinstance(cell, str) and cell.strip() for cell in row[len(header) :])
    split = [
        index
        for index in weights
        if all(isinstance(cell, str) and cell.isdecimal() for cell in [*row, None][index : index + 2])
    ]
    if any(
        spills or re.match("note|comment|remark", header_name(header[index + 1]))
        for index in split
        if spills or index + 1 < len(header)
    ):
        raise UserError(
            "The row has more cells than the header, or a number as its note, as when a decimal comma splits a weight.",
            "Use decimal points, or semicolons between cells.",
        )


def _one_weight(entries: list[_Entry], repairs: Counter[str]) -> float | None:
    by_time: dict[str, tuple[float, str]] = {}
    for entry in entries:
        weight = entry.weighing.weight_kg
        if weight is None:
            continue
        time = entry.time or "".join(re.findall(r"[1-9]\d?:\d\d", entry.date)[:1])
        if time in by_time:
            earlier, place = by_time[time]
            if earlier != weight:
                raise UserError(
                    f"{entry.place}: {entry.weighing.image or f'animal {entry.weighing.animal_id}'} has two weights"
                    f"{entry.date and f' on {entry.date}'}: {weight:g} kg here and {earlier:g} kg at {place}.",
                    "Delete the wrong one. If both are right, give each its date and time.",
                )
            repairs["repeated weigh-sheet rows dropped"] += 1
        by_time[time] = weight, entry.place
    if len(by_time) > 1:
        repairs["weights at several times of one day averaged"] += 1
    return statistics.fmean(weight for weight, _ in by_time.values()) if by_time else None
