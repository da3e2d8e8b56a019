"""A sheet of body measurements as columns of cells: one row a measured animal, and nothing else."""

import functools
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from livestock_weight.data.measurement_names import UNITS, Measurement, measurement_of
from livestock_weight.data.sheet_columns import header_name, header_words, is_summary, roles_of, unit_of_weights
from livestock_weight.data.tables import Row, Table, read_tables
from livestock_weight.data.targets import BACKFAT
from livestock_weight.data.values import KG_PER_UNIT, cell_text, decimal_mark, parse_quantity
from livestock_weight.errors import UserError, unknown

MAX_COLUMNS = 500
_UNIT_WORDS = {*KG_PER_UNIT, *(unit for units in UNITS.values() for unit in units)}
_NOT_AN_ANIMALS = "(?!.*(sire|dam|pen|farm|herd|group|lot|scan|flight|image|row|record|sample|breed|parity|lactation))"
_ID = re.compile(f"{_NOT_AN_ANIMALS}(uid|vid|bull|steer|heifer|identi.*|vaca|brinco|.+ (id|tag|no|nr|number)|id .+)")
_NO_MARK = " "  # as a decimal mark, it makes points and commas part thousands


@dataclass(frozen=True)
class Column:
    header: str
    cells: Sequence[object]

    @functools.cached_property
    def measurement(self) -> Measurement:
        return measurement_of(self.header)

    @functools.cached_property
    def texts(self) -> list[str]:
        return list(map(functools.cache(cell_text), self.cells))

    @property
    def mark(self) -> str | None:
        """Beside 980, 1,050 is a thousand and fifty."""
        distinct = set(self.cells)
        large = self.measurement.unit == "mm" or any(re.fullmatch(r"[1-9]\d\d+", str(cell)) for cell in distinct)
        return decimal_mark(distinct) or (_NO_MARK if large else None)

    @functools.cached_property
    def holds_numbers(self) -> bool:
        counts = Counter(filter(None, self.texts))
        return 2 * sum(count for text, count in counts.items() if parse_quantity(text)) > counts.total()

    @property
    def counts_rows(self) -> bool:
        return len(self.texts) > 1 and all(map(str.isdecimal, self.texts)) and self._rises_by_one

    @property
    def _rises_by_one(self) -> bool:
        return float(self.texts[0]) <= 2 and np.mean(np.diff([float(text) for text in self.texts]) == 1) > 0.7


@dataclass(frozen=True)
class Rows:
    path: Path
    columns: list[Column]
    places: list[str]
    weight_unit: str  # that a title gives
    repairs: Counter[str]

    def keep(self, wanted: Sequence[bool] | np.ndarray, otherwise: str) -> "Rows":
        kept = np.flatnonzero(wanted).tolist()
        if len(kept) == len(self.places):
            return self
        self.repairs[f"rows {otherwise} skipped"] += len(self.places) - len(kept)
        columns = [Column(column.header, [column.cells[row] for row in kept]) for column in self.columns]
        return replace(self, columns=columns, places=[self.places[row] for row in kept])

    def headed(self, *names: str) -> Column | None:
        return next((column for name in names for column in self.columns if header_name(column.header) == name), None)

    def with_role(self, role: str) -> Column | None:
        return next((column for column in self.columns if role in dict(roles_of(column.header))), None)

    def named(self, name: str, key: str) -> Column:
        """The column that a user means, by its header or its canonical name."""
        for spelling in (header_words, lambda text: measurement_of(text).stem, header_name):
            if found := [column for column in self.columns if spelling(column.header) == spelling(name)]:
                return only(found, repr(name), "Rename one.")
        raise unknown(f"column in {key}", name, [column.header for column in self.columns if column.header])


def read_rows(path: Path, wanted: Sequence[str], animal: str | None) -> Rows:
    """`wanted` are headers that the user named, which may be of any spelling. Worksheets headed alike are joined."""
    tables = read_tables(path, functools.partial(_find_header, named={header_name(each) for each in wanted}))
    if not tables:
        raise UserError(
            f"{path} has no header that names body measurements.",
            "Head its columns like animal_id, weight_kg, chest_girth_cm and body_length_cm, or name those that hold "
            "measurements: data.features=[A,B]",
        )
    repairs: Counter[str] = Counter()
    first, *others = (_read_table(path, table, animal, repairs) for table in tables)
    for table, other in zip(tables[1:], others, strict=True):
        ours, theirs = (sorted(each.columns, key=lambda column: column.header.lower()) for each in (first, other))
        spelt = [[header_words(column.header) for column in side] for side in (ours, theirs)]
        if spelt[0] != spelt[1] or first.weight_unit != other.weight_unit:
            repairs[f"rows of the worksheet {table.name!r}, which is headed otherwise, skipped"] += len(other.places)
            continue
        more = {id(own): added.cells for own, added in zip(ours, theirs, strict=True)}
        columns = [Column(own.header, [*own.cells, *more[id(own)]]) for own in first.columns]
        first = replace(first, columns=columns, places=first.places + other.places)
    if not first.places:
        raise UserError(f"{path} has no rows under its header.", "Fill it in.")
    return first


