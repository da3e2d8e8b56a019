"""A CSV or XLSX sheet of body measurements, to numbers in metres under canonical names."""

import hashlib
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from livestock_weight.data.dates import day_text
from livestock_weight.data.measurement_names import UNITS, Measurement, guess_units, kg_by_girth, nearest_unit
from livestock_weight.data.measurement_rows import Column, Rows, id_column, id_rank, only, read_rows
from livestock_weight.data.sheet_columns import header_name, roles_of, unit_in
from livestock_weight.data.values import KG_PER_UNIT, parse_id, parse_quantity, parse_weight
from livestock_weight.errors import UserError

MAX_MEASUREMENTS = 100
POUNDS_FROM = 1.6  # times the expected kilograms
SIMULATED_COLUMN = "simulated"
_OTHER_WEIGHTS = re.compile(
    "(actual|true|real|measured|observed|reference|animal|cow|cattle)(live|body)?weight|lbw|lwt"
)


@dataclass(frozen=True)
class Choice:
    """The `data.*` keys that name columns; configs/data/table.yaml explains them."""

    target: str | None = None
    features: Sequence[str] = ()
    animal: str | None = None
    posture: str | None = None

    @classmethod
    def of(cls, data: Mapping[str, Any]) -> "Choice":
        names = {key: None if data.get(key) is None else str(data[key]) for key in ("target", "animal", "posture")}
        features = data.get("features") or []
        return cls(features=[str(each) for each in (features if isinstance(features, list) else [features])], **names)


@dataclass(frozen=True)
class Herd:
    """One entry for each row."""

    measurements: list[Measurement]
    values: np.ndarray  # (N, F) in metres where the unit is known; NaN for a gap
    weights: np.ndarray  # (N,) kg; NaN in a sheet that is only to be weighed
    animals: np.ndarray  # (N,) whole numbers, equal for the rows of one animal
    labels: np.ndarray  # (N, 4) text: the scan or else the row, the id, the date and the place for messages
    lasting_ids: bool = True  # whether the ids would mean the same animals in another sheet
    posture: str | None = None
    simulated: bool = False
    repairs: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)

    def __getitem__(self, rows: np.ndarray) -> "Herd":
        own = {name: getattr(self, name)[rows] for name in ("values", "weights", "animals", "labels")}
        return replace(self, **own)

    def seen(self) -> dict[str, list[str]]:
        """As a run's card lists its training data. A row is known by its numbers, in any file and unit."""
        numbers = np.column_stack([self.weights.round(1), self.values.round(3)])
        rows = [hashlib.blake2b(row.tobytes(), digest_size=6).hexdigest() for row in numbers]
        animals = set(self.labels[:, 1]) - {""} if self.lasting_ids else set()
        return {"animals": sorted(animals), "rows": sorted(set(rows))}


def enough_measured(values: np.ndarray) -> np.ndarray:
    return 2 * np.isfinite(values).sum(1) >= values.shape[1]


def read_herd(path: Path, choice: Choice, usual: Mapping[Measurement, float] | None = None) -> Herd:
    """The weighed and measured rows. `usual` are a run's measurements and their medians; else they are chosen here."""
    named = [*choice.features, *filter(None, [choice.target, choice.animal]), *(each.stem for each in usual or ())]
    rows, posture = _one_posture(read_rows(path, named, choice.animal), choice.posture)
    weights = _weights(rows, target := _weight_column(rows, choice.target))
    if np.isnan(weights).all():
        raise UserError(f"{path} holds no weights under {target.header!r}.", "Fill the column in.")
    rows, weights = rows.keep(np.isfinite(weights), "without a weight"), weights[np.isfinite(weights)]
    rest = [column for column in rows.columns if column.header != target.header]
    notes: list[str] = []
    columns = _needed(rows, usual) if usual else _choose(rows, rest, choice, notes)
    herd = _herd(rows, columns, weights, choice.animal, usual)
    if not (unit_in(target.header) or rows.with_role("unit")):
        _check_kilograms(herd, rows, target)
    numbers = np.column_stack([weights, herd.values])
    keys = [
        (own, day, each.tobytes()) if own else place
        for (_, own, day, place), each in zip(herd.labels, numbers, strict=True)
    ]
    distinct = np.isin(np.arange(len(keys)), list({key: row for row, key in enumerate(keys)}.values()))
    if not any(herd.labels[:, 1]):
        notes.append("No column of ids was found, so each row is taken for another animal (see data.animal).")
    measured = enough_measured(herd.values)
    rows.repairs["rows with under half of the measurements skipped"] += int((~measured).sum())
    rows.repairs["repeated rows skipped"] += int((measured & ~distinct).sum())
    if not measured.any():
        raise UserError(f"No row of {path} has a weight and half of the measurements.", "Fill them in.")
    return replace(herd[measured & distinct], posture=posture, repairs=+rows.repairs, notes=herd.notes + notes)


