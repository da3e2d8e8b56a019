"""Weights, measurements and ids as people type them, in sheets and label files alike."""

import math
import re
import unicodedata
from collections.abc import Iterable

from livestock_weight.errors import UserError

NOT_UTF_8 = "Save it as 'CSV UTF-8' or as XLSX."
MAX_WEIGHT_KG = 2_000.0
_LIGHTEST_KG = 0.2  # only to tell a decimal mark from a thousands mark
KG_PER_UNIT = {
    **dict.fromkeys(["kg", "kgs", "kilo", "kilos", "kilogram", "kilograms", "公斤", "千克"], 1.0),
    **dict.fromkeys(["lb", "lbs", "pound", "pounds", "libras"], 0.45359237),
    **dict.fromkeys(["g", "gram", "grams"], 0.001),
    "斤": 0.5,
}
_BLANKS = {"", "-", "--", "\u2013", "\u2014", ".", "?", "#n/a", "n/a", "n.a.", "na", "nan", "none", "null", "missing"}
_QUANTITY = re.compile(r"([-+]?[\d.,]*\d\.?(?:e[-+]?\d+)?)((?:[^\W\d]+[23]?|\")?)\.?")
_EITHER_MARK = re.compile(r"[1-9]\d{0,2}([.,])\d{3}")
_DECIMAL_MARK = re.compile(r"\d([.,])(?:\d\d?|\d{4,})(?![\d.,])")
_GROUPED = re.compile(r"\d{1,3}([.,])\d{3}(?:\1\d{3})*(?!\1)[.,]\d+")


def cell_text(value: object) -> str:
    """A cell or JSON value as trimmed text, empty for every spelling of "nothing here"."""
    if value is None or type(value) is int:  # most of a label file's
        return "" if value is None else str(value)
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    text = unicodedata.normalize("NFKC", str(value)).replace("\u200b", "").replace("\ufeff", "").strip()
    if text.startswith('="') and text.endswith('"'):  # how exports keep Excel from eating leading zeros
        text = text[2:-1]
    return "" if text.lower() in _BLANKS else text.removeprefix("'")


def check_encoding(name: str) -> None:
    if "\ufffd" in name:
        raise UserError(f"The name {name!r} is not UTF-8 text.", NOT_UTF_8)


def parse_id(value: object) -> str | None:
    """One spelling for `027`, `27` and `27.0`, since spreadsheets turn each into the others."""
    if type(value) is int and value >= 0:
        return str(value)
    check_encoding(text := cell_text(value))
    if re.fullmatch(r"\d[.,]\d+E\+\d+", text):
        raise UserError(
            f"The id {text!r} was rounded by a spreadsheet.", "Format the column as text and fill it again."
        )
    whole_number = re.fullmatch(r"([0-9]+)(?:[.,]0)?", text)
    return (whole_number[1].lstrip("0") or "0") if whole_number else text or None


def decimal_mark(values: Iterable[object]) -> str | None:
    """The decimal mark of a set of numbers, where those that show one agree."""
    marks = {match[1] for value in values if isinstance(value, str) and (match := _DECIMAL_MARK.search(value))}
    return marks.pop() if len(marks) == 1 else None


def parse_weight(value: object, unit: str = "kg", mark: str | None = None) -> float | None:
    """Kilograms, or None for "not weighed". A unit in the value overrides `unit`; `mark` is the decimal mark."""
    if not (text := _compact(value)):
        return None
    match = _QUANTITY.fullmatch(text)
    scale = KG_PER_UNIT.get(match[2] or unit) if match else None
    number = None
    if match and scale:
        number = _number(match[1], scale, mark if isinstance(value, str) else ".")
    if number is None or scale is None:
        raise UserError(
            f"{str(value)[:40]!r} is not a weight" + ("." if unit in KG_PER_UNIT else f" in a known unit ({unit!r})."),
            "Write a number of kg, lb or g, or leave it blank if the animal was not weighed.",
        )
    if number * scale > MAX_WEIGHT_KG:
        raise UserError(
            f"A weight of {value} is over the limit of {MAX_WEIGHT_KG:,.0f} kg.",
            "Correct it, or name its unit, as in 'weight (g)'.",
        )
    return number * scale if number > 0 else None


def parse_quantity(value: object, mark: str | None = None) -> tuple[float, str] | None:
    """The number and the unit written after it, if the cell holds that. 1,234 is small unless `mark` is another."""
    if not (match := _QUANTITY.fullmatch(_compact(value)[:100])):
        return None
    either = _EITHER_MARK.fullmatch(match[1]) if isinstance(value, str) else None
    number = _plain_number(match[1].replace(either[1], "") if either and mark not in (None, either[1]) else match[1])
    return None if number is None or not math.isfinite(number) else (number, match[2])


def _compact(value: object) -> str:
    return re.sub(r"(?<=\d)[ ']+(?=\d{3}\b)| +(?=\D)", "", cell_text(value).lower().replace("\u2212", "-"))


def _number(text: str, scale: float, mark: str | None) -> float | None:
    if either := _EITHER_MARK.fullmatch(text):
        small, large = float(text.replace(",", ".")), float(text.replace(either[1], ""))
        if large * scale > MAX_WEIGHT_KG:
            return small
        if mark:
            return small if mark == either[1] else large
        if small * scale < _LIGHTEST_KG:
            return large
        raise UserError(f"The weight {text!r} could be {small:g} or {large:g}.", f"Write {small:.4f} or {large:g}.")
    return _plain_number(text)


def _plain_number(text: str) -> float | None:
    if grouped := _GROUPED.fullmatch(text):
        text = text.replace(grouped[1], "")
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return None
