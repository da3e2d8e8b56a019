"""Pigs driven through a slaughterhouse aisle, as PMEM filmed them, written as COCO files with keypoints."""

import json
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import shapely

from livestock_weight.geometry.camera import Camera
from livestock_weight.geometry.contours import SHIFT, to_fixed_point
from livestock_weight.simulate.body import STATIONS, Figure
from livestock_weight.simulate.herd import Pig, random_pig
from livestock_weight.simulate.mesh import SIDES, silhouette
from livestock_weight.simulate.pen import check_whole
from livestock_weight.simulate.render import Subject, render, save_frame
from livestock_weight.simulate.walk import file_through

KEYPOINTS = {"head": 0.9, "neck": 0.75, "back": 0.46, "rump": 0.16, "tail": 0.015}  # along the back, from its end
CAMERA = Camera(2688, 1520, 1800.0, 2.8)  # the paper's frame and height; 4.2 m of floor
HALF_WIDTH_M, WALL_M = 0.75, 0.9
LIGHTEST_KG, HEAVIEST_KG = 70.0, 160.0
SPLIT_CYCLE = ("train", "test", "val", "train", "train", "train", "test", "train", "train", "train")  # 7:2:1, by pig
GLIMPSE = 0.1  # of a back: an animal with less in sight, or with no keypoint, is an ignored region
FPS = 8.0
_RINGS = np.abs(STATIONS[:, None] - list(KEYPOINTS.values())).argmin(0)


def write_aisle(
    root: Path,
    *,
    pigs: int = 117,
    pigs_a_drive: int = 3,
    drives: int = 3,
    frames_a_drive: int = 8,
    width: int = 672,
    seed: int = 0,
    on_frame: Callable[[int], None] | None = None,
) -> None:
    """Fills the empty folder `root`. Each group of pigs is driven through `drives` times, and stays in one split."""
    check_whole("aisle.pigs_a_drive", pigs_a_drive, 1, 6)
    check_whole("aisle.pigs", pigs, 3 * pigs_a_drive)
    check_whole("aisle.drives", drives, 1)
    check_whole("aisle.frames_a_drive", frames_a_drive, 1, 20)
    check_whole("aisle.width", width, 64, 4096)
    check_whole("aisle.seed", seed, 0)
    rng, camera = np.random.default_rng(seed), CAMERA.resized(width)
    herd = [_finished_pig(number, rng) for number in range(1, pigs + 1)]
    groups = [herd[start : start + pigs_a_drive] for start in range(0, pigs, pigs_a_drive)]
    files: dict[str, dict[str, Any]] = {split: _empty_coco(seed) for split in SPLIT_CYCLE}
    for split in files:
        (root / split).mkdir()
    for number, group in enumerate(groups):
        split = SPLIT_CYCLE[number % len(SPLIT_CYCLE)]
        for drive in range(drives):
            for frame, (image, annotations) in enumerate(_film(group, frames_a_drive, camera, rng)):
                name, coco = f"sim_aisle_g{number + 1:02d}_d{drive}_{frame:02d}.png", files[split]
                save_frame(root / split / name, image)
                image_id = len(coco["images"]) + 1
                coco["images"].append({"id": image_id, "file_name": name, "width": width, "height": camera.height})
                first = len(coco["annotations"]) + 1
                coco["annotations"] += [{"id": n, "image_id": image_id} | a for n, a in enumerate(annotations, first)]
                if on_frame:
                    on_frame(len(groups) * drives * frames_a_drive)
    for split, coco in files.items():
        (root / f"{split}.json").write_text(json.dumps(coco, separators=(",", ":")), encoding="utf-8")


def _finished_pig(number: int, rng: np.random.Generator) -> Pig:
    pig = random_pig(number, np.ones(1), rng)
    return Pig(number, pig.coat_seed, (pig.bodies[0].scaled_to(rng.uniform(LIGHTEST_KG, HEAVIEST_KG)),))


