"""A fattening trial filmed from above, written in the layout of the LISAP data set."""

import datetime
import itertools
import json
from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from numbers import Integral, Real
from pathlib import Path
from typing import Any

import numpy as np
import shapely

from livestock_weight.errors import UserError
from livestock_weight.files import write_csv
from livestock_weight.geometry.camera import Camera
from livestock_weight.geometry.contours import area
from livestock_weight.machine import usable_cores
from livestock_weight.simulate.body import pose_body, random_pose
from livestock_weight.simulate.herd import Pig, random_pig
from livestock_weight.simulate.render import Subject, render, save_frame
from livestock_weight.simulate.scene import Placed, place

FIRST_DATE, LAST_DATE = datetime.date(2022, 3, 8), datetime.date(2022, 5, 29)
FIRST_ID, UNKNOWN_ID = 27, 40
SPLITS = ("Train", "Val", "Test")
SPAN_DAYS = (LAST_DATE - FIRST_DATE).days
_SPLIT_CYCLE = ("Train", "Test", "Train", "Val", "Train")
# Scenes are laid out at one size and scaled, so that `width` changes nothing else.
_PLAN_WIDTH, _PLAN_HEIGHT = 768, 576
_FOCAL_PX = _PLAN_WIDTH * 2.72 / 3.0  # 3 m of floor from 2.72 m up
_MAX_THREADS = 4  # laying out scenes, on the caller's thread, keeps no more than this busy


@dataclass(frozen=True, slots=True)
class _Shot:
    split: str
    file_name: str
    animals: list[tuple[Pig, Placed]]
    look_seed: int


def write_pen(
    root: Path,
    *,
    groups: int = 12,
    pigs_per_group: int = 5,
    days: int = 21,
    frames_per_day: int = 5,
    width: int = 768,
    seed: int = 0,
    camera_height_m: float = 2.72,
    camera_tilt_deg: float = 0.0,
    on_frame: Callable[[int], None] | None = None,
) -> None:
    """Fills the empty folder `root` with `groups * days * frames_per_day` frames, their outlines and a weigh sheet.

    `on_frame` is called on the caller's thread after each frame is written, with the number of all frames.
    """
    check_whole("pen.groups", groups, 1)
    check_whole("pen.pigs_per_group", pigs_per_group, 1)
    check_whole("pen.days", days, 2, SPAN_DAYS + 1)
    check_whole("pen.frames_per_day", frames_per_day, 1)
    check_whole("pen.seed", seed, 0)
    plan_camera = pen_camera(width, camera_height_m, camera_tilt_deg)
    if groups * days * frames_per_day < len(SPLITS):
        raise UserError("Two frames cannot fill three splits.", "Raise groups, days or frames_per_day.")

    offsets = np.rint(np.linspace(0, SPAN_DAYS, days))
    dates = [FIRST_DATE + datetime.timedelta(days=offset) for offset in offsets]
    ids = (number for number in itertools.count(FIRST_ID) if number != UNKNOWN_ID)
    rng = np.random.default_rng(seed)
    pigs = [random_pig(next(ids), offsets / SPAN_DAYS, rng) for _ in range(groups * pigs_per_group)]
    herds = [pigs[start : start + pigs_per_group] for start in range(0, len(pigs), pigs_per_group)]
    camera = plan_camera.resized(int(width))

    files = {split: _empty_coco(pigs, int(seed)) for split in SPLITS}
    for split in SPLITS:
        (root / split).mkdir()
    threads = min(_MAX_THREADS, usable_cores())
    pending: deque[Future[None]] = deque()

    def wait_until(left: int) -> None:
        while len(pending) > left:
            pending.popleft().result()
            if on_frame:
                on_frame(groups * days * frames_per_day)

    with ThreadPoolExecutor(threads) as pool:
        for shot in _shots(herds, dates, frames_per_day, plan_camera, rng):
            pending.append(pool.submit(_write_frame, root, shot, camera))
            _annotate(files[shot.split], shot, camera)
            wait_until(2 * threads)  # a short queue bounds memory and the wait after Ctrl-C
        wait_until(0)

    for split, coco in files.items():
        (root / f"{split}_annotations.json").write_text(json.dumps(coco, separators=(",", ":")), encoding="utf-8")
    weights = ([pig.animal_id, *(f"{body.weight_kg:.1f}" for body in pig.bodies)] for pig in pigs)
    write_csv(root / "weight_data.csv", ["", *(f"{date:%Y/%m/%d}" for date in dates)], weights)


def pen_camera(width: int, height_m: float, tilt_deg: float) -> Camera:
    """At the size for which scenes are laid out; `width` is only checked."""
    check_whole("pen.width", width, 64, 4096)
    check_number("pen.camera_height_m", height_m, 2.2, 6)
    check_number("pen.camera_tilt_deg", tilt_deg, -45, 45)
    if width % 4:
        raise UserError(f"pen.width={width} gives no whole 4:3 frame.", "Use a multiple of 4, such as 768.")
    return Camera(_PLAN_WIDTH, _PLAN_HEIGHT, _FOCAL_PX, height_m, tilt_deg)


