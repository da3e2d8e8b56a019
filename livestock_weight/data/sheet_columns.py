"""Which row of a weigh sheet is its header, and what each column holds."""

import re
import unicodedata
from dataclasses import dataclass

from livestock_weight.data.dates import looks_like_date
from livestock_weight.data.tables import Row, Table
from livestock_weight.data.targets import BACKFAT, TARGETS, WEIGHT, Target
from livestock_weight.data.values import cell_text
from livestock_weight.errors import UserError

_ANIMALS = "(animal|pig|piglet|sow|cow|cattle|calf|sheep)"
_NUMBER = "(id|no|nr|number|tag)"
# Patterns for a header without its unit, accents, case and spaces. An earlier pattern beats a later one.
_HEADERS = {
    "animal": [
        f"{_ANIMALS}{_NUMBER}|id{_ANIMALS}",
        f"{_ANIMALS}|(ear)?tag{_NUMBER}?|ear(mark)?{_NUMBER}|eid|rfid|cerdo|crotal|tier|耳号|耳标|编号",
        "id",
        "n|no|nr|number|name",
    ],
    "image": ["(image|img|mask|photo|picture|file|video|imagen)(file)?(name|path)?"],
    "date": [
        "(weigh|weighing|weight)?date(weighed|ofweighing)?|weighedon|fecha|datum|日期",
        "datetime|timestamp|data",
        "day|dia",
    ],
    "time": ["time|hora|zeit|heure|时间"],
    "weight": ["(live|body|scale)?(weight|wt|mass)|bw|lw|peso(vivo)?|gewicht|poids|体重|重量"],
    "unit": ["(weight)?units?|uom|unidad|einheit"],
}
_FAT = "(backfat|bft?|fat|p2)(thickness|depth)?"
_HEADERS_OF = {
    WEIGHT: _HEADERS,
    BACKFAT: _HEADERS
    | {
        "animal": [
            f"{_HEADERS['animal'][0]}|gilt{_NUMBER}?|母猪(编号|耳号)",
            *_HEADERS["animal"][1:],
            "folder|sau|cerda",
        ],
        # The role of the measured value keeps its name.
        "weight": [
            f"(sow|p2|mean|average|measured)?{_FAT}((at)?p2|mean|average)?|背膘(厚度?)?|(rucken)?speck(dicke)?"
            "|(espesor(de)?)?grasadorsal|eld",
            "thickness",
        ],
        "stage": [
            "(gestation(al)?|pregnancy)(stage|period|phase)?|stage(of(gestation|pregnancy))?|period|phase|妊娠期"
        ],
    },
}
_SUMMARY = re.compile(
    r"((grand|sub) ?)?(totals?|sum|mean|average|avg|median|min(imum)?|max(imum)?|count|sd|std|stdev|"
    r"standard deviation|media|promedio|summe|mittelwert|合计|平均)( .*|:)?"
)


@dataclass(frozen=True)
class Columns:
    named: dict[str, int]  # by what they hold: a key of _HEADERS
    weights: dict[int, str]  # the weight columns, each with the date in its header or ""
    units: dict[int, str]  # of each weight column


def find_header(rows: list[Row], target: Target = WEIGHT) -> int | None:
    for index, row in enumerate(rows):
        roles = {role for cell in row for role, _ in roles_of(cell, target)}
        if "weight" in roles and roles & {"animal", "image"} and not _dated(row):
            return index
    # Otherwise one column per date. A title may hold a date as well, so the row with the most wins.
    counts = [len(_dated(row)) if _heads_dates(row) else 0 for row in rows]
    return counts.index(max(counts)) if any(counts) else None


def read_columns(table: Table, target: Target = WEIGHT) -> Columns:
    header = table.header
    candidates: dict[str, list[tuple[int, int]]] = {}
    for index, cell in enumerate(header):
        for role, rank in roles_of(cell, target):
            candidates.setdefault(role, []).append((rank, index))
    named = {}
    for role, found in candidates.items():
        (rank, index), *others = sorted(found)
        if others and others[0][0] == rank:
            kind = target.name if role == "weight" else role
            raise UserError(
                f"Both {header[index]!r} and {header[others[0][1]]!r} could be the {kind} column.", "Rename one."
            )
        named[role] = index
    weights = _dated(header) or {named["weight"]: table.name if looks_like_date(table.name) else ""}
    if "date" in named:
        weights = {index: "" if index == named.get("weight") else date for index, date in weights.items()}
    elif not _dated(header) and (dated := _columns_of_dates(table, named)):
        if len(dated) > 1:
            raise UserError(
                f"Both {header[dated[0]]!r} and {header[dated[1]]!r} could be the date column.", "Head one 'date'."
            )
        named["date"], weights = dated[0], dict.fromkeys(weights, "")
    if not named.keys() & {"animal", "image"}:
        if len(headed := [cell for cell in header[: min(weights)] if cell_text(cell)]) > 1:
            raise UserError(f"Both {headed[0]!r} and {headed[1]!r} could be the animal column.", "Head one animal_id.")
        unheaded = [index for index, cell in enumerate(header) if not cell_text(cell)]
        named["animal"] = min(weights) - 1 if min(weights) else unheaded[0]
    # A unit may also stand under the header, or in a title or a footnote.
    below = dict(enumerate(table.rows[0][1] if table.rows else ()))
    notes = [*table.titles, *(row for _, row in table.rows[-5:] if sum(map(bool, map(cell_text, row))) == 1)]
    titled = next((unit for row in notes for cell in row if (unit := unit_of_weights(cell, target))), target.unit)
    units = {
        index: unit_in(header[index], target)
        or (_is_unit(below.get(index), target) and unit_in(below[index], target))
        or titled
        for index in weights
    }
    return Columns(named, weights, units)


