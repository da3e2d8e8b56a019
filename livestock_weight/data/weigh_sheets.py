"""Sheets of weights or of backfat, long or with one column per date."""

import datetime
import functools
import re
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from livestock_weight.data.dates import parse_dates
from livestock_weight.data.sheet_columns import find_header, header_name, is_of_another, is_summary, read_columns
from livestock_weight.data.tables import Table, read_tables
from livestock_weight.data.targets import WEIGHT, Target
from livestock_weight.data.values import cell_text, check_encoding, decimal_mark, parse_id
from livestock_weight.errors import UserError


@dataclass(frozen=True, slots=True)
class Weighing:
    """The weight or backfat of an animal, or of the animal in an image. One of the two is named."""

    animal_id: str | None
    image: str | None
    date: datetime.date | None
    value: float | None  # in the unit of the target that was read
    stage: str | None = field(default=None, compare=False)


@dataclass(frozen=True, slots=True)
class _Entry:
    weighing: Weighing  # still without its date
    date: str
    time: str
    place: str


class NoHeader(UserError):
    """The sheet is not about this target."""


def read_weigh_sheet(
    path: Path, date_order: str | None, repairs: Counter[str], target: Target = WEIGHT
) -> list[Weighing]:
    """One record for each animal-day or image, those that were not weighed included."""
    tables = read_tables(path, functools.partial(find_header, target=target))
    tables = [table for table in tables if not is_of_another(table, target)]
    if not tables:
        raise NoHeader(
            f"{path} has no header that names the animals and their {target.plural}.",
            f"Head its columns animal_id (or image), date and {target.key}, or animal_id and then one date a column.",
        )
    entries = [entry for table in tables for entry in _entries(path, table, repairs, target)]
    if not any(entry.weighing.value for entry in entries):
        raise UserError(f"{path} holds no {target.plural}.", "Fill it in, or give another as data.weigh_sheet.")
    places: dict[str, str] = {}
    for entry in entries:
        if entry.date:
            places.setdefault(entry.date, entry.place)
    dates = parse_dates(places, date_order)
    by_subject = defaultdict(list)
    for entry in entries:
        by_subject[replace(entry.weighing, date=dates.get(entry.date), value=None)].append(entry)
    return [replace(subject, value=_one_value(found, repairs, target)) for subject, found in by_subject.items()]


def _entries(path: Path, table: Table, repairs: Counter[str], target: Target) -> Iterator[_Entry]:
    place = str(path)
    try:
        columns = read_columns(table, target)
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
            stage = cells.get("stage", "").casefold() or None
            for index, header_date in columns.weights.items():
                unit = cells.get("unit", "").lower() or columns.units[index]
                weight = target.parse(row[index], unit, mark)
                date = header_date or cells.get("date", "")
                if weight and target.scales.get(unit, 1) != 1:
                    repairs[f"{target.plural} converted from {unit}"] += 1
                if weight is None:
                    repairs[f"weigh-sheet entries read as not {target.verb}"] += 1
                elif not date and not image and "date" in cells:
                    raise UserError(f"Animal {animal} has a {target.name} but no date.", "Give every row its date.")
                yield _Entry(Weighing(animal, image, None, weight, stage), date, cells.get("time", ""), place)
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


def _one_value(entries: list[_Entry], repairs: Counter[str], target: Target) -> float | None:
    by_time: dict[str, tuple[float, str]] = {}
    for entry in entries:
        weight = entry.weighing.value
        if weight is None:
            continue
        time = entry.time or "".join(re.findall(r"[1-9]\d?:\d\d", entry.date)[:1])
        if time in by_time:
            earlier, place = by_time[time]
            if earlier != weight:
                raise UserError(
                    f"{entry.place}: {entry.weighing.image or f'animal {entry.weighing.animal_id}'} has two "
                    f"{target.plural}{entry.date and f' on {entry.date}'}: {weight:g} {target.unit} here and "
                    f"{earlier:g} {target.unit} at {place}.",
                    "Delete the wrong one. If both are right, give each its date and time.",
                )
            repairs["repeated weigh-sheet rows dropped"] += 1
        by_time[time] = weight, entry.place
    if len(by_time) > 1:
        repairs[f"{target.plural} at several times of one day averaged"] += 1
    return statistics.fmean(weight for weight, _ in by_time.values()) if by_time else None