def has_measurements(path: Path) -> bool:
    """Whether a column is headed like a height, width, length, girth, area or volume. Backfat is a target."""
    headers = (
        cell for table in read_tables(path, functools.partial(_find_header, named=set())) for cell in table.header
    )
    return any(measurement_of(cell).kind != "other" and not roles_of(cell, BACKFAT) for cell in headers)


def id_column(rows: Rows, named: str | None) -> Column | None:
    """The plainest header wins, but a running number never beats a tag."""
    if named:
        return rows.named(named, "data.animal")
    ranked = [(rank, column) for column in rows.columns if (rank := id_rank(column)) is not None and any(column.texts)]
    ranked.sort(key=lambda pair: (pair[1].counts_rows, pair[0], len(set(pair[1].texts))))
    return ranked[0][1] if ranked else None


def id_rank(column: Column) -> float | None:
    rank = dict(roles_of(column.header)).get("animal")
    return 2.5 if rank is None and _ID.fullmatch(" ".join(header_words(column.header))) else rank


def only(found: Sequence[Column], what: str, remedy: str) -> Column:
    if len(found) > 1:
        raise UserError(f"Both {found[0].header!r} and {found[1].header!r} could be {what}.", remedy)
    return found[0]


def _find_header(rows: list[Row], named: set[str]) -> int | None:
    """The first row of several cells that names the most columns. A title may name a measurement too."""

    def known(cell: object) -> bool:
        return header_name(cell) in named or bool(roles_of(cell)) or measurement_of(cell).describes_the_body

    counts = []
    for row in rows:
        words = [text for cell in row[:MAX_COLUMNS] if (text := cell_text(cell)) and not parse_quantity(text)]
        counts.append(sum(known(word) for word in words if not _is_unit(word) or word is words[-1]))
    best = int(np.argmax(counts)) if any(counts) else None
    lone = best is not None and sum(map(bool, map(cell_text, rows[best]))) == 1
    # Under the wrong delimiter a whole header is one cell.
    return None if lone and re.search("[,;\t|]", "".join(map(cell_text, rows[best or 0]))) else best


def _read_table(path: Path, table: Table, animal: str | None, repairs: Counter[str]) -> Rows:
    headers = [cell_text(cell) for cell in table.header]
    body = [(place, row) for place, row in table.rows if any(map(cell_text, row)) and row != table.header]
    if body and sum(map(_is_unit, body[0][1])) and not any(map(parse_quantity, body[0][1])):
        units = dict(enumerate(body.pop(0)[1]))
        headers = [
            f"{text} {cell_text(units[at])}" if _is_unit(units.get(at)) else text for at, text in enumerate(headers)
        ]
    for place, row in body:
        if any(isinstance(cell, str) and cell.strip().isdecimal() for cell in row[len(headers) :]):
            raise UserError(
                f"{place} has more cells than the header, as when a decimal comma splits a number.",
                "Use decimal points, or semicolons between cells.",
            )
    used = [at for at, text in enumerate(headers) if text]
    if len(used) > MAX_COLUMNS:
        raise UserError(f"{path} has over {MAX_COLUMNS} columns.", "Keep one row an animal, one column a measurement.")
    columns = [Column(headers[at], [row[at] if at < len(row) else None for _, row in body]) for at in used]
    notes = [cell for row in (*table.titles, *(row for _, row in body[-5:] if _is_remark(row))) for cell in row]
    unit = next(filter(None, map(unit_of_weights, notes)), "kg")
    rows = Rows(path, columns, [place for place, _ in body], unit, repairs)
    ids = id_column(rows, animal)
    animals = list(_are_animals([row for _, row in body], ids.texts if ids else None))
    return rows.keep(animals, "of summaries and remarks")


def _are_animals(body: list[Row], ids: list[str] | None) -> Iterator[bool]:
    """Below a list of numbered animals, a row headed by words is a summary in any language."""
    numbered = [at for at, text in enumerate(ids or []) if any(map(str.isdigit, text))]
    foot = numbered[-1] + 1 if numbered and len(numbered) > 0.8 * (numbered[-1] + 1) else len(body)
    for at, row in enumerate(body):
        label, own = next(filter(None, map(cell_text, row))), ids[at] if ids else ""
        in_foot = at >= foot and not parse_quantity(label)
        yield not (in_foot or is_summary(label) or is_summary(own) or (label != own and _is_remark(row)))


def _is_remark(row: Row) -> bool:
    filled = list(filter(None, map(cell_text, row)))
    return len(filled) == 1 and not parse_quantity(filled[0])


def _is_unit(cell: object) -> bool:
    return "".join(header_words(cell)) in _UNIT_WORDS
