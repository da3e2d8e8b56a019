"""Outline and weigh farm animals from a camera or a scanner."""

import importlib
from typing import TYPE_CHECKING, Any

from livestock_weight.errors import UserError

if TYPE_CHECKING:
    from livestock_weight.data.clouds import read_cloud
    from livestock_weight.data.images import read_image
    from livestock_weight.inference.backfat import BackfatMeter
    from livestock_weight.inference.cattle import Measurer
    from livestock_weight.inference.tabular import MeasurementWeigher
    from livestock_weight.inference.weigher import Weigher
    from livestock_weight.tasks.decoding import Animal

__all__ = [
    "Animal",
    "BackfatMeter",
    "MeasurementWeigher",
    "Measurer",
    "UserError",
    "Weigher",
    "read_cloud",
    "read_image",
]
_HOMES = {
    "Animal": "tasks.decoding",
    "BackfatMeter": "inference.backfat",
    "MeasurementWeigher": "inference.tabular",
    "Measurer": "inference.cattle",
    "Weigher": "inference.weigher",
    "read_cloud": "data.clouds",
    "read_image": "data.images",
}


def __getattr__(name: str) -> Any:
    """Imports on first use, so that `--help` waits for nothing."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
