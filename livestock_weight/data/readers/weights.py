"""Give each label its weight from a weigh sheet."""

import datetime
import unicodedata
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from livestock_weight.data.dates import date_in_name
from livestock_weight.data.images import IMAGE_SUFFIXES
from livestock_weight.data.records import Dataset, Frame, Label
from livestock_weight.data.weigh_sheets import Weighing, read_weigh_sheet
from livestock_weight.errors import UserError

UNDATED_DAYS = 3  # for which a weight with no date may stand


def find_sheet(root: Path, stem: str) -> Path | None:
    names = (f"{stem}.csv", f"{stem}.xlsx")
    return min((path for path in root.iterdir() if path.name.lower() in names), default=None)


def add_weights(dataset: Dataset, sheet: Path, date_order: str | None) -> None:
    """Match the sheet's rows to labels by image where it names images, or else by animal and date."""
    weighings = read_weigh_sheet(sheet, date_order, dataset.repairs)
    index, dataset.weigh_sheet = _Index(weighings, sheet), sheet
    used: set[Weighing] = set()
    for frames in dataset.splits.values():
        for position, frame in enumerate(frames):
            labels = []
            for label in frame.labels:
                weighing = None if label.crowd else index.find(frame, label)
                if weighing:
                    used.add(weighing)
                    if label.weight_kg and weighing.weight_kg not in (None, label.weight_kg):
                        dataset.repairs["labels' weights replaced by the weigh sheet's"] += 1
                    label = Label(
                        label.parts,
                        weighing.weight_kg or label.weight_kg,
                        label.animal_id or weighing.animal_id,
                        weighing.date or label.date,
                    )
                elif label.animal_id and not label.weight_kg:
                    dataset.repairs["outlines left unweighed: their id and date are not in the weigh sheet"] += 1
                labels.append(label)
            frames[position] = replace(frame, labels=tuple(labels))
    if not used:
        first = weighings[0]
        raise UserError(
            f"No row of {sheet} matches a label. Its first is for {first.image or f'animal {first.animal_id}'}"
            + (f" on {first.date}." if first.date else "."),
            "Give the labels the sheet's animal_id and date, or name images in the sheet. Check data.weigh_sheet.",
        )
    if unused := sum(1 for weighing in weighings if weighing.weight_kg and weighing not in used):
        dataset.repairs["weights that match no label ignored"] += unused


class _Index:
    def __init__(self, weighings: list[Weighing], sheet: Path) -> None:
        self.sheet = sheet
        self.by_image: dict[str, list[Weighing]] = defaultdict(list)
        self.by_animal: dict[str, dict[datetime.date | None, Weighing]] = defaultdict(dict)
        self.first_days: dict[Weighing, datetime.date] = {}
        self.owners: dict[Weighing, Path] = {}
        for weighing in weighings:
            if weighing.image:
                self.by_image[_image_key(weighing.image)[-1]].append(weighing)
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
        if date in by_date or None not in by_date:
            return by_date.get(date)
        if date and abs((self.first_days.setdefault(by_date[None], date) - date).days) > UNDATED_DAYS:
            raise UserError(
                f"{self.sheet} has no date for animal {label.animal_id}, which is labelled on "
                f"{self.first_days[by_date[None]]} and on {date}.",
                "Add a column headed 'date'.",
            )
        return by_date[None]

    def _by_image(self, frame: Frame, label: Label) -> Weighing | None:
        key = _image_key(frame.path.as_posix())
        alone = sum(not other.crowd for other in frame.labels) == 1
        rows = [
            row
            for row in self.by_image.get(key[-1], ())
            if (row.animal_id.casefold() == label.animal_id.casefold() if row.animal_id and label.animal_id else alone)
        ]
        if len(rows) > 1:  # one base name in several folders
            rows = [row for row in rows if key[-2:] == _image_key(row.image or "")[-2:]] or rows
        if len({row.weight_kg for row in rows}) > 1:
            raise UserError(
                f"{self.sheet} has several weights for {frame.file_name}.", "Keep one, or name each image's folder."
            )
        if rows and self.owners.setdefault(rows[0], frame.path) != frame.path:
            raise UserError(
                f"{self.sheet}: {rows[0].image!r} could be {self.owners[rows[0]]} or {frame.path}.",
                "Give each a row that names its folder, or remove one.",
            )
        return rows[0] if rows else None


def _image_key(name: str) -> list[str]:
    """Folders and base name, without the suffixes that a photo and its mask differ by."""
    name = unicodedata.normalize("NFKC", name).casefold().replace("\\", "/")
    if name.endswith(IMAGE_SUFFIXES):
        name = name.rpartition(".")[0]
    *folders, stem = name.removesuffix("_gt").removesuffix("_mask").split("/")
    return [*folders, stem.lstrip("0") if stem.isdecimal() else stem]  # spreadsheets drop leading zeros