def is_of_another(table: Table, target: Target) -> bool:
    """Whether a table with one column a date is titled in another target's unit, as in "Backfat (mm)"."""
    cells = [cell for row in (*table.titles, table.header) for cell in row]
    titled = [each for each in TARGETS.values() if any(unit_of_weights(cell, each) for cell in cells)]
    return bool(titled) and target not in titled and bool(_dated(table.header))


def is_summary(cell: object) -> bool:
    return bool(_SUMMARY.fullmatch(cell_text(cell).lower()))


def header_words(cell: object) -> list[str]:
    text = re.sub(r"(?<=[a-z])(?=Kg|Lb|Mm|Cm)", " ", cell_text(cell)[:100])
    letters = (letter for letter in unicodedata.normalize("NFKD", text.lower()) if not unicodedata.combining(letter))
    return re.findall(r"[^\W_]+", "".join(letters))


def unit_in(cell: object, target: Target = WEIGHT) -> str | None:
    words = header_words(cell)
    inches = "in" if words[-1:] == ["in"] and "in" in target.scales else None  # elsewhere it is only a preposition
    return next((word for word in words if word in target.scales and word != "in"), inches)


def unit_of_weights(cell: object, target: Target = WEIGHT) -> str | None:
    """From "All weights in lb" or "Piglets (g)", but not from "Pen G" or "Feed: 50 lb bags"."""
    stated = re.findall(
        r"(?=(?:\b[ie]n |[(\[]|units?:? |(?:weights?|backfat)[,:]? )(\w+))", cell_text(cell)[:200].lower()
    )
    return next((word for word in stated if word in target.scales and word != "in"), None)


def _columns_of_dates(table: Table, named: dict[str, int]) -> list[int]:
    """Known by what they hold, where no header says so. A birthday is no weighing."""
    found = []
    for index, heading in enumerate(table.header):
        cells = [text for _, row in table.rows[:50] for cell in row[index : index + 1] if (text := cell_text(cell))]
        birth = re.search("birth|born|dob|wean|farrow|nacim|geburt|出生", header_name(heading))
        if index not in named.values() and not birth and 2 * sum(map(looks_like_date, cells)) > len(cells):
            found.append(index)
    return found


def _is_unit(cell: object, target: Target) -> bool:
    return "".join(header_words(cell)) in target.scales


def header_name(cell: object, target: Target = WEIGHT) -> str:
    """Without its unit, accents, case and spaces."""
    words = ["weight" if sorted(word) == sorted("weight") else word for word in header_words(cell)]  # swapped letters
    return "".join(word for word in words if word not in target.scales and word != "in")


def roles_of(cell: object, target: Target = WEIGHT) -> list[tuple[str, int]]:
    name = header_name(cell, target)
    if _is_unit(cell, target):
        return [("weight", 1)]
    return [
        (role, rank)
        for role, patterns in _HEADERS_OF[target].items()
        for rank, pattern in enumerate(patterns)
        if re.fullmatch(pattern, name)
    ]


def _dated(row: Row) -> dict[int, str]:
    texts = (re.sub(r"\s*[(\[]\w+[)\]]$", "", cell_text(cell)[:100]) for cell in row)
    return {index: text for index, text in enumerate(texts) if looks_like_date(text)}


def _heads_dates(row: Row) -> bool:
    """Whether the ids have a column beside this row's dates. One date beside other text is a title or a weighing."""
    dated = _dated(row)
    if not dated or any(role == "animal" for cell in row for role, _ in roles_of(cell)):
        return bool(dated)
    if min(dated) == 0:
        return len(dated) > 1 and not all(map(cell_text, row))
    return len(dated) > 1 or not any(map(cell_text, row[: min(dated)]))
