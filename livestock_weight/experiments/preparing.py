"""Raw video to a data set: sharp, different frames, with their ids and weights, split by animal, as COCO."""

import datetime
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np

from livestock_weight.data.clips import Clip
from livestock_weight.data.frame_filters import least_sharpness, novelty_test, sharpness
from livestock_weight.data.groups import TooFewGroups
from livestock_weight.data.identity_logs import IdentityLog
from livestock_weight.data.records import Dataset, Frame, Label
from livestock_weight.data.splits import split_dataset
from livestock_weight.data.values import parse_id
from livestock_weight.data.weigh_sheets import Weighing
from livestock_weight.errors import UserError
from livestock_weight.files import write_csv, write_json
from livestock_weight.inference.watching import Moment, Watch, moment_of
from livestock_weight.inference.weigher import Weigher
from livestock_weight.reports.instances import coco_shapes
from livestock_weight.reports.pictures import save_picture

UNSPLIT = "unsplit"
ATTRIBUTES = ("animal_id", "date", "weight_kg")


@dataclass
class Preparation:
    """The folder must be empty."""

    folder: Path
    duplicates: str
    threshold: float | None
    blur_tolerance: float | None  # None keeps blurred frames
    weighings: Sequence[Weighing]
    weigher: Weigher | None
    identities: IdentityLog | None
    on_frame: Callable[[], None] = lambda: None
    counts: Counter[str] = field(default_factory=Counter)
    problems: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._by_file: dict[str, Weighing] = {}
        self._by_id: dict[str, dict[datetime.date | None, Weighing]] = {}
        for row in self.weighings:
            if row.image:
                self._by_file.setdefault(row.image.casefold().replace("\\", "/"), row)
            if row.animal_id:
                self._by_id.setdefault(row.animal_id.casefold(), {})[row.date] = row

    def run(self, clips: Sequence[Clip], seed: int) -> dict[str, Any]:
        novelty_test(self.duplicates, self.threshold)
        if self.identities:
            self.identities.check(clips)
        frames = [frame for clip in clips for frame in self._frames(clip)]
        if not frames:
            raise UserError("\n".join(self.problems[:3]) or "No frame could be read.")
        labels = [label for frame in frames for label in frame.labels]
        if self.weighings and not any(label.weight_kg for label in labels):
            raise UserError(
                "No row of the weigh sheet matches a frame's animal and date.",
                "Give identities=LOG and contour=RUN; or, with one animal a video, name each file or its folder after "
                "the id, or name the videos in the sheet's `file` column. Dates come from the videos' names.",
            )
        splits, split_by = _split(frames, seed)
        self._write(splits)
        report = {name: self.counts[name] for name in ("frames", "blurred", "duplicates")}
        report |= {
            "outlines": sum(bool(label.parts) for label in labels),
            "weighed": sum(bool(each.weight_kg) for each in labels),
        }
        summary: dict[str, Any] = report | {
            "kept": {name: len(each) for name, each in splits.items()},
            "split_by": split_by,
        }
        summary["weighed_by_split"] = {
            name: sum(bool(label.weight_kg) for frame in own for label in frame.labels) for name, own in splits.items()
        }
        write_json(self.folder / "prepare.json", summary := summary | {"problems": self.problems})
        return summary

    def _frames(self, clip: Clip) -> list[Frame]:
        values = [] if self.blur_tolerance is None else [sharpness(image) for _, image in clip.readable([])]
        least = least_sharpness(np.array(values), self.blur_tolerance or 0) if values else 0
        is_new, kept = novelty_test(self.duplicates, self.threshold), []
        watch = Watch(self.weigher, [clip], self.identities) if self.weigher else None
        plain = (moment_of(clip, shot, image, []) for shot, image in clip.readable(self.problems))
        for position, moment in enumerate(watch or plain):
            self.on_frame()
            cause = "blurred" if values and values[position] < least else "" if is_new(moment.image) else "duplicates"
            self.counts.update(["frames", cause])
            if not cause:
                # The whole path goes into the name, because labelling tools keep only that.
                name = moment.file_name.replace("/", "_") + f"_{moment.frame:06d}" * (moment.file_name == clip.name)
                name = PurePosixPath(name).stem if name.lower().endswith(".jpg") else name
                while (path := self.folder / UNSPLIT / f"{name}.jpg").exists():
                    name += "_"
                save_picture(path, moment.image)
                kept.append((path, moment.image.shape, replace(moment, image=np.empty(0))))
        self.problems += watch.problems if watch else []
        ids = {track.track_id: track.animal_id for track in watch.tracks} if watch else {}
        return [Frame(path, path.name, shape[1], shape[0], self._labels(each, ids)) for path, shape, each in kept]

    def _labels(self, moment: Moment, ids: dict[int | None, str | None]) -> tuple[Label, ...]:
        """A frame with no outline gets a label without parts, to carry its video's animal."""
        own = self._row_of(moment.file_name, moment.date)
        alone = own and Label((), own.value, own.animal_id or own.image, own.date or moment.date)
        if not moment.animals or (alone and len(moment.animals) == 1):
            return (
                replace(alone or Label((), date=moment.date), parts=tuple(each.contour for each in moment.animals)),
            )
        labels = []
        for animal in moment.animals:
            name = ids.get(animal.track_id)
            row = self._row_for(name, moment.date)
            weight = row.value if row and not animal.rejected else None  # a cut outline would teach a wrong size
            labels.append(Label((animal.contour,), weight, name, moment.date))
        return tuple(labels)

    def _row_of(self, file_name: str, date: datetime.date | None) -> Weighing | None:
        """The row of a video that shows one animal: by the file's name, or by an id in that or its folder's."""
        path = PurePosixPath(file_name.casefold())
        named = filter(None, map(self._by_file.get, (str(path), path.name, path.stem)))
        by_id = (self._row_for(parse_id(name), date) for name in (path.stem, path.stem.split("_")[0], path.parent.name))
        return next(named, None) or next(filter(None, by_id), None)

    def _row_for(self, animal: str | None, date: datetime.date | None) -> Weighing | None:
        rows = self._by_id.get((animal or "").casefold())
        if not rows:
            return None
        only = next(iter(rows.values())) if date is None and len(rows) == 1 else None
        return (
            rows.get(date) or rows.get(None) or only or Weighing(next(iter(rows.values())).animal_id, None, date, None)
        )

    def _write(self, splits: dict[str, list[Frame]]) -> None:
        rows = []
        for split, frames in splits.items():
            (self.folder / "images" / split).mkdir(parents=True)
            for frame in frames:
                frame.path.rename(self.folder / "images" / split / frame.file_name)
                rows += [
                    (frame.file_name, each.animal_id, each.date, each.weight_kg)
                    for each in frame.labels
                    if each.weight_kg
                ]
            write_json(self.folder / "annotations" / f"instances_{split}.json", _coco(frames), indent=None)
        (self.folder / UNSPLIT).rmdir()
        if rows:
            write_csv(self.folder / "weights.csv", ("image", *ATTRIBUTES), dict.fromkeys(rows))


def _split(frames: list[Frame], seed: int) -> tuple[dict[str, list[Frame]], str | None]:
    """Never by image: neighbouring frames of one video would stand on both sides."""
    for by in ("animal", "day"):
        with suppress(TooFewGroups):
            splits = split_dataset(Dataset({"train": frames}), by, weighed=False, seed=seed).splits
            return splits, by
    return {"train": frames}, None


def _coco(frames: list[Frame]) -> dict[str, Any]:
    images, annotations = [], list[dict[str, Any]]()
    for number, frame in enumerate(frames, 1):
        images.append({"id": number, "file_name": frame.file_name, "width": frame.width, "height": frame.height})
        for label in (label for label in frame.labels if label.parts):
            facts = {name: str(getattr(label, name) or "") for name in ATTRIBUTES}
            annotations.append(
                {
                    "id": len(annotations) + 1,
                    "image_id": number,
                    **coco_shapes(label.outline[None])[0],
                    "attributes": facts,
                }
            )
    info, categories = {"description": "Model-labelled outlines"}, [{"id": 1, "name": "pig", "supercategory": ""}]
    return {"info": info, "licenses": [], "categories": categories, "images": images, "annotations": annotations}
