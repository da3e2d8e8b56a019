"""A sheet of body measurements as columns of cells: one row a measured animal, and nothing else."""

import functools
import re
from collections import Counter
from collections.abc import Collection, Sequence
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
FOOT_ROWS = 12  # more rows without an id are animals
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
        if len(self.texts) < 2 or not all(map(str.isdecimal, self.texts)):
            return False
        return float(self.texts[0]) <= 2 and np.mean(np.diff([float(text) for text in self.texts]) == 1) > 0.7


@dataclass(frozen=True)
class Rows:
    path: Path
    columns: list[Column]
    places: list[str]
    weight_unit: str  # that a title gives
    named_by_user: Collection[str]  # headers, as `header_name` spells them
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

    @property
    def map_numbers(self) -> Column | None:
        """`measure` numbers the animals of each scan anew."""
        column = self.headed("scan") and self.headed("animal")
        return column if column and all(map(str.isdecimal, column.texts)) else None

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
    named = {header_name(each) for each in wanted}
    tables = read_tables(path, functools.partial(_find_header, named=named))
    if not tables:
        raise UserError(
            f"{path} has no header that names body measurements, with numbers under it.",
            "Head its columns like animal_id, weight_kg, chest_girth_cm and body_length_cm, or name those that hold "
            "measurements: data.features=[A,B]",
        )
    repairs: Counter[str] = Counter()
    first, *others = (_read_table(path, table, named, animal, repairs) for table in tables)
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
        raise UserError(f"{path} lists no animal.", "Fill it in.")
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
    if rows.columns and not ranked and _may_be_ids(rows.columns[0], rows.named_by_user):
        return rows.columns[0]
    ranked.sort(key=lambda pair: (pair[1].counts_rows or pair[1] is rows.map_numbers, pair[0], len(set(pair[1].texts))))
    return ranked[0][1] if ranked else None


def id_rank(column: Column) -> float | None:
    rank = dict(roles_of(column.header)).get("animal")
    return 2.5 if rank is None and _ID.fullmatch(" ".join(header_words(column.header))) else rank


def only(found: Sequence[Column], what: str, remedy: str) -> Column:
    if len(found) > 1:
        raise UserError(f"Both {found[0].header!r} and {found[1].header!r} could be {what}.", remedy)
    return found[0]


def _may_be_ids(first: Column, named: Collection[str]) -> bool:
    """A first column of many names or whole numbers, under any header. Taking other labels for ids does no harm."""
    labels = set(first.texts) - {""}
    known = first.measurement.describes_the_body or roles_of(first.header) or header_name(first.header) in named
    fractions = any(re.fullmatch(r"\d+[.,]\d+", label) for label in labels)
    return not (known or fractions or "weight" in header_name(first.header)) and len(labels) > 5 + len(first.texts) / 20


def _find_header(rows: list[Row], named: set[str]) -> int | None:
    """The row that names the most columns of numbers. A title may name a measurement too."""

    def heads_numbers(text: str, below: list[object]) -> bool:
        if parse_quantity(text) or _is_unit(text) or re.search("[;\t|]", text):  # the last: cut at the wrong delimiter
            return False
        known = header_name(text) in named or roles_of(text) or measurement_of(text).describes_the_body
        return bool(known) and any(map(parse_quantity, below))

    counts = [
        sum(
            heads_numbers(text, [cell for later in rows[index + 1 :] for cell in later[at : at + 1]])
            for at, text in enumerate(map(cell_text, row[:MAX_COLUMNS]))
            if text
        )
        for index, row in enumerate(rows)
    ]
    return int(np.argmax(counts)) if any(counts) else None


def _read_table(path: Path, table: Table, named: set[str], animal: str | None, repairs: Counter[str]) -> Rows:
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
    headers[0] = headers[0] or "No."  # people and pandas leave the corner above the ids empty
    used = [at for at, text in enumerate(headers) if text]
    if len(used) > MAX_COLUMNS:
        raise UserError(f"{path} has over {MAX_COLUMNS} columns.", "Keep one row an animal, one column a measurement.")
    columns = [Column(headers[at], [row[at] if at < len(row) else None for _, row in body]) for at in used]
    notes = [cell for row in (*table.titles, *(row for _, row in body[-5:] if _is_remark(row))) for cell in row]
    unit = next(filter(None, map(unit_of_weights, notes)), "kg")
    rows = Rows(path, columns, [place for place, _ in body], unit, named, repairs)
    ids = id_column(rows, animal)
    animals = _are_animals([row for _, row in body], ids.texts if ids else [""] * len(body))
    return rows.keep(animals, "of summaries and remarks")


def _are_animals(body: list[Row], ids: list[str]) -> list[bool]:
    """Below a list of numbered animals, the few rows with no such id are summaries, in any language or none."""
    labels = [next(filter(None, map(cell_text, row))) for row in body]
    listed = [
        not (is_summary(label) or is_summary(own) or (_is_remark(row) and (label != own or own.count(" ") > 1)))
        for row, label, own in zip(body, labels, ids, strict=True)
    ]
    numbered = [at for at, own in enumerate(ids) if listed[at] and any(map(str.isdigit, own))]
    foot = numbered[-1] + 1 if numbered else 0
    if len(numbered) > 0.8 * sum(listed[:foot]) and sum(listed[foot:]) <= min(len(numbered) / 2, FOOT_ROWS):
        listed[foot:] = [False] * (len(body) - foot)
    return listed


def _is_remark(row: Row) -> bool:
    filled = list(filter(None, map(cell_text, row)))
    return len(filled) == 1 and not parse_quantity(filled[0])


def _is_unit(cell: object) -> bool:
    return "".join(header_words(cell)) in _UNIT_WORDS
