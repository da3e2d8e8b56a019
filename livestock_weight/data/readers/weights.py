"""Give each label its weight or backfat from a sheet."""

import datetime
import unicodedata
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Any

from livestock_weight.data.dates import date_in_name
from livestock_weight.data.images import IMAGE_SUFFIXES
from livestock_weight.data.point_lists import POINT_LIST_SUFFIXES
from livestock_weight.data.records import Dataset, Frame, Label
from livestock_weight.data.targets import BACKFAT, TARGETS, WEIGHT, Target
from livestock_weight.data.video import VIDEO_SUFFIXES
from livestock_weight.data.weigh_sheets import NoHeader, Weighing, read_weigh_sheet
from livestock_weight.errors import UserError, unknown

UNDATED_DAYS = 3  # for which a weight with no date may stand
_SUFFIXES = (*IMAGE_SUFFIXES, *VIDEO_SUFFIXES, *POINT_LIST_SUFFIXES)


def sheet_named(root: Path, stem: str) -> Path | None:
    names = (f"{stem}.csv", f"{stem}.xlsx")
    return min((path for path in root.iterdir() if path.name.lower() in names), default=None)


def add_weights(dataset: Dataset, sheet: Path, date_order: str | None) -> None:
    """A sheet that has backfat and no weights gives that instead."""
    try:
        add_values(dataset, sheet, read_weigh_sheet(sheet, date_order, dataset.repairs), WEIGHT)
        dataset.weigh_sheet = sheet
    except NoHeader as no_weights:
        try:
            add_values(dataset, sheet, read_weigh_sheet(sheet, date_order, dataset.repairs, BACKFAT), BACKFAT)
        except NoHeader:
            raise no_weights from None


def choose_target(dataset: Dataset, name: str | None, date_order: str | None) -> None:
    """Leaves the labels only this target's values. By default it is weight, unless the data has backfat alone."""
    if name not in (None, *TARGETS):
        raise unknown("data.target", name, TARGETS)
    if name == BACKFAT.name and (sheet := dataset.weigh_sheet):
        add_values(dataset, sheet, read_weigh_sheet(sheet, date_order, dataset.repairs, BACKFAT), BACKFAT)
        dataset.weigh_sheet = None
    labels = [label for frames in dataset.splits.values() for frame in frames for label in frame.labels]
    present = [target for target in TARGETS.values() if any(getattr(label, target.key) for label in labels)]
    dataset.target = TARGETS[name] if name else next(iter(present), WEIGHT)
    others: dict[str, Any] = {target.key: None for target in present if target != dataset.target}
    for frames in dataset.splits.values() if others else ():
        frames[:] = (replace(frame, labels=tuple(replace(each, **others) for each in frame.labels)) for frame in frames)


def add_values(dataset: Dataset, sheet: Path, weighings: list[Weighing], target: Target) -> None:
    """Match the sheet's rows to labels by image where it names images, or else by animal and date."""
    index = _Index(weighings, sheet, target)
    unmatched = f"{'outlines' if dataset.has_outlines else 'images'} left un{target.verb}"
    used: set[Weighing] = set()
    for frames in dataset.splits.values():
        for position, frame in enumerate(frames):
            labels = []
            for label in frame.labels:
                weighing = None if label.crowd else index.find(frame, label)
                own = getattr(label, target.key)
                if weighing:
                    used.add(weighing)
                    if own and weighing.value not in (None, own):
                        dataset.repairs[f"labels' {target.plural} replaced by the weigh sheet's"] += 1
                    facts: dict[str, Any] = {
                        target.key: weighing.value or own,
                        "animal_id": label.animal_id or weighing.animal_id,
                        "date": weighing.date or label.date,
                        "stage": weighing.stage or label.stage,
                    }
                    label = replace(label, **facts)
                elif label.animal_id and not own:
                    dataset.repairs[f"{unmatched}: their id and date are not in the weigh sheet"] += 1
                labels.append(label)
            frames[position] = replace(frame, labels=tuple(labels))
    if not used:
        first = weighings[0]
        raise UserError(
            f"No row of {sheet} matches a label. Its first is for {first.image or f'animal {first.animal_id}'}"
            + (f" on {first.date}." if first.date else "."),
            "Give the labels the sheet's animal_id and date, or name images in the sheet. Check data.weigh_sheet."
            + f" A photo must be within {target.days} days of its measurement." * bool(target.days),
        )
    if unused := sum(1 for weighing in weighings if weighing.value and weighing not in used):
        dataset.repairs[f"{target.plural} that match no label ignored"] += unused