def _empty_coco(seed: int) -> dict[str, Any]:
    skeleton = [[number, number + 1] for number in range(1, len(KEYPOINTS))]
    return {
        "info": {"description": "Simulated aisle", "simulated": True, "seed": seed},
        "categories": [{"id": 1, "name": "pig", "keypoints": list(KEYPOINTS), "skeleton": skeleton}],
        "images": [],
        "annotations": [],
    }


def _film(
    group: Sequence[Pig], count: int, camera: Camera, rng: np.random.Generator
) -> Iterator[tuple[np.ndarray, list[dict[str, Any]]]]:
    """Evenly spaced frames of one drive, under one light. Where two pigs overlap, the later one in it is on top."""
    group = [group[index] for index in rng.permutation(len(group))]
    moments, look = file_through([pig.bodies[0] for pig in group], HALF_WIDTH_M, FPS, rng), rng.integers(2**63)
    for moment in ((np.arange(count) + rng.random()) / count * len(moments)).astype(int):
        figures = moments[moment]()
        backs = [silhouette(figure.back, camera) for figure in figures]
        subjects = [
            Subject(figure, shapely.get_coordinates(back)[:-1], pig.coat_seed, layer)
            for layer, (figure, back, pig) in enumerate(zip(figures, backs, group, strict=True))
        ]
        image = render(subjects, camera, np.random.default_rng(look), lambda floor: _draw_walls(floor, camera))
        view = shapely.box(0, 0, camera.width, camera.height)
        annotations = [
            _annotate(pig, figures[layer], backs[layer], view - shapely.union_all(backs[layer + 1 :]), camera)
            for layer, pig in enumerate(group)
        ]
        yield image, [each for each in annotations if each]


def _draw_walls(floor: np.ndarray, camera: Camera) -> None:
    for side in (1, -1):
        profile = [(HALF_WIDTH_M, 0), (HALF_WIDTH_M, WALL_M), (HALF_WIDTH_M + 0.06, WALL_M)]
        for start, end, grey in zip(profile, profile[1:], (120, 185), strict=False):
            corners = np.array([(x, side * y, z) for x, (y, z) in ((-4, start), (4, start), (4, end), (-4, end))])
            cv2.fillConvexPoly(floor, to_fixed_point(camera.project(corners)), (grey,) * 3, cv2.LINE_AA, SHIFT)


def _annotate(
    pig: Pig, figure: Figure, back: shapely.Polygon, in_sight: shapely.Geometry, camera: Camera
) -> dict[str, Any] | None:
    """Only what is in sight is labelled. Every animal has its weight, so that weighing a cut one can be scored."""
    pieces = shapely.get_parts((back & in_sight).simplify(camera.width / 4000))
    if not (pieces := [piece for piece in pieces if piece.area > 0.003 * back.area]):
        return None
    points = camera.project(figure.back.points[_RINGS, SIDES // 2])
    seen, shown = shapely.contains_xy(in_sight, *points.T), shapely.MultiPolygon(pieces)
    left, top, right, bottom = shown.bounds
    annotation = {
        "category_id": 1,
        "segmentation": [shapely.get_coordinates(piece.exterior)[:-1].round(2).ravel().tolist() for piece in pieces],
        "area": round(shown.area, 2),
        "bbox": np.round([left, top, right - left, bottom - top], 2).tolist(),
        "iscrowd": int(shown.area < GLIMPSE * back.area or not seen.any()),
    }
    if annotation["iscrowd"]:
        return annotation | {"num_keypoints": 0, "keypoints": [0] * 3 * len(KEYPOINTS)}
    return annotation | {
        "num_keypoints": int(seen.sum()),
        "keypoints": np.where(seen[:, None], np.insert(points.round(2), 2, 2, axis=1), 0).ravel().tolist(),
        "animal_id": pig.animal_id,
        "weight_kg": round(pig.bodies[0].weight_kg, 1),
    }
