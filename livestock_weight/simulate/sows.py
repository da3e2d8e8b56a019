"""Pregnant sows in single stalls, seen from above, as a folder of photos for each and a sheet of backfat."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import shapely

from livestock_weight.data.readers.photos import SIMULATED_MARK
from livestock_weight.data.stalls import save_jpeg
from livestock_weight.files import write_csv, write_json
from livestock_weight.geometry.camera import Camera
from livestock_weight.geometry.contours import SHIFT, to_fixed_point
from livestock_weight.simulate import textures
from livestock_weight.simulate.body import STATIONS, Body, Pose, pose_body
from livestock_weight.simulate.mesh import silhouette
from livestock_weight.simulate.pen import check_number, check_whole
from livestock_weight.simulate.render import Subject, render

FIRST_ID = 101
EARLY_SHARE = 58 / 106
MEAN_MM, SPREAD_MM = {"early": 16.2, "mid": 17.3}, 2.1  # these give about the classes of the paper's Table 2
STALL_LENGTH_M, STALL_WIDTH_M = 2.2, 0.68
CAMERA_HEIGHT_M, BACK_HEIGHT_M, RAIL_HEIGHT_M = 2.6, 0.65, 1.0
STALL_SHARE = 1080 / 1280  # of the frame's width, as in the paper


@dataclass(frozen=True, slots=True)
class SowBody(Body):
    fat_mm: float = 17.0  # as far as the body shows it
    belly: float = 0.0  # extra width of the litter, as a share

    def sections(self) -> tuple[np.ndarray, np.ndarray]:
        """Fat widens the whole trunk, but most at the loin, the tail head and the neck, where a thin sow is hollow."""
        half_widths, half_depths = Body.sections(self)
        places = np.array([0.04, 0.28, 0.76, 0.46])[:, None]
        tail_head, loin, neck, belly = np.exp(-0.5 * ((STATIONS - places) / [[0.04], [0.07], [0.05], [0.1]]) ** 2)
        per_mm = 0.017 * (STATIONS < 0.9) + 0.016 * tail_head + 0.018 * loin + 0.012 * neck
        gain = 1 + per_mm * (self.fat_mm - 17) + self.belly * belly
        return half_widths * gain, half_depths * np.sqrt(gain)


@dataclass(frozen=True, slots=True)
class Sow:
    stage: str
    backfat_mm: float  # as the meter reads it
    body: SowBody
    coat_seed: int


def random_sow(stage: str, noise_mm: float, rng: np.random.Generator) -> Sow:
    """`noise_mm` of the reading is the meter's error and fat that lies otherwise than usual: no image shows it."""
    shown, hidden, size, slender, hams, shoulders, litter = np.clip(rng.normal(size=7), -2.5, 2.5)
    fat_mm = MEAN_MM[stage] + np.sqrt(SPREAD_MM**2 - noise_mm**2) * shown
    scale = 1 + 0.025 * size  # older sows are larger, and no fatter for it
    body = SowBody(
        1.8 * scale * (1 + 0.012 * slender),
        0.42 * scale,
        0.52 * scale,
        hams=0.015 * hams,
        shoulders=0.015 * shoulders,
        ears=0.8,
        fat_mm=fat_mm,
        belly=(0.03 if stage == "early" else 0.08) + 0.015 * litter,
    )
    return Sow(stage, round(fat_mm + noise_mm * hidden, 1), body, int(rng.integers(2**32)))


