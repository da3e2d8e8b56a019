"""Photos of sows to millimetres of backfat: for each photo, and the median for each sow."""

import datetime
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from livestock_weight.data.network_input import check_rgb
from livestock_weight.data.targets import BACKFAT
from livestock_weight.errors import UserError
from livestock_weight.inference.held_out import load_intervals
from livestock_weight.inference.intervals import Intervals
from livestock_weight.inference.runtimes import for_threads, load_outliner, load_scale
from livestock_weight.tasks.decoding import MIN_SCORE, Outliner
from livestock_weight.tasks.weighing import Scale, check_stall
from livestock_weight.training.run import Run


@dataclass(frozen=True)
class BackfatMeter:
    scale: Scale
    intervals: Intervals
    outliner: Outliner | None
    min_score: float
    simulated: bool  # whether it learned from simulated sows

    @classmethod
    def load(
        cls,
        backfat: str | Path,
        contour: str | Path | None = None,
        runtime: str = "auto",
        device: str = "auto",
        min_score: float = MIN_SCORE,
    ) -> "BackfatMeter":
        """`contour` is for a run that was trained on outlined animals."""
        run = Run.open(backfat, BACKFAT.name)
        if (of_photos := run.card.profile["input"] == "photo") == bool(contour):
            cause = "reads whole photos" if of_photos else "was trained on outlined animals"
            raise UserError(f"{run.folder} {cause}.", "Leave contour= out." if of_photos else "Add contour=RUN.")
        scale, outlines = load_scale(run, runtime, device), Run.open(contour, "contour") if contour else None
        outliner = load_outliner(outlines, runtime, device) if outlines else None
        scale = replace(scale, network=for_threads(scale.network)[0])
        return cls(scale, load_intervals(run, outlines, scale), outliner, min_score, run.card.simulated)

    def __call__(self, photo: np.ndarray, name: str = "The photo") -> float:
        """RGB uint8 (H, W, 3) to mm. Of several outlined animals, the one nearest the middle is measured."""
        check_rgb(photo)
        size = np.array(photo.shape[1::-1])
        if self.outliner is None:
            check_stall(name, size[0], size[1], self.scale.profile)
            outline = np.empty((0, 2))
        elif animals := self.outliner([photo], self.min_score)[0]:
            outline = min((each.contour for each in animals), key=lambda ring: np.hypot(*(ring.mean(0) - size / 2)))
        else:
            raise UserError(f"No animal is found in {name}.")
        return float(self.scale([outline], size[None], [photo])[0])


class Reading(NamedTuple):
    file_name: str
    animal_id: str | None
    date: datetime.date | None
    backfat_mm: float


def median_by_sow(readings: Iterable[Reading]) -> list[tuple[Reading, int]]:
    """For each sow and day, her first reading with the median of all, and their number. One with no id stands alone."""
    sows = defaultdict(list)
    for each in readings:
        sows[each.animal_id or each.file_name, each.date].append(each)
    return [
        (own[0]._replace(backfat_mm=float(BACKFAT.average(np.array([each.backfat_mm for each in own])))), len(own))
        for own in sows.values()
    ]
