"""A table's YAML file: its runs, columns, figures and the paper's values. docs/reproduction.md gives the format."""

import pkgutil
import shlex
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from livestock_weight.errors import UserError, unknown
from livestock_weight.experiments import studies


class Column(NamedTuple):
    heading: str
    digits: int


COLUMNS = {
    "mask_ap": Column("AP", 2),
    "mask_ap50": Column("AP50", 2),
    "mask_ap75": Column("AP75", 2),
    "box_ap": Column("Box AP", 2),
    "keypoint_ap": Column("Keypoint AP", 2),
    "mae": Column("MAE kg", 2),
    "mse": Column("MSE", 2),
    "rmse": Column("RMSE kg", 2),
    "mape": Column("MAPE %", 2),
    "r2": Column("R2", 3),
    "frame_mae": Column("MAE a frame", 2),
    "missed": Column("Missed", 0),
    "parameters": Column("Params M", 1),
    "backbone_parameters": Column("Backbone M", 2),
    "seconds": Column("Seconds a frame", 3),
    "fps": Column("FPS", 1),
    "steps": Column("Steps", 0),
    "start": Column("Start", 0),
}
OPTIONS: dict[str, Any] = {"data": str, "published_on": str, "repeats": int, "study": str}
CHOICES: dict[str, tuple[str | None, ...]] = {
    "split": (None, "paper", "unseen"),
    "method": ("model", "area_law", "mean"),
}
CHOICES["gate"] = (None, "none", "keypoints", "outline")


@dataclass(frozen=True, eq=False)
class Entry:
    """One line of a table: a row under one block's conditions."""

    block: str
    labels: dict[str, str]
    train: tuple[str, ...]  # overrides, as on `train`'s command line
    paper: dict[str, float]  # by column
    contour: tuple[str, ...] = ()  # those of the run whose outlines are weighed; none for the labels' own
    split: str | None = None
    view: str = "original"
    method: str = "model"
    other_pen: int | None = None  # score on this one of `other_pens`, from 1
    simulated_pen: dict[str, Any] = field(default_factory=dict)  # which stands in for it on simulated data
    ours: bool = False
    after: tuple[tuple[str, ...], ...] = ()  # runs whose backbones are passed on, one to the next and then to this
    gate: str | None = None  # weigh whole frames, and score what this gate lets through
    keypoints: tuple[tuple[str, ...], ...] = ()  # as `after`, ending in the run of that gate
    options: dict[str, Any] = field(default_factory=dict)  # for the table's study
    paper_deviation: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Figure:
    name: str
    kind: str
    title: str
    where: dict[str, str] = field(default_factory=dict)  # the labels of the lines that it shows
    paper: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Table:
    name: str
    title: str
    source: str  # where the paper's values are from, and what they were measured on
    note: str
    columns: dict[str, Column]
    entries: list[Entry]
    figures: list[Figure]
    data: str = "simulated"  # the simulator that stands in, unless the command names other data
    published_on: str = "LISAP"
    repeats: int = 1  # random splits
    study: str | None = None  # a file of `studies/`, for a table that is not one training a line

    @property
    def stem(self) -> str:
        return self.name.replace("/", "-")

    def stem_of(self, figure: Figure) -> str:
        return "-".join([*self.name.split("/")[:-1], figure.name])


def find_tables(wanted: Sequence[str], folder: Path, figure_kinds: Collection[str]) -> list[Table]:
    """Each of `wanted` is a table's name, a paper's, "all" or the path of a YAML file."""
    known = {path.relative_to(folder).with_suffix("").as_posix(): path for path in sorted(folder.glob("*/*.yaml"))}
    paths = {}
    for name in wanted:
        if name.lower().endswith((".yaml", ".yml")):
            paths[Path(name).stem] = Path(name).expanduser()
        elif found := {key: path for key, path in known.items() if name.lower() in ("all", key, key.split("/")[0])}:
            paths |= found
        else:
            raise unknown("table", name, [*known, "all"])
    return [_read_table(name, path, figure_kinds) for name, path in paths.items()]


