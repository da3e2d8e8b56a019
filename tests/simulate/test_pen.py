import csv
import json
from collections import Counter

import cv2
import numpy as np
import pytest
import shapely

from livestock_weight.errors import UserError
from livestock_weight.simulate import pen, render
from livestock_weight.simulate.pen import SPLITS, write_pen


def labels(root):
    return {split: json.loads((root / f"{split}_annotations.json").read_text()) for split in SPLITS}


def polygon(annotation):
    (ring,) = annotation["segmentation"]
    return shapely.Polygon(np.reshape(ring, (-1, 2)))


def tiny(root, **keys):
    root.mkdir()
    write_pen(root, **{"groups": 1, "pigs_per_group": 3, "days": 2, "frames_per_day": 2, "width": 64} | keys)
    return root


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return tiny(tmp_path_factory.mktemp("pen") / "pen", groups=3, pigs_per_group=5, frames_per_day=5)


def test_the_weigh_sheet_spans_the_trial_and_skips_the_unknown_pig(root):
    header, *rows = csv.reader((root / "weight_data.csv").read_text().splitlines())
    assert header[1:] == ["2022/03/08", "2022/05/29"]
    assert [int(row[0]) for row in rows] == [*range(27, 40), 41, 42]
    np.testing.assert_allclose(np.array(rows, float)[:, 1:].mean(0), [33, 112], rtol=0.06)


def test_each_group_day_is_split_three_one_one(root):
    for (split, coco), share in zip(labels(root).items(), (3, 1, 1), strict=True):
        names = [image["file_name"] for image in coco["images"]]
        assert coco["info"]["simulated"] is True
        assert sorted(names) == sorted(path.name for path in (root / split).iterdir())
        assert cv2.imread(str(root / split / names[0])).shape == (48, 64, 3)
        assert {"/".join(name.split("_")[3:6]) for name in names} == {"2022/03/08", "2022/05/29"}
        assert list(Counter(tuple(name.split("_")[2:6]) for name in names).values()) == [share] * 6


def test_every_pig_is_in_every_split_and_only_with_its_group(root):
    ids = [*range(27, 40), 41, 42]
    for coco in labels(root).values():
        assert {annotation["category_id"] for annotation in coco["annotations"]} == set(ids)
        for image in coco["images"]:
            shown = [a["category_id"] for a in coco["annotations"] if a["image_id"] == image["id"]]
            assert len(set(shown)) == len(shown)
            assert len({ids.index(pig) // 5 for pig in shown}) <= 1


def test_outlines_are_simple_and_inside_the_frame_with_true_areas_and_boxes(root):
    for annotation in labels(root)["Train"]["annotations"]:
        shape, (x, y, width, height) = polygon(annotation), annotation["bbox"]
        assert shape.is_valid and shapely.box(0, 0, 64, 48).contains(shape)
        assert 60 <= len(shape.exterior.coords) - 1 <= 150
        assert annotation["area"] == pytest.approx(shape.area, abs=0.001)
        assert (x, y, x + width, y + height) == pytest.approx(shape.bounds)


def test_written_outlines_match_written_pixels(tmp_path, monkeypatch):
    # White backs on a black floor turn the frame into a coverage map.
    monkeypatch.setattr(render.textures, "floor", lambda index, size: np.zeros((size, size, 3), np.uint8))
    monkeypatch.setattr(render.textures, "coat", lambda seed, rng: np.full((8, 8, 3), 252, np.uint8))
    monkeypatch.setattr(render, "draw_plain", lambda *args: None)
    monkeypatch.setattr(render, "_lit", lambda image, gain: image)
    root = tiny(tmp_path / "pen", pigs_per_group=1, width=384, camera_tilt_deg=20)
    coco = labels(root)["Test"]
    cover = cv2.imread(str(root / "Test" / coco["images"][0]["file_name"]))[..., 0] / 252
    (shape,) = map(polygon, coco["annotations"])
    y, x = np.indices(cover.shape) + 0.5
    wrong = (cover > 0.5) != shapely.contains_xy(shape, x, y)
    assert wrong.sum() / shape.length < 0.2
    assert shapely.distance(shape.exterior, shapely.points(x[wrong], y[wrong])).max(initial=0) < 0.5


def test_the_seed_alone_decides_the_bytes(tmp_path, monkeypatch):
    def contents(threads, seed):
        monkeypatch.setattr(pen, "usable_cores", lambda: threads)
        root = tiny(tmp_path / f"{threads}_{seed}", seed=seed)
        return {path.relative_to(root): path.read_bytes() for path in root.rglob("*") if path.is_file()}

    first = contents(1, 0)
    assert contents(4, 0) == first
    assert not set(contents(1, 1).values()) & set(first.values())


def test_width_changes_only_the_scale(tmp_path):
    small, large = (labels(tiny(tmp_path / str(width), width=width))["Train"]["annotations"] for width in (64, 128))
    np.testing.assert_allclose([a["bbox"] for a in large], 2 * np.array([a["bbox"] for a in small]), atol=0.01)


@pytest.mark.parametrize(("height", "tilt"), [(2.2, 0), (2.2, 45), (6, -45)])
def test_three_frames_fill_three_splits_from_any_mount(tmp_path, height, tilt):
    calls = []
    keys = {"camera_height_m": height, "camera_tilt_deg": tilt, "on_frame": lambda _: calls.append(1)}
    root = tiny(tmp_path / "pen", days=3, frames_per_day=1, **keys)
    assert len(calls) == 3
    assert all(coco["annotations"] for coco in labels(root).values())


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("groups", 0),
        ("pigs_per_group", 2.5),
        ("days", 84),
        ("frames_per_day", "five"),
        ("width", 130),
        ("seed", -1),
        ("camera_height_m", float("nan")),
        ("camera_tilt_deg", 80),
    ],
)
def test_a_bad_argument_is_named_before_anything_is_written(tmp_path, key, value):
    with pytest.raises(UserError, match=f"{key}="):
        write_pen(tmp_path, **{key: value})
    assert not list(tmp_path.iterdir())
