"""A folder of photos or videos that each show one sow from above, and a sheet of backfat thicknesses."""

import hashlib
import itertools
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from livestock_weight.data.dates import date_in_name
from livestock_weight.data.images import image_size
from livestock_weight.data.outlines import box_ring
from livestock_weight.data.readers.coco import split_in
from livestock_weight.data.readers.weights import add_values
from livestock_weight.data.records import Dataset, Frame, Label
from livestock_weight.data.sow_names import guess_sows, match_sows, names_a_sow
from livestock_weight.data.stalls import is_video, list_footage, save_jpeg, stills
from livestock_weight.data.tables import sheets_in
from livestock_weight.data.targets import BACKFAT
from livestock_weight.data.weigh_sheets import NoHeader, Weighing, read_weigh_sheet
from livestock_weight.errors import UserError
from livestock_weight.files import replacing

SIMULATED_MARK = "simulated.json"
STILLS = Path("data/stills")  # where the frames of videos are kept


def read_photos(root: Path, weigh_sheet: Path | None, date_order: str | None) -> Dataset:
    """A label's outline is the edge of its photo. A video's frame is named `VIDEO#NUMBER`."""
    files, repairs = list_footage(root), Counter[str]()
    sheet = weigh_sheet or _find_sheet(root, date_order)
    rows = read_weigh_sheet(sheet, date_order, repairs, BACKFAT)
    names = list(files)
    listed = Counter(row.image for row in rows)  # a row that names a file of its own needs no id to be matched
    sows = match_sows(names, sorted({row.animal_id or "" for row in rows if not row.image or listed[row.image] > 1}))
    if not any(sows) and not any(row.image for row in rows):
        raise UserError(
            f"No photo names a sow of {sheet}. Its first is {rows[0].animal_id}, and the first photo is {names[0]}.",
            "Put each sow's photos in a folder named after her, or start their names with her id, or give the sheet "
            "a column of file names.",
        )
    frames = [
        Frame(path, name, 0, 0, (Label((), animal_id=sow, date=date_in_name(name)),))
        for (name, path), sow in zip(files.items(), sows, strict=True)
    ]
    dataset = Dataset({"train": frames}, repairs, (root / SIMULATED_MARK).is_file(), has_outlines=False, target=BACKFAT)
    _check_dated(frames, rows, sheet)
    add_values(dataset, sheet, rows, BACKFAT)
    if unnamed := sum(not (frame.labels[0].animal_id or frame.labels[0].backfat_mm) for frame in frames):
        repairs["images left unmeasured: the sheet has no thickness for them"] += unnamed
    splits: dict[str, list[Frame]] = defaultdict(list)
    for frame in _with_sows([frame for frame in frames if frame.labels[0].backfat_mm], repairs):
        splits[split_in(Path(frame.file_name))] += _pictures(frame)
    return replace(dataset, splits=dict(splits))


def _find_sheet(root: Path, date_order: str | None) -> Path:
    sheets = sheets_in(root)
    if len(sheets) > 1:
        sheets = [path for path in sheets if _has_backfat(path, date_order)] or sheets
    if len(sheets) != 1:
        found = f"several sheets: {', '.join(path.name for path in sheets)}" if sheets else "no sheet of backfat"
        raise UserError(
            f"{root} holds {found}.",
            "Name one as data.weigh_sheet: a CSV or XLSX file with the columns animal_id (or image) and backfat_mm.",
        )
    return sheets[0]


def _has_backfat(path: Path, date_order: str | None) -> bool:
    try:
        read_weigh_sheet(path, date_order, Counter(), BACKFAT)
    except UserError as error:
        return not isinstance(error, NoHeader)
    return True


def _check_dated(frames: list[Frame], rows: list[Weighing], sheet: Path) -> None:
    measured = Counter(row.animal_id for row in rows if not row.image)
    for frame in frames:
        if (label := frame.labels[0]).animal_id and measured[label.animal_id] > 1 and not label.date:
            raise UserError(
                f"{sheet} has several dates for sow {label.animal_id}, but {frame.file_name} has none.",
                "Put the date in the photo's name or folder, as in 2021-07-12, or name the files in the sheet.",
            )


def _with_sows(frames: list[Frame], repairs: Counter[str]) -> Iterator[Frame]:
    """Where a sheet names only files, one sow's photos must still stay on one side of the split."""
    yield from (frame for frame in frames if frame.labels[0].animal_id)
    frames = [frame for frame in frames if not frame.labels[0].animal_id]
    guesses = guess_sows([frame.file_name for frame in frames])
    sizes, values = Counter(guesses), defaultdict(set)
    for frame, guess in zip(frames, guesses, strict=True):
        values[guess].add(frame.labels[0].backfat_mm)
    # A folder with a thickness for nearly every photo holds many sows, as do one or two that hold everything.
    likely = {guess for guess, own in values.items() if len(own) <= max(sizes[guess] // 2, 1) and len(values) > 2}
    sows = [guess if guess in likely or names_a_sow(guess or "") else None for guess in guesses]
    runs = itertools.groupby(zip(frames, sows, strict=True), lambda pair: pair[1] or pair[0].labels[0].backfat_mm)
    for _, run in runs:
        pairs = list(run)
        for frame, sow in pairs:
            if not sow and len(pairs) > 1:
                repairs["images with no sow's id taken for one sow where neighbours share a thickness"] += 1
            yield replace(frame, labels=(replace(frame.labels[0], animal_id=sow or pairs[0][0].file_name),))


def _pictures(source: Frame) -> Iterator[Frame]:
    paths = {source.file_name: source.path}
    if is_video(source.path):
        paths = {f"{source.file_name}#{number}": path for number, path in enumerate(_stills_of(source.path))}
    for name, path in paths.items():
        width, height = image_size(path)
        edge = box_ring(0, 0, width, height).astype(np.float32)
        yield Frame(path, name, width, height, (replace(source.labels[0], parts=(edge,)),))


def _stills_of(video: Path) -> list[Path]:
    """They are written on first use, and never beside the video."""
    facts = video.stat()
    key = hashlib.sha256(f"{video.resolve()!a} {facts.st_size} {facts.st_mtime_ns}".encode()).hexdigest()[:12]
    folder = STILLS.absolute() / key
    if not folder.exists():
        try:
            with replacing(folder) as partial:
                partial.mkdir()
                for number, image in enumerate(stills(video)):
                    save_jpeg(partial / f"{number:05d}.jpg", image)
        except OSError:
            if not folder.exists():  # otherwise another process has just written the same
                raise
    return sorted(folder.iterdir())