def write_sows(
    root: Path,
    *,
    sows: int = 106,
    frames_per_sow: int = 12,
    width: int = 320,
    noise_mm: float = 0.8,
    seed: int = 0,
    on_frame: Callable[[int], None] | None = None,
) -> None:
    """Fills the empty folder `root`. Frames are 16:9 and show parts of both neighbours, as the paper's do."""
    check_whole("sows.sows", sows, 3)
    check_whole("sows.frames_per_sow", frames_per_sow, 1)
    check_whole("sows.width", width, 64, 4096)
    check_number("sows.noise_mm", noise_mm, 0, SPREAD_MM)
    check_whole("sows.seed", seed, 0)
    focal_px = STALL_SHARE * width / STALL_LENGTH_M * (CAMERA_HEIGHT_M - BACK_HEIGHT_M)
    camera, rng = Camera(width, round(width * 9 / 16), focal_px, CAMERA_HEIGHT_M), np.random.default_rng(seed)
    herd = [random_sow("early" if index < EARLY_SHARE * sows else "mid", noise_mm, rng) for index in range(sows)]
    for index, sow in enumerate(herd):
        (folder := root / f"sow_{FIRST_ID + index}").mkdir()
        own = np.random.default_rng([seed, index])
        trolley = own.normal(0, 0.02, 2)  # it is never parked quite over the stall's middle
        neighbours = [
            _stand(herd[(index + side) % sows], trolley + np.array([0, side * STALL_WIDTH_M]), camera, own)
            for side in (-1, 1)
        ]
        floor = _floor(camera, own)
        for frame in range(frames_per_sow):
            subjects = [_stand(sow, trolley, camera, own), *neighbours]
            image = render(subjects, camera, own, partial(_lay_floor, floor, subjects))
            _draw_stalls(image, camera, trolley)
            save_jpeg(folder / f"sow_{FIRST_ID + index}_{frame:03d}.jpg", image)
            if on_frame:
                on_frame(sows * frames_per_sow)
    rows = ([FIRST_ID + index, sow.stage, sow.backfat_mm] for index, sow in enumerate(herd))
    write_csv(root / "backfat.csv", ["animal_id", "gestation_stage", "backfat_mm"], rows)
    write_json(root / SIMULATED_MARK, {"description": "Simulated sows in stalls", "seed": seed, "noise_mm": noise_mm})


def _stand(sow: Sow, stall: np.ndarray, camera: Camera, rng: np.random.Generator) -> Subject:
    pose = Pose(rng.normal(0, 0.08), rng.normal(0, 0.15), rng.uniform(0.1, 0.9), rng.uniform(0.4, 0.8))
    body = replace(sow.body, belly=sow.body.belly + rng.normal(0, 0.005))  # she breathes
    figure = pose_body(body, replace(pose, stride=rng.uniform(-0.5, 0.5)))
    figure = figure.moved(rng.normal(0, 0.02), stall + rng.uniform(-1, 1, 2) * [0.08, 0.04])
    return Subject(figure, shapely.get_coordinates(silhouette(figure.back, camera))[:-1], sow.coat_seed)


def _floor(camera: Camera, rng: np.random.Generator) -> np.ndarray:
    """The barn has one kind, concrete slats, and each stall its own stretch of it."""
    tile = textures.floor(0, round(textures.FLOOR_TILE_M * camera.focal_px / camera.height_m))
    top, left = rng.integers(np.subtract(tile.shape[:2], (camera.height, camera.width)))
    return tile[top : top + camera.height, left : left + camera.width]


def _lay_floor(floor: np.ndarray, subjects: list[Subject], image: np.ndarray) -> None:
    shade = np.ones(floor.shape[:2], np.float32)
    for subject in subjects:
        cv2.fillPoly(shade, [subject.outline.astype(np.int32)], (0.45,))
    image[:] = floor * cv2.GaussianBlur(shade, (0, 0), floor.shape[1] / 60)[..., None]


def _draw_stalls(image: np.ndarray, camera: Camera, stall: np.ndarray) -> None:
    """Rails between the stalls, and bars over them, which hide strips of each back."""
    end, side = STALL_LENGTH_M / 2, STALL_WIDTH_M / 2
    rails = [[(-end, y, z), (end, y, z)] for z in (0.3, 0.65, RAIL_HEIGHT_M) for y in (-side, side)]
    bars = [[(x, -3 * side, RAIL_HEIGHT_M), (x, 3 * side, RAIL_HEIGHT_M)] for x in (-0.95, 0.25, 0.6, 0.95)]
    for ends in np.array(rails + bars) + np.append(stall, 0):
        across = np.cross(ends[1] - ends[0], [0, 0, 1])
        across *= 0.011 / np.linalg.norm(across)
        corners = camera.project(np.concatenate([ends - across, ends[::-1] + across]))
        grey = 70 + 60 * ends[0, 2]
        cv2.fillConvexPoly(image, to_fixed_point(corners), (grey, grey + 3, grey + 8), cv2.LINE_AA, SHIFT)