class _Index:
    def __init__(self, weighings: list[Weighing], sheet: Path, target: Target) -> None:
        self.sheet, self.target = sheet, target
        self.by_image: dict[tuple[str, ...], list[Weighing]] = defaultdict(list)
        self.by_animal: dict[str, dict[datetime.date | None, Weighing]] = defaultdict(dict)
        self.first_days: dict[Weighing, datetime.date] = {}
        self.owners: dict[Weighing, Path] = {}
        self.folders: set[tuple[str, ...]] = set()
        for weighing in weighings:
            if weighing.image:
                key = _image_key(weighing.image)
                self.folders.add(key[-2:-1])
                for start in range(len(key)):
                    self.by_image[key[start:]].append(weighing)
            elif weighing.animal_id:
                self.by_animal[weighing.animal_id.casefold()][weighing.date] = weighing

    def find(self, frame: Frame, label: Label) -> Weighing | None:
        return (self._by_image(frame, label) if self.by_image else None) or self._by_animal(frame, label)

    def _by_animal(self, frame: Frame, label: Label) -> Weighing | None:
        by_date = self.by_animal.get((label.animal_id or "").casefold())
        if not by_date:
            return None
        date = label.date or date_in_name(frame.file_name)
        if date is None and len(by_date) == 1:
            return next(iter(by_date.values()))
        if date in by_date:
            return by_date[date]
        if None not in by_date:
            if not self.target.days:
                return None
            gaps = [(abs((day - date).days), day) for day, row in by_date.items() if day and date and row.value]
            return by_date[min(gaps)[1]] if gaps and min(gaps)[0] <= self.target.days else None
        allowed = max(UNDATED_DAYS, self.target.days)
        if date and abs((self.first_days.setdefault(by_date[None], date) - date).days) > allowed:
            raise UserError(
                f"{self.sheet} has no date for animal {label.animal_id}, which is labelled on "
                f"{self.first_days[by_date[None]]} and on {date}.",
                "Add a column headed 'date'.",
            )
        return by_date[None]

    def _by_image(self, frame: Frame, label: Label) -> Weighing | None:
        key = _image_key(frame.path.as_posix())
        alone = sum(not other.crowd for other in frame.labels) == 1

        def fits(row: Weighing) -> bool:
            # Where the sheet names the image's folder, a row that names another one is not about this image.
            if key[-2:-1] in self.folders and _image_key(row.image or "")[-2:-1] not in ((), key[-2:-1]):
                return False
            return (
                row.animal_id.casefold() == label.animal_id.casefold() if row.animal_id and label.animal_id else alone
            )

        # One base name may be in several folders, so the rows that share most of the path count.
        matches = (list(filter(fits, self.by_image.get(key[start:], ()))) for start in range(len(key)))
        rows = next(filter(None, matches), [])
        if self.target == BACKFAT and len({(row.animal_id, row.image) for row in rows}) > 1:
            return None  # every other sow has a photo of this name, and this one has no row
        if len({row.value for row in rows}) > 1:
            raise UserError(
                f"{self.sheet} has several {self.target.plural} for {frame.file_name}.",
                "Keep one, or name each image's folder.",
            )
        if rows and self.owners.setdefault(rows[0], frame.path) != frame.path:
            raise UserError(
                f"{self.sheet}: {rows[0].image!r} could be {self.owners[rows[0]]} or {frame.path}.",
                "Give each a row that names its folder, or remove one.",
            )
        return rows[0] if rows else None


def without_mask_suffix(stem: str) -> str:
    return stem.removesuffix("_gt").removesuffix("_mask")


def _image_key(name: str) -> tuple[str, ...]:
    """Folders and base name, without the suffixes that a photo and its mask differ by."""
    name = unicodedata.normalize("NFKC", name).casefold().replace("\\", "/")
    if name.endswith(_SUFFIXES):
        name = name.rpartition(".")[0]
    *folders, stem = without_mask_suffix(name).split("/")
    return *folders, stem.lstrip("0") if stem.isdecimal() else stem  # spreadsheets drop leading zeros
