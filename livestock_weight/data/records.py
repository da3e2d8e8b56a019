"""The validated records that every reader returns.

Coordinates are COCO's: continuous pixels, x right, y down, (0, 0) the top-left corner of the top-left pixel.
"""

import datetime
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from livestock_weight.data.targets import WEIGHT, Target


@dataclass(frozen=True, slots=True, eq=False)
class Label:
    """One labelled animal, or one crowd region, which is neither learned nor scored."""

    parts: tuple[np.ndarray, ...]  # (N >= 3, 2) float32 rings in the frame, largest first, not closed; a scan has none
    weight_kg: float | None = None
    animal_id: str | None = None
    date: datetime.date | None = None
    crowd: bool = False
    keypoints: np.ndarray | None = None  # (K, 3) float32 x, y and COCO's visibility: 0 unknown, 1 hidden, 2 seen
    backfat_mm: float | None = None
    stage: str | None = None  # of a sow's gestation, in the sheet's own words

    @property
    def outline(self) -> np.ndarray:
        return self.parts[0]

    @property
    def truth(self) -> float | None:
        """What a regression learns. `choose_target` leaves a label only the value of its data set's target."""
        return self.weight_kg or self.backfat_mm

    @property
    def whole(self) -> bool:
        """False if its keypoints say that a part of it is out of sight."""
        return self.keypoints is None or bool((self.keypoints[:, 2] == 2).all())


@dataclass(frozen=True, slots=True, eq=False)
class Frame:
    """One image and its labels. The pixels stay on disk until `read_frame(frame)`."""

    path: Path
    file_name: str  # as the label file spells it
    width: int
    height: int
    labels: tuple[Label, ...] = ()


@dataclass(slots=True)
class Dataset:
    splits: dict[str, list[Frame]]  # any of "train", "val" and "test"
    repairs: Counter[str] = field(default_factory=Counter)  # everything mended or dropped, by a plain description
    simulated: bool = False
    split_by: str = "user"  # who or what made the split: "user", "paper", "animal", "day" or "image"
    has_photos: bool = True  # false for masks alone, and for scans
    weigh_sheet: Path | None = None  # that its weights are from
    keypoint_names: tuple[str, ...] = ()
    has_outlines: bool = True  # false where each label is only a box, or the edge of a photo of one animal
    target: Target = WEIGHT
    crop: list[float] | None = None  # the `data.crop` key
