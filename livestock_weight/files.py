"""Writing results without harming what is already there."""

import csv
import itertools
import json
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from livestock_weight.errors import UserError

LOCK, SCRATCH = ".lock", ".partial-"


def choose_folder(wanted: str | Path | None, default: Path, overwrite: bool = False) -> Path:
    """The folder to write to: `wanted` if it is new or empty, or else the first free `default`, `default-2`, ..."""
    if wanted is None:
        numbered = (default.with_name(f"{default.name}-{number}") for number in itertools.count(2))
        return next(folder for folder in itertools.chain([default], numbered) if not folder.exists())
    folder = Path(wanted).expanduser()
    if folder.is_file():
        raise UserError(f"output_dir={folder} is a file.", "Name a folder.")
    if not overwrite and any(not path.name.startswith((LOCK, SCRATCH)) for path in folder.glob("*")):
        raise UserError(
            f"output_dir={folder} already holds files.", "Name a new folder, or add overwrite=true to replace results."
        )
    return folder


def new_folder(wanted: str | Path | None, default: Path) -> Path:
    """For a data set, which may have been labelled since and so is never replaced."""
    folder = choose_folder(wanted, default, overwrite=True).resolve()
    if folder.exists() and any(folder.iterdir()):
        raise UserError(f"output_dir={folder} already holds files.", "Name a new folder: a data set is never replaced.")
    return folder


@contextmanager
def exclusive(folder: Path) -> Iterator[None]:
    """Keeps other processes out of the folder. The system frees the lock if this one is killed."""
    from filelock import FileLock, Timeout

    made = [path for path in (folder, *folder.parents) if not path.exists()]
    try:
        lock = FileLock(folder / LOCK).acquire(blocking=False)
    except Timeout:
        raise UserError(f"Another process is writing to {folder}.", "Let it end, or name another folder.") from None
    try:
        with lock:
            for place in ("", "figures/", "fold-*/", "fold-*/figures/"):
                for scratch in folder.glob(f"{place}{SCRATCH}*"):  # what a killed process was writing
                    shutil.rmtree(scratch)
            yield
    finally:
        with suppress(OSError):
            (folder / LOCK).unlink(missing_ok=True)
            for path in made:
                path.rmdir()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A scratch name that becomes `path` when the block succeeds, so that no reader sees half a file or folder."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=SCRATCH, dir=path.parent) as scratch:
        yield Path(scratch) / path.name
        (Path(scratch) / path.name).replace(path)


def remove(folder: Path, patterns: Iterable[str]) -> None:
    """Earlier results go before new ones are written, so that the two never mix. Other files stay."""
    for pattern in patterns:
        for path in folder.glob(pattern):
            path.unlink()


def copy_files(source: Path, target: Path, names: Iterable[str]) -> None:
    """Those of them that exist."""
    for name in (name for name in names if (source / name).exists()):
        with replacing(target / name) as partial:
            shutil.copyfile(source / name, partial)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as partial:
        partial.write_text(text, "utf-8", "backslashreplace")  # a file name need not be Unicode


def write_json(path: Path, content: Any, indent: int | None = 2) -> None:
    write_text(path, json.dumps(content, indent=indent, allow_nan=False) + "\n")


def read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except ValueError as error:
        raise UserError(f"{path} is not valid JSON: {error}.", "Restore the file or write it again.") from None


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    with replacing(path) as partial, csv_writer(partial, header, live=False) as add_row:
        for row in rows:
            add_row(row)


@contextmanager
def csv_writer(path: Path, header: Sequence[str], live: bool = True) -> Iterator[Callable[[Sequence[object]], None]]:
    """Gives a function that adds a row. Those of a `live` file can be read at once."""
    with path.open("w", 1 if live else -1, "utf-8", "backslashreplace", newline="") as file:
        writer = csv.writer(file)

        def add_row(row: Sequence[object]) -> None:
            writer.writerow(map(_as_text, row))

        add_row(header)
        yield add_row


def _as_text(cell: object) -> object:
    """Spreadsheets run a cell that starts like a formula, unless an apostrophe leads it."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(("=", "+", "-", "@", "\t", "\r")) else cell