def check_whole(key: str, value: object, low: int, high: int | None = None) -> None:
    if not isinstance(value, Integral) or int(value) < low or (high is not None and int(value) > high):
        allowed = f"of {low} or more" if high is None else f"from {low} to {high}"
        raise UserError(f"{key}={value!r} cannot be simulated.", f"Give a whole number {allowed}.")


def check_number(key: str, value: object, low: float, high: float) -> None:
    if not isinstance(value, Real) or not low <= float(value) <= high:
        raise UserError(f"{key}={value!r} cannot be simulated.", f"Give a number from {low} to {high}.")


def _shots(
    herds: Sequence[Sequence[Pig]],
    dates: Sequence[datetime.date],
    frames_per_day: int,
    camera: Camera,
    rng: np.random.Generator,
) -> Iterator[_Shot]:
    total = len(herds) * len(dates) * frames_per_day
    splits = itertools.cycle(_SPLIT_CYCLE if total > len(SPLITS) else SPLITS)
    outlined: Counter[tuple[int, str]] = Counter()
    for (group, herd), (day, date) in itertools.product(enumerate(herds, 1), enumerate(dates)):
        today: Counter[int] = Counter()
        for frame in range(frames_per_day):
            split = next(splits)
            # Pigs that this split or this day lacks go first, while there is room for a whole one.
            needs = [(outlined[pig.animal_id, split] > 0, today[pig.animal_id], rng.random()) for pig in herd]
            queue = [herd[index] for index in sorted(range(len(herd)), key=needs.__getitem__)]
            missing = sum(not seen for seen, _, _ in needs)
            count = max(missing, rng.choice(6, p=[0.02, 0.03, 0.1, 0.3, 0.35, 0.2]))
            animals = _arrange(queue[:count], day, max(missing, 1), camera, rng)
            whole = [pig.animal_id for pig, placed in animals if placed.whole]
            today.update(whole)
            outlined.update((animal_id, split) for animal_id in whole)
            name = f"sim_pen_g{group:02d}_{date:%Y_%m_%d}_{frame:03d}.png"
            yield _Shot(split, name, animals, int(rng.integers(2**63)))


def _arrange(
    pigs: Sequence[Pig], day: int, needed: int, camera: Camera, rng: np.random.Generator
) -> list[tuple[Pig, Placed]]:
    """Tries hardest to show the first `needed` pigs whole. One that finds no room stays out of view."""
    animals: list[tuple[Pig, Placed]] = []
    for rank, pig in enumerate(pigs):
        figure = pose_body(pig.bodies[day], random_pose(rng))
        others = [placed for _, placed in animals]
        whole_tries = 6 if rank < needed else 2 * (rng.random() < 0.75)
        for whole in [True] * whole_tries + [False]:
            if placed := place(figure, others, camera, rng, whole=whole):
                animals.append((pig, placed))
                break
    return animals


def _pixels(outline: shapely.Polygon, camera: Camera) -> np.ndarray:
    return shapely.get_coordinates(outline)[:-1] * (camera.width / _PLAN_WIDTH)


def _write_frame(root: Path, shot: _Shot, camera: Camera) -> None:
    subjects = [Subject(placed.figure, _pixels(placed.outline, camera), pig.coat_seed) for pig, placed in shot.animals]
    save_frame(root / shot.split / shot.file_name, render(subjects, camera, np.random.default_rng(shot.look_seed)))


def _empty_coco(pigs: Sequence[Pig], seed: int) -> dict[str, Any]:
    return {
        "info": {"description": "Simulated pig pen", "simulated": True, "seed": seed},
        "categories": [{"id": pig.animal_id, "name": str(pig.animal_id), "supercategory": "pig"} for pig in pigs],
        "images": [],
        "annotations": [],
    }


def _annotate(coco: dict[str, Any], shot: _Shot, camera: Camera) -> None:
    image_id = len(coco["images"]) + 1
    coco["images"].append({"id": image_id, "file_name": shot.file_name, "width": camera.width, "height": camera.height})
    for pig, placed in shot.animals:
        if not placed.whole:
            continue
        tolerance = 0.15 * min(1, _PLAN_WIDTH / camera.width)
        ring = _pixels(placed.outline.simplify(tolerance).segmentize(placed.outline.length / 50), camera).round(3)
        coco["annotations"].append(
            {
                "id": len(coco["annotations"]) + 1,
                "image_id": image_id,
                "category_id": pig.animal_id,
                "segmentation": [ring.ravel().tolist()],
                "area": round(float(area(ring)), 3),
                "bbox": [*ring.min(0).tolist(), *np.ptp(ring, axis=0).round(3).tolist()],
                "iscrowd": 0,
            }
        )
