"""A simulated group on video over several days, with the log and weigh sheet that a farm would have."""

import datetime
import itertools
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import shapely

from livestock_weight.errors import UserError
from livestock_weight.files import write_csv, write_json
from livestock_weight.geometry.camera import Camera
from livestock_weight.machine import usable_cores
from livestock_weight.reports.instances import coco_shapes
from livestock_weight.reports.pictures import save_picture
from livestock_weight.reports.videos import video_writer
from livestock_weight.simulate.body import Figure
from livestock_weight.simulate.herd import Pig, random_pig
from livestock_weight.simulate.mesh import silhouette
from livestock_weight.simulate.pen import FIRST_DATE, SPAN_DAYS, check_number, check_whole, pen_camera
from livestock_weight.simulate.render import Subject, render
from livestock_weight.simulate.walk import FEEDER, walk

FIRST_ID = 1001  # apart from the photos' pigs, which these are not
FIRST_DAY, DAYS_APART = 21, 14
ANTENNA_REACH_M = 0.45
LEAST_SHOWN = 0.15  # of a pig, for it to be labelled


def film_pen(
    root: Path,
    pen: dict[str, Any],
    *,
    days: int,
    seconds: float,
    fps: float,
    labels: bool,
    on_frame: Callable[[], None] = lambda: None,
) -> None:
    """`pen` gives the camera, the seed and `pigs_per_group`. With `labels`, the frames are also written as COCO."""
    check_whole("video.days", days, 1, (SPAN_DAYS - FIRST_DAY) // DAYS_APART + 1)
    check_whole("pen.pigs_per_group", pen["pigs_per_group"], 1, 8)
    check_number("video.fps", fps, 1, 60)
    if seconds * fps < 1:
        raise UserError(f"video.seconds={seconds} is less than a frame.", "Give more.")
    camera = pen_camera(pen["width"], pen["camera_height_m"], pen["camera_tilt_deg"]).resized(pen["width"])
    rng, offsets = np.random.default_rng([pen["seed"], 1]), FIRST_DAY + DAYS_APART * np.arange(days)
    pigs = [random_pig(FIRST_ID + number, offsets / SPAN_DAYS, rng) for number in range(pen["pigs_per_group"])]
    dates, sightings = [FIRST_DATE + datetime.timedelta(int(offset)) for offset in offsets], []
    coco: dict[str, Any] = {
        "info": {"simulated": True},
        "categories": [{"id": 1, "name": "pig"}],
        "images": [],
        "annotations": [],
    }
    for day, date in enumerate(dates):
        start = datetime.datetime.combine(date, datetime.time(10))
        name = f"sim_pen_{start:%Y%m%d_%H%M%S}"
        scenes = itertools.islice(walk([pig.bodies[day] for pig in pigs], fps, rng), round(seconds * fps))
        with video_writer(root / "videos" / f"{name}.mp4", quick=False) as write:
            for number, (figures, subjects, image) in enumerate(
                _rendered(scenes, pigs, camera, int(rng.integers(2**63)))
            ):
                write(image, number / fps)
                if number % round(fps) == 0:
                    time = (start + datetime.timedelta(seconds=number / fps)).isoformat(" ", "milliseconds")
                    sightings += [(time, *each) for each in _at_feeder(pigs, figures, camera)]
                if labels:
                    save_picture(root / "test" / name / f"{number:06d}.jpg", image)
                    _label(coco, f"{name}/{number:06d}.jpg", date, pigs, day, subjects, camera)
                on_frame()
    write_csv(root / "rfid.csv", ("time", "animal_id", "x", "y"), sightings)
    rows = ([pig.animal_id, *(round(body.weight_kg, 1) for body in pig.bodies)] for pig in pigs)
    write_csv(root / "weights.csv", ("animal_id", *map(str, dates)), rows)
    if labels:
        write_json(root / "test.json", coco, indent=None)


def _rendered(
    scenes: Iterator[list[Figure]], pigs: list[Pig], camera: Camera, look: int
) -> Iterator[tuple[list[Figure], list[Subject], np.ndarray]]:
    def draw(figures: list[Figure]) -> tuple[list[Figure], list[Subject], np.ndarray]:
        outlines = (shapely.get_coordinates(silhouette(figure.back, camera))[:-1] for figure in figures)
        subjects = list(map(Subject, figures, outlines, (pig.coat_seed for pig in pigs)))
        return figures, subjects, render(subjects, camera, np.random.default_rng(look))  # one floor and light a day

    with ThreadPoolExecutor(min(usable_cores(), 4)) as pool:
        while some := list(itertools.islice(scenes, 16)):
            yield from pool.map(draw, some)


def _at_feeder(pigs: list[Pig], figures: list[Figure], camera: Camera) -> Iterator[tuple[int, int, int]]:
    """The antenna reads the tags within its reach, and a pig's is at its neck."""
    for pig, figure in zip(pigs, figures, strict=True):
        if np.hypot(*((neck := figure.discs[-6, :3])[:2] - FEEDER)) < ANTENNA_REACH_M:
            x, y = np.rint(camera.project(neck)).astype(int).tolist()
            yield pig.animal_id, x, y


def _label(
    coco: dict[str, Any],
    name: str,
    date: datetime.date,
    pigs: list[Pig],
    day: int,
    subjects: list[Subject],
    camera: Camera,
) -> None:
    """Unlike the photos' labels, these include what is seen of pigs that the frame's edge cuts."""
    coco["images"].append(
        {"id": len(coco["images"]), "file_name": name, "width": camera.width, "height": camera.height}
    )
    for pig, subject in zip(pigs, subjects, strict=True):
        body = shapely.Polygon(subject.outline)
        seen = max(shapely.get_parts(body & shapely.box(0, 0, camera.width, camera.height)), key=shapely.area)
        if seen.area > LEAST_SHOWN * body.area:
            facts = {"animal_id": pig.animal_id, "date": str(date), "weight_kg": round(pig.bodies[day].weight_kg, 1)}
            shape = coco_shapes(shapely.get_coordinates(seen.simplify(0.15).exterior)[None, :-1])[0]
            coco["annotations"].append(
                {"id": len(coco["annotations"]), "image_id": len(coco["images"]) - 1} | shape | facts
            )
