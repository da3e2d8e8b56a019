"""CSV and XLSX files to rows of cells under their header."""

import csv
import io
import warnings
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from livestock_weight.data.values import NOT_UTF_8
from livestock_weight.errors import UserError

TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods")
MAX_TABLE_BYTES = 50_000_000  # an XLSX counts unpacked
MAX_CELLS = 5_000_000
HEADER_SEARCH_ROWS = 50

Row = list[object]
FindHeader = Callable[[list[Row]], int | None]


@dataclass(frozen=True)
class Table:
    titles: list[Row]  # above the header
    header: Row
    rows: list[tuple[str, Row]]  # each with its place, for messages
    name: str = ""  # of its worksheet


def sheets_in(folder: Path) -> list[Path]:
    """Not the file named ~$... that Excel keeps beside an open one."""
    return sorted(each for each in folder.glob("[!.~]*") if each.suffix.lower() in TABLE_SUFFIXES)


def find_sheet(place: str | Path | None) -> Path:
    """The file itself, or the one sheet in a folder."""
    if place is None:
        raise UserError("data=table needs data.root=...", "Name the sheet.")
    path = Path(place).expanduser()
    if not path.is_dir():
        return path
    if len(sheets := sheets_in(path)) != 1:
        raise UserError(f"{path} holds {len(sheets)} sheets.", "Name one CSV or XLSX file.")
    return sheets[0]


def read_tables(path: Path, find_header: FindHeader) -> list[Table]:
    """The file's tables, one a worksheet at most. `find_header` picks the header among the first rows, if any is."""
    try:
        _check_size(path, path.stat().st_size)
        if path.suffix.lower() in (".xls", ".ods", ".numbers"):
            raise UserError(f"{path} is in a format that is not read.", "Save it as XLSX or CSV.")
        return list((_workbook if path.suffix.lower() in (".xlsx", ".xlsm") else _delimited)(path, find_header))
    except OSError as error:
        raise UserError(f"{path} cannot be opened: {error.strerror}.", "Check the path.") from None


def _delimited(path: Path, find_header: FindHeader) -> Iterator[Table]:
    # Another encoding does no harm in a column that is not read, and `check_encoding` refuses it where it would.
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    # The delimiter is the one that reveals a header: counting marks is misled by titles and decimal commas.
    for delimiter in ",;\t|":
        rows: list[tuple[str, Row]] = []
        try:
            first_rows = islice(csv.reader(io.StringIO(text), delimiter=delimiter), HEADER_SEARCH_ROWS)
            header = find_header([list(row) for row in first_rows])
            if header is None:
                continue
            # Strict, or a stray quotation mark would swallow the rows after it.
            reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
            cells = 0
            for row in reader:
                rows.append((f"{path}, line {reader.line_num}", list(row)))
                cells += len(row) + 1
                _check_size(path, cells=cells)
        except csv.Error as error:
            raise UserError(
                f"{path} is not valid CSV from row {len(rows) + 1}: {error}.", "Look for a stray quotation mark."
            ) from None
        yield Table([row for _, row in rows[:header]], rows[header][1], rows[header + 1 :])
        return
    if "\ufffd" in text:
        raise UserError(f"{path} is not UTF-8 text.", NOT_UTF_8)


def _workbook(path: Path, find_header: FindHeader) -> Iterator[Table]:
    with path.open("rb") as file:
        try:
            with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which are not read
                sheets = _worksheets(path, file)
        except UserError:
            raise
        except Exception:  # openpyxl lets through whatever its zip and XML parsers raise
            raise UserError(f"{path} is not a readable XLSX workbook.", "Save it again as XLSX or CSV.") from None
    for title, rows in sheets.items():
        header = find_header(rows[:HEADER_SEARCH_ROWS])
        if header is not None:
            placed = [(f"{path}, sheet {title!r}, row {index + 1}", row) for index, row in enumerate(rows)]
            yield Table(rows[:header], rows[header], placed[header + 1 :], title)


def _worksheets(path: Path, file: io.BufferedReader) -> dict[str, list[Row]]:
    import openpyxl  # slow to import, and most sheets are CSV

    _check_size(path, sum(member.file_size for member in zipfile.ZipFile(file).infolist()))
    sheets: dict[str, list[Row]] = {}
    cells = 0
    for sheet in openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets:
        sheet.reset_dimensions()  # some programs record a wrong extent
        rows = sheets[sheet.title] = []
        for row in sheet.iter_rows(values_only=True):
            rows.append(list(row))
            cells += len(row) + 1
            _check_size(path, cells=cells)
    return sheets


def _check_size(path: Path, size: int = 0, cells: int = 0) -> None:
    if size > MAX_TABLE_BYTES or cells > MAX_CELLS:
        raise UserError(
            f"{path} is over the limit of {MAX_TABLE_BYTES // 10**6} MB and {MAX_CELLS:,} cells a sheet.",
            "Keep only the rows and columns that are needed.",
        )
