"""Tables that are not one training a line. Each file has `run_study(table, study)`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Study:
    """What `reproduce` was asked. A study raises NotApplicable for data that it cannot use."""

    compose: Callable[[Sequence[str]], dict[str, Any]]  # a line's overrides to its recipe, under the command line's
    data: dict[str, Any] | None  # the `data.*` keys, if the command names data of its own
    budget: str
    seeds: int
    device: str
    folder: Path  # for the table and its figures
    runs_dir: Path  # for what is worth keeping until the next time
    repeats: int | None  # random splits, in place of the table's own
