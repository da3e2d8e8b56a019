"""Image files through a `Weigher`, to `instances.json`, `animals.csv` and overlays."""

import math
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from rich.console import Console
from rich.progress import track

from livestock_weight.data.images import image_size, read_image
from livestock_weight.errors import UserError
from livestock_weight.files import read_json, write_csv, write_json
from livestock_weight.geometry.contours import area
from livestock_weight.inference.weigher import FRAMES_A_GPU_CALL, Weigher
from livestock_weight.machine import usable_cores
from livestock_weight.reports.pictures import save_picture
from livestock_weight.tasks.decoding import Animal
from livestock_weight.tasks.drawing import draw_animals
from livestock_weight.training.run import METRICS

COLUMNS = (
    "file_name",
    "annotation_id",
    "score",
    "weight_kg",
    "in_training_range",
    "weight_model_is_simulated",
    "area_px",
)
INSTANCES = "instances.json"
PIXELS_A_CHUNK = 40_000_000
SIMULATED_NOTE = "weights from a model of simulated pigs"


@dataclass
class Outcome:
    images: int = 0
    animals: int = 0
    out_of_range: int = 0
    problems: list[str] = field(default_factory=list)  # one for each image that was left out


def is_result(path: Path) -> bool:
    """Whether `predict`, `train` or `evaluate` drew this picture."""
    markers = {"overlays": INSTANCES, "figures": METRICS}
    return any(folder.name in markers and (folder.parent / markers[folder.name]).exists() for folder in path.parents)


def predict_images(weigher: Weigher, paths: Sequence[Path], base: Path, folder: Path, overlays: bool) -> Outcome:
    """A bad image is left out and named, and whatever stops the rest, the finished ones are written."""
    images: list[dict[str, Any]] = []
    annotations: list[dict[str, Any]] = []
    problems: list[str] = []

    def read(path: Path) -> np.ndarray | None:
        try:
            weigher.check(frame := read_image(path))
        except UserError as error:
            problems.append(str(error) if str(path) in str(error) else f"{path}: {error}")
            return None
        return frame

    def draw(name: str, frame: np.ndarray, animals: list[Animal]) -> Path:
        save_picture(_overlay(folder, name), draw_animals(frame, animals, SIMULATED_NOTE * weigher.simulated))
        return _overlay(folder, name)

    earlier = _earlier_overlays(folder)
    try:
        with ThreadPoolExecutor(usable_cores()) as pool:
            for chunk in _chunks(track(paths, "outlining", console=Console(stderr=True), transient=True)):
                pairs = zip(chunk, pool.map(read, chunk), strict=True)
                frames = {path.relative_to(base).as_posix(): frame for path, frame in pairs if frame is not None}
                found = weigher.batch(list(frames.values()))
                for (name, frame), animals in zip(frames.items(), found, strict=True):
                    number = len(images) + 1
                    images.append({"id": number, "file_name": name, "width": frame.shape[1], "height": frame.shape[0]})
                    for animal in animals:
                        annotations.append(
                            {"id": len(annotations) + 1, "image_id": number, **_annotation(animal, weigher)}
                        )
                if overlays:
                    earlier.difference_update(pool.map(draw, frames, frames.values(), found))
    finally:
        problems.sort()
        if images:
            _write_tables(folder, images, annotations, problems, weigher.simulated)
            for path in earlier:
                path.unlink()
    outside = sum(annotation["in_training_range"] is False for annotation in annotations)
    return Outcome(len(images), len(annotations), outside, problems)


def _overlay(folder: Path, name: str) -> Path:
    """The old suffix stays in the name, so that a.png and a.jpg do not collide."""
    return folder / "overlays" / f"{name}.jpg"


def _earlier_overlays(folder: Path) -> set[Path]:
    """Those that the folder's `instances.json` lists, and no picture of the user's own."""
    try:
        listed = {_overlay(folder, image["file_name"]) for image in read_json(folder / INSTANCES)["images"]}
    except (FileNotFoundError, UserError, KeyError, TypeError):
        return set()
    return listed.intersection((folder / "overlays").rglob("*.jpg"))


def _chunks(paths: Iterable[Path]) -> Iterator[list[Path]]:
    """As many images as keep the cores or a GPU busy, while their pixels stay few enough to hold."""
    chunk, pixels = [], 0
    for path in paths:
        chunk.append(path)
        with suppress(UserError):  # reading the image will report it
            pixels += math.prod(image_size(path))
        if len(chunk) == FRAMES_A_GPU_CALL or pixels > PIXELS_A_CHUNK:
            yield chunk
            chunk, pixels = [], 0
    yield chunk


def _annotation(animal: Animal, weigher: Weigher) -> dict[str, Any]:
    ring, weight, trained = animal.contour.astype(float), animal.weight_kg, weigher.weight_range
    return {
        "category_id": 1,
        "iscrowd": 0,
        "segmentation": [ring.round(2).ravel().tolist()],
        "area": round(float(area(ring)), 1),
        "bbox": np.concatenate([ring.min(0), np.ptp(ring, axis=0)]).round(2).tolist(),
        "score": round(animal.score, 4),
        "weight_kg": None if weight is None else round(weight, 2),
        "in_training_range": None if weight is None or trained is None else trained[0] <= weight <= trained[1],
    }


def _write_tables(
    folder: Path, images: list[dict[str, Any]], annotations: list[dict[str, Any]], problems: list[str], simulated: bool
) -> None:
    info = {"description": "Model-labelled outlines", "simulated_weights": simulated, "left_out": problems}
    coco = {"info": info, "categories": [{"id": 1, "name": "pig"}], "images": images, "annotations": annotations}
    write_json(folder / INSTANCES, coco, indent=None)
    rows = (
        [images[each["image_id"] - 1]["file_name"]]
        + [each[key] for key in ("id", "score", "weight_kg", "in_training_range")]
        + [simulated, each["area"]]
        for each in annotations
    )
    write_csv(folder / "animals.csv", COLUMNS, rows)