def read_unweighed(path: Path, usual: Mapping[Measurement, float], animal: str | None = None) -> Herd:
    """Every animal's row, with the measurements that a run needs."""
    rows = read_rows(path, [each.stem for each in usual], None)
    animal = animal if animal and rows.headed(header_name(animal)) else None
    return _herd(rows, _needed(rows, usual), np.full(len(rows.places), np.nan), animal, usual)


def _one_posture(rows: Rows, wanted: str | None) -> tuple[Rows, str | None]:
    """Standing and lying animals are measured differently. Unless told, this takes the commoner."""
    column = rows.headed("posture")
    postures = [text.lower() for text in column.texts] if column else []
    if not (counts := Counter(filter(None, postures))):
        return rows, None
    chosen = (wanted or counts.most_common(1)[0][0]).lower()
    if chosen not in counts:
        raise UserError(f"{rows.path} has no {chosen} animals.", f"Its postures are: {', '.join(counts)}.")
    return rows.keep([each in (chosen, "") for each in postures], f"not of data.posture={chosen}"), chosen


def _weight_column(rows: Rows, named: str | None) -> Column:
    if named:
        if (column := rows.named(named, "data.target")).measurement.kind != "other":
            raise UserError(f"data.target={named} is a body measurement.", "Name the column of weights.")
        return column
    found = [
        column
        for column in rows.columns
        if "weight" in dict(roles_of(column.header)) or _OTHER_WEIGHTS.fullmatch(header_name(column.header))
    ]
    if rows.headed("weightlow", "low"):  # `measure` or `predict` wrote that weight_kg
        found = [column for column in found if column.header != "weight_kg"]
    remedy = "Head the scale's weights 'live weight (kg)', or name their column: data.target=HEADER"
    if not found:
        raise UserError(f"{rows.path} has no column of scale weights.", remedy)
    return only([column for column in found if any(column.texts)] or found[:1], "the weight", remedy)


def _weights(rows: Rows, column: Column) -> np.ndarray:
    own, stated, mark = rows.with_role("unit"), unit_in(column.header) or rows.weight_unit, column.mark
    weights = np.full(len(rows.places), np.nan)
    for row, (cell, text) in enumerate(zip(column.cells, column.texts, strict=True)):
        unit = (own.texts[row].lower() if own else "") or stated
        try:
            weights[row] = (any(map(str.isdigit, text)) and parse_weight(cell, unit, mark)) or np.nan
        except UserError as error:
            raise UserError(f"{rows.places[row]}: {error}") from None
        if text and KG_PER_UNIT.get(unit, 1) != 1:
            rows.repairs[f"weights converted from {unit}"] += 1
    return weights


def _check_kilograms(herd: Herd, rows: Rows, column: Column) -> None:
    """A girth tells an animal's weight to within a third, so pounds under a bare header show."""
    for each, girths in zip(herd.measurements, herd.values.T, strict=True):
        if each.name == "chest_girth_m" and np.nanmedian(herd.weights / kg_by_girth(girths)) > POUNDS_FROM:
            raise UserError(
                f"{rows.path}: the weights under {column.header!r} are about twice what the girths suggest in kg.",
                f"Name their unit in the header: '{column.header} (lb)' or '{column.header} (kg)'.",
            )


def _choose(rows: Rows, rest: list[Column], choice: Choice, notes: list[str]) -> list[Column]:
    """Only what is known to be of the body. A number of any other kind may be an id, or come from the weight."""
    ids = id_column(rows, choice.animal)
    numeric = [each for each in rest if each is not ids and id_rank(each) is None and each.holds_numbers]
    numeric = [each for each in numeric if not each.counts_rows and len(set(each.texts) - {""}) > 1]
    if choice.features:
        chosen = list(
            {id(each): each for each in (rows.named(name, "data.features") for name in choice.features)}.values()
        )
        for column in chosen:
            if not any(column is each for each in numeric):
                raise UserError(
                    f"data.features names {column.header!r}, which is the weight, an id, text or never varies.",
                    "Name columns of measurements.",
                )
    else:
        filled = [each for each in numeric if 2 * sum(map(bool, each.texts)) >= len(rows.places)]
        chosen = [each for each in filled if each.measurement.describes_the_body]
        others = ", ".join(repr(each.header) for each in numeric if not any(each is own for own in chosen))
        if not chosen:
            raise UserError(
                f"{rows.path} has no column that is headed like a body measurement and at least half filled.",
                f"Name those to use: data.features=[A,B]. Columns of numbers: {others or 'none'}.",
            )
        if others:
            notes.append(f"Not used, as half empty or not known to be of the body (see data.features): {others}.")
    if len(chosen) > MAX_MEASUREMENTS:
        raise UserError(f"{rows.path} has over {MAX_MEASUREMENTS} measurements.", "Name fewer as data.features.")
    return [_holding(chosen, column.measurement) for column in chosen]


def _needed(rows: Rows, usual: Mapping[Measurement, float]) -> list[Column]:
    present = {column.measurement.stem for column in rows.columns}
    if absent := [each.name for each in usual if each.stem not in present]:
        raise UserError(
            f"The run needs {', '.join(absent)}, which {rows.path} has no column for.",
            "Add the columns, or train a run on those that it has, with data.features=[A,B].",
        )
    return [_holding(rows.columns, each) for each in usual]


