"""The `data.*` keys to a split data set."""

import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.progress import Progress

from livestock_weight.data.leaks import count_leaks
from livestock_weight.data.readers import read_dataset
from livestock_weight.data.readers.weights import choose_target
from livestock_weight.data.records import Dataset
from livestock_weight.data.splits import split_dataset, unsplit
from livestock_weight.data.weight_limit import split_at_weight
from livestock_weight.errors import UserError
from livestock_weight.files import replacing
from livestock_weight.simulate import LAYOUTS, simulator_of, writer

SIMULATED = Path("data/simulated")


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
    layout = LAYOUTS[simulator_of(data)] if data["format"] == "simulated" else data["format"]
    dataset = read_dataset(layout, make_data(data), data["weigh_sheet"], data["date_order"])
    choose_target(dataset, data.get("target"), data["date_order"])
    dataset.crop = data.get("crop")
    return dataset


def split_data(dataset: Dataset, data: dict[str, Any], weighed: bool) -> Dataset:
    seed = data["split_seed"] or 0
    dataset = split_dataset(
        dataset, data["split_by"], weighed=weighed, seed=seed, fold=data["fold"], folds=data["folds"]
    )
    return dataset if data["max_train_kg"] is None else split_at_weight(dataset, data["max_train_kg"], weighed)


@contextmanager
def filling(folder: Path, title: str, total: float | None = None) -> Iterator[tuple[Path, Callable[..., None]]]:
    """An empty folder that becomes `folder` when it is full, and `advance(total=None)` for a progress bar."""
    with replacing(folder) as partial, Progress(console=Console(stderr=True), transient=True) as bar:
        partial.mkdir()
        task = bar.add_task(title, total=total)
        yield partial, lambda total=None: bar.update(task, advance=1, total=total)


def simulate(name: str, folder: Path, settings: dict[str, Any]) -> None:
    with filling(folder, f"simulating the {name}") as (partial, advance):
        writer(name)(partial, **settings, on_frame=advance)


def make_data(data: dict[str, Any]) -> Path:
    """The data's folder. Simulated data is written on first use."""
    if data["root"]:
        return Path(data["root"])
    name = simulator_of(data)
    # The settings name a folder, and may come from somebody else's run.
    settings, keys = data.get(name), set(inspect.signature(writer(name)).parameters) - {"root", "on_frame"}
    if not isinstance(settings, dict) or not all(k in keys and isinstance(v, int | float) for k, v in settings.items()):
        raise UserError(f"data.{name} is not a simulator's keys and numbers.", "docs/simulator.md lists them.")
    folder = SIMULATED / "-".join([name, *(f"{key}{value}" for key, value in sorted(settings.items()))])
    if not folder.exists():
        try:
            simulate(name, folder, settings)
        except OSError:
            if not folder.exists():  # otherwise another process has just made the same
                raise
    return folder