def _read_table(name: str, path: Path, figure_kinds: Collection[str]) -> Table:
    try:
        return _table(name, yaml.safe_load(path.read_bytes()), figure_kinds)
    except UserError as error:
        raise UserError(f"{path}: {error}") from None
    except (yaml.YAMLError, TypeError, AttributeError, KeyError, ValueError, RecursionError) as error:
        cause = " ".join(str(error).split())
        raise UserError(f"{path} is not a table: {cause}", "docs/reproduction.md gives the format.") from None


def _table(name: str, content: dict[str, Any], figure_kinds: Collection[str]) -> Table:
    _check("key", content, ("title", "source", "note", "columns", "blocks", "rows", "figures", *OPTIONS))
    columns, blocks = _columns(content.get("columns", [])), content.get("blocks") or {"published": {}}
    options = {key: kind(content[key]) for key, kind in OPTIONS.items() if key in content}
    if "study" in options:
        _check("study", [options["study"]], [module.name for module in pkgutil.iter_modules(studies.__path__)])
        figure_kinds = [figure["kind"] for figure in content.get("figures", [])]  # it draws its own
    rows, figures = content.get("rows", []), [Figure(**figure) for figure in content.get("figures", [])]
    if not (rows and columns) and not figures:
        raise UserError("The table is empty.", "Give it columns and rows, or figures.")
    _check("figure kind", [figure.kind for figure in figures], figure_kinds)
    if any(Path(figure.name).name != figure.name for figure in figures):
        raise UserError("A figure's name is a path.", "Give a plain name, such as figure-5.")
    if not content.get("blocks"):
        rows = [row | {"paper": {"published": row.get("paper", {})}} for row in rows]
    for row in rows:
        _check("block", row.get("paper", {}), blocks)
    entries = [_entry(block, conditions, row) for block, conditions in blocks.items() for row in rows]
    for entry in entries:
        _check("column", entry.paper, columns)
    texts = (str(content.get(key, default)) for key, default in (("title", name), ("source", ""), ("note", "")))
    return Table(name, next(texts), next(texts), next(texts), columns, entries, figures, **options)


def _columns(listed: list[Any]) -> dict[str, Column]:
    """Each is a name in COLUMNS, or gives the `key` of a value in `metrics.json`, a `heading` and `digits`."""
    _check("column", [each for each in listed if isinstance(each, str)], COLUMNS)
    own = [{"key": each, **COLUMNS[each]._asdict()} if isinstance(each, str) else each for each in listed]
    return {each["key"]: Column(str(each["heading"]), int(each.get("digits", 2))) for each in own}


def _entry(block: str, conditions: dict[str, Any], row: dict[str, Any]) -> Entry:
    keys = conditions | row
    _check("key", keys, [each.name for each in fields(Entry)][1:-1])
    for key, choices in CHOICES.items():
        if key in keys and keys[key] not in choices:
            raise unknown(key, keys[key], filter(None, choices))
    if keys.get("gate") and not (keys.get("contour") and (keys["gate"] != "keypoints" or keys.get("keypoints"))):
        raise UserError("A row with a gate lacks a run.", "Give it `contour`, and for the keypoint gate `keypoints`.")
    labels = conditions.get("labels", {}) | row.get("labels", {})
    paper = row.get("paper", {}).get(block, {})
    paper = {column: value if isinstance(value, list) else [value] for column, value in paper.items()}
    keys |= {
        "labels": {str(heading): str(label) for heading, label in labels.items()},
        "train": tuple(shlex.split(f"{conditions.get('train', '')} {row.get('train', '')}")),
        "contour": tuple(shlex.split(keys.get("contour", ""))),
        **{key: tuple(tuple(shlex.split(each)) for each in keys.get(key, ())) for key in ("after", "keypoints")},
        "options": conditions.get("options", {}) | row.get("options", {}),
        "paper": {column: float(value[0]) for column, value in paper.items()},
        "paper_deviation": {column: float(value[1]) for column, value in paper.items() if value[1:]},
    }
    return Entry(block, **keys)


def _check(kind: str, given: Collection[str], valid: Collection[str]) -> None:
    for name in given:
        if name not in valid:
            raise unknown(kind, name, valid)