def _holding(columns: Sequence[Column], wanted: Measurement) -> Column:
    found = [column for column in columns if column.measurement.stem == wanted.stem]
    return only(found, wanted.stem, "Rename or remove one.")


def _herd(
    rows: Rows,
    columns: list[Column],
    weights: np.ndarray,
    animal: str | None,
    usual: Mapping[Measurement, float] | None,
) -> Herd:
    stated, numbers = zip(*(_numbers(rows, column) for column in columns), strict=True)
    medians = [float(np.nanmedian(own)) if np.isfinite(own).any() else 1.0 for own in numbers]
    if usual:
        found = [_as_trained(*each) for each in zip(stated, medians, usual, usual.values(), strict=True)]
    else:
        found = _with_units(rows, stated, medians, float(np.median(weights)))
    guessed = Counter(each.unit for each, own in zip(found, stated, strict=True) if each.unit and not own.unit)
    notes = [f"{count} columns name no unit, and their sizes suit {unit!r}." for unit, count in guessed.items()]
    values = np.column_stack([own * each.scale for own, each in zip(numbers, found, strict=True)])
    ids, animals, lasting = _identify(rows, weights, values, animal)
    scans, dates = rows.headed("scan") or rows.with_role("image"), rows.with_role("date")
    names = scans.texts if scans else [rows.path.name + place.removeprefix(str(rows.path)) for place in rows.places]
    days = list(map(day_text, dates.texts)) if dates else [""] * len(ids)
    labels = np.array([names, ids, days, rows.places], object).T
    marker = rows.headed(SIMULATED_COLUMN)
    simulated = marker is not None and "true" in map(str.lower, marker.texts)
    simulated |= any(name.startswith(f"{SIMULATED_COLUMN}-") for name in (scans.texts if scans else ()))
    return Herd(found, values, weights, animals, labels, lasting, None, simulated, rows.repairs, notes)


def _numbers(rows: Rows, column: Column) -> tuple[Measurement, np.ndarray]:
    """In the unit of its header, or else in that of the first cell to give one. Words and zeros are gaps."""
    measurement, mark, read = column.measurement, column.mark, {}
    units = UNITS.get(measurement.base, {})
    for cell, (text, place) in dict(
        zip(column.cells, zip(column.texts, rows.places, strict=True), strict=True)
    ).items():
        quantity = parse_quantity(cell, mark)
        if (quantity is None and any(map(str.isdigit, text))) or (
            quantity and units and quantity[1] not in ("", *units)
        ):
            raise UserError(
                f"{place}: {text[:40]!r} under {column.header!r} is not a measurement.",
                "Write one number, or leave the cell empty.",
            )
        number, unit = quantity or (np.nan, "")
        if unit and units:
            measurement = replace(measurement, unit=measurement.unit or unit)
            number *= units[unit] / measurement.scale
        read[cell] = number if number > 0 or not units else np.nan
    return measurement, np.array([read[cell] for cell in column.cells])


def _with_units(rows: Rows, stated: Sequence[Measurement], medians: list[float], weight_kg: float) -> list[Measurement]:
    lengths = {each: median for each, median in zip(stated, medians, strict=True) if each.base == "m"}
    units = dict(zip(lengths, guess_units(list(lengths), list(lengths.values()), weight_kg), strict=True))
    for each, unit in units.items():
        if each.unit and unit != each.unit:
            raise UserError(
                f"{rows.path}: a {each.stem} of {lengths[each]:g} {each.unit} does not suit {weight_kg:g} kg.",
                f"Correct the unit in one of the headers. It would suit in {unit}.",
            )
    return [replace(each, unit=units.get(each, each.unit)) for each in stated]


def _as_trained(stated: Measurement, median: float, trained: Measurement, usual: float) -> Measurement:
    """A length with no unit is in the one that brings it nearest to the run's. Inches count only if it had them."""
    if not trained.unit or stated.unit:
        return replace(trained, unit=trained.unit and stated.unit)
    if trained.base != "m":
        return trained
    return replace(trained, unit=nearest_unit(usual / median, (trained.unit, "m", "cm", "mm")))


def _identify(
    rows: Rows, weights: np.ndarray, values: np.ndarray, named: str | None
) -> tuple[list[str], np.ndarray, bool]:
    """Each row's id and animal, and whether the ids are more than running numbers."""
    column = id_column(rows, named)
    ids = [parse_id(cell) or "" for cell in column.cells] if column else [""] * len(weights)
    # A row with no id is an animal of its own, but for a copy of it.
    keys: list[object] = [own.casefold() or (weights[row], values[row].tobytes()) for row, own in enumerate(ids)]
    if by_scan := not named and column is not None and column is rows.map_numbers:
        # Only its weight then shows an animal that was scanned twice.
        keys = weights.tolist()
    numbers = {key: number for number, key in enumerate(dict.fromkeys(keys))}
    return ids, np.array([numbers[key] for key in keys]), not (column is None or by_scan or column.counts_rows)
