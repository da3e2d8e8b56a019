"""The `data.*` keys to a split data set."""

import functools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.progress import Progress

from livestock_weight.data.leaks import count_leaks
from livestock_weight.data.readers import read_dataset
from livestock_weight.data.records import Dataset
from livestock_weight.data.splits import split_dataset, unsplit
from livestock_weight.data.weight_limit import split_at_weight
from livestock_weight.errors import UserError
from livestock_weight.files import replacing

SIMULATED_PENS = Path("data/simulated")
# These name a folder, and may come from somebody else's run.
PEN_KEYS = ("groups", "pigs_per_group", "days", "frames_per_day", "width", "seed", "camera_height_m", "camera_tilt_deg")


def locate(data: dict[str, Any]) -> dict[str, Any]:
    """The same keys with absolute paths, so that a run finds its data from any folder."""
    if data["root"] is None and data["format"] != "simulated":
        raise UserError(f"data={data['format']} needs data.root=...", "Name the folder that holds the data set.")
    paths = {key: str(Path(data[key]).expanduser().resolve()) for key in ("root", "weigh_sheet") if data[key]}
    if (
        len(paths) == 2
        and not Path(paths["weigh_sheet"]).exists()
        and Path(paths["root"], data["weigh_sheet"]).exists()
    ):
        paths["weigh_sheet"] = str(Path(paths["root"], data["weigh_sheet"]))
    return data | paths


def open_dataset(
    data: dict[str, Any], weighed: bool, split: str | None, seen: dict[str, list[str]] | None = None
) -> Dataset:
    """`split` is the one that is wanted: None for the one to score, or "all" for every frame as one.

    Data that has no split of its own is scored whole, if none of its images is among those that a run has `seen`.
    """
    dataset = read_data(data)
    if split is None and seen and list(dataset.splits) == ["train"]:
        split = None if count_leaks(seen, dataset.splits["train"])["images_seen"] else "all"
    if split == "all" or (split != "train" and "train" not in dataset.splits):
        return unsplit(dataset, weighed, pool=split == "all")
    return split_data(dataset, data, weighed)


def read_data(data: dict[str, Any]) -> Dataset:
    layout = "lisap" if data["format"] == "simulated" else data["format"]
    return read_dataset(layout, make_data(data), data["weigh_sheet"], data["date_order"])


def split_data(dataset: Dataset, data: dict[str, Any], weighed: bool) -> Dataset:
    seed = data["split_seed"] or 0
    dataset = split_dataset(
        dataset, data["split_by"], weighed=weighed, seed=seed, fold=data["fold"], folds=data["folds"]
    )
    return dataset if data["max_train_kg"] is None else split_at_weight(dataset, data["max_train_kg"], weighed)


@contextmanager
def filling(folder: Path, title: str, total: float | None) -> Iterator[tuple[Path, Callable[[], None]]]:
    """An empty folder that becomes `folder` when it is full, and a function that advances a progress bar."""
    with replacing(folder) as partial, Progress(console=Console(stderr=True), transient=True) as bar:
        partial.mkdir()
        yield partial, functools.partial(bar.advance, bar.add_task(title, total=total))


def simulate_pen(folder: Path, pen: dict[str, Any]) -> None:
    from livestock_weight.simulate.pen import write_pen

    with filling(folder, "simulating a pen", pen["groups"] * pen["days"] * pen["frames_per_day"]) as (partial, advance):
        write_pen(partial, **pen, on_frame=advance)


def make_data(data: dict[str, Any]) -> Path:
    """The data's folder. A simulated pen is written on first use."""
    if data["root"]:
        return Path(data["root"])
    pen = data.get("pen")
    if not isinstance(pen, dict) or not all(key in PEN_KEYS and isinstance(pen[key], int | float) for key in pen):
        raise UserError("data.pen is not a simulated pen's keys and numbers.", "docs/simulator.md lists them.")
    folder = SIMULATED_PENS / "-".join(f"{key}{value}" for key, value in sorted(pen.items()))
    if not folder.exists():
        try:
            simulate_pen(folder, pen)
        except OSError:
            if not folder.exists():  # otherwise another process has just made the same pen
                raise
    return folder
