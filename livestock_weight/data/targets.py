"""What the regression task can estimate: weight, or a sow's backfat with the body condition that it stands for."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from livestock_weight.data.values import KG_PER_UNIT, cell_text, parse_weight
from livestock_weight.errors import UserError

MM_PER_UNIT = {
    **dict.fromkeys(["mm", "millimetre", "millimetres", "millimeter", "millimeters", "毫米"], 1.0),
    **dict.fromkeys(["cm", "centimetre", "centimetres", "centimeter", "centimeters", "厘米"], 10.0),
    **dict.fromkeys(["in", "inch", "inches"], 25.4),
}
THINNEST_MM, THICKEST_MM = 3.0, 80.0  # ultrasound meters read from about 4 mm


def parse_thickness(value: object, unit: str = "mm", mark: str | None = None) -> float | None:
    """Millimetres, or None for "not measured". A unit in the value overrides `unit`; `mark` is the decimal mark."""
    text = cell_text(value).lower()
    own = re.search(r"[^\W\d]+(?=\.?$)", text[-20:])
    try:
        scale = MM_PER_UNIT[own[0] if own else unit]
        number = parse_weight(text.rpartition(own[0])[0] if own else value, "kg", mark)  # which scales nothing
    except (KeyError, UserError):
        raise UserError(
            f"{str(value)[:40]!r} is not a thickness" + ("." if unit in MM_PER_UNIT else f" in {unit!r}."),
            "Write a number of mm or cm, or leave it blank if the sow was not measured.",
        ) from None
    if number and not THINNEST_MM <= number * scale <= THICKEST_MM:
        raise UserError(
            f"A backfat of {number * scale:g} mm is not between {THINNEST_MM:g} and {THICKEST_MM:g} mm.",
            "Correct it, or name its unit, as in 'backfat (cm)'.",
        )
    return number and round(number * scale, 6)


def body_condition(backfat_mm: float) -> int:
    """The score from 1 (thin) to 5 (fat) of the CNN-ViT paper's Table 1."""
    return 1 + int(backfat_mm >= 10) + sum(int(backfat_mm > limit) for limit in (15, 18, 22))


@dataclass(frozen=True)
class Target:
    name: str
    unit: str
    plural: str  # for messages
    verb: str
    remedy: str  # where the data has none
    scales: Mapping[str, float] = field(compare=False)  # to `unit`, from each that a sheet may use
    parse: Callable[[object, str, str | None], float | None]
    average: Callable[[np.ndarray], Any]  # of the estimates for one animal on one day
    days: int  # by which a picture's date may differ from that of its measurement

    @property
    def key(self) -> str:
        """Of a label, and of a sheet's column."""
        return f"{self.name}_{self.unit}"


WEIGHT = Target(
    "weight",
    "kg",
    "weights",
    "weighed",
    "Add weight_kg to labels, or set data.weigh_sheet.",
    KG_PER_UNIT,
    parse_weight,
    np.mean,
    days=0,
)
BACKFAT = Target(
    "backfat",
    "mm",
    "backfat thicknesses",
    "measured",
    "Set data.weigh_sheet to a sheet with the columns animal_id (or image) and backfat_mm.",
    MM_PER_UNIT,
    parse_thickness,
    np.median,
    days=7,
)
TARGETS = {target.name: target for target in (WEIGHT, BACKFAT)}


def target_of(facts: Mapping[str, Any]) -> Target:
    """From a run's profile or its scores."""
    return TARGETS[facts.get("target", WEIGHT.name)]
