"""Bodies of known weight, written as the files a farm would give."""

import importlib
from collections.abc import Callable
from typing import Any

# `simulate/NAME.py` has `write_NAME(folder, **settings, on_frame)`, whose files are in this format.
LAYOUTS = {"pen": "lisap", "aisle": "coco", "sows": "photos", "sides": "parts"}


def writer(name: str) -> Callable[..., None]:
    return getattr(importlib.import_module(f"{__name__}.{name}"), f"write_{name}")


def simulator_of(data: dict[str, Any]) -> str:
    """Of the `data.*` keys, the one that holds a simulator's settings is named after it."""
    return next((name for name in LAYOUTS if name in data), "pen")
