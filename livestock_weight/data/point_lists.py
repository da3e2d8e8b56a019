"""Text files with one point a line, as scanners, CloudCompare and spreadsheets save them."""

import csv
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np

from livestock_weight.errors import UserError

POINT_LIST_SUFFIXES = (".xyz", ".txt", ".csv", ".tsv", ".asc", ".pts")
TITLE_LINES = 50
_REMEDY = "Give each point one line that starts with its x, y and z."
# The plainest first: beside a Y, an N is the point's number.
_NAMES = (("x", "easting", "east", "e"), ("y", "northing", "north", "n"), ("z", "elevation", "height", "h"))
_LABELS = {"label", "labels", "part", "class", "classification", "segment"}


def read_point_list(path: Path, columns: int = 3) -> np.ndarray:
    """(N, columns) float64: x, y, z and, as a fourth, a label. A header may place each of them anywhere."""
    with path.open(encoding="utf-8-sig", errors="replace") as file:  # only a title can hold other letters
        opening = list(islice(file, TITLE_LINES))
        skipped, delimiter = _first_point(path, opening)
        wanted = _axes(opening[:skipped], delimiter)[:columns]
        wanted += range(max(wanted) + 1, max(wanted) + 1 + columns - len(wanted))
        file.seek(0)
        place = [skipped, ""]

        def lines() -> Iterator[str]:
            for place[0], place[1] in enumerate(islice(file, skipped, None), skipped + 1):
                if (line := str(place[1])).strip(' \t\n,;|"'):
                    yield line if delimiter == "," else line.replace(",", ".")

        try:
            return np.loadtxt(lines(), delimiter=delimiter, usecols=wanted, quotechar='"', ndmin=2)
        except ValueError:
            shown = str(place[1]).strip()[:60]
            raise UserError(f"{path}, line {place[0]}: {shown!r} is not {columns} numbers.", _REMEDY) from None


def _first_point(path: Path, lines: list[str]) -> tuple[int, str | None]:
    """The number of lines above it, and what separates its numbers."""
    for index, line in enumerate(lines):
        for delimiter in (";", "|", ",", None):
            if sum(map(_is_number, _cells(line, delimiter))) >= 3 and not line.lstrip().startswith(("#", "//")):
                numbers = [_is_number(cell) for cell in _cells(line, delimiter) if cell]
                if numbers.count(False) <= 1 and (numbers[0] or _axes(lines[:index], delimiter)[0]):
                    return index, delimiter
    if any("\0" in line for line in lines):
        raise UserError(f"{path} is not UTF-8 text.", "Save it as UTF-8.")
    raise UserError(f"{path} has no point in its first {TITLE_LINES} lines.", _REMEDY)


def _axes(titles: list[str], delimiter: str | None) -> list[int]:
    for title in reversed(titles):
        plain = re.sub(r" *[(\[].*?[)\]]|^\W*(?:#|//)", "", title.lower())
        names = [cell.partition("_")[0] for cell in _cells(plain, delimiter)]
        found = [[names.index(name) for name in axis if name in names] for axis in _NAMES]
        if all(found):
            return [places[0] for places in found] + [index for index, name in enumerate(names) if name in _LABELS][:1]
    return [0, 1, 2]


def _cells(line: str, delimiter: str | None) -> list[str]:
    cells = next(csv.reader([line[:1000].rstrip("\n")], delimiter=delimiter), []) if delimiter else line.split()
    return [cell.strip(' \t"') for cell in cells]


def _is_number(cell: str) -> bool:
    return bool(re.fullmatch(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?|nan", cell.lower()))
