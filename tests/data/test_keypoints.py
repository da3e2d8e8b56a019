import json

import numpy as np
import pytest
from PIL import Image

from livestock_weight.data.augment_crops import Cropper, CropSettings
from livestock_weight.data.readers import read_dataset
from livestock_weight.data.splits import split_dataset
from livestock_weight.errors import UserError
from livestock_weight.reports.checks import check_dataset
from livestock_weight.tasks.keypoints import mirrored_order

NAMES = ["Head", "left_ear", "right_ear"]
POINTS = [50, 30, 2, 42, 22, 2, 42, 38, 2]
SQUARE = {"segmentation": [[10, 15, 55, 15, 55, 45, 10, 45]]}


def write(folder, *animals, name="train.json", names=NAMES):
    picture = np.zeros((60, 80, 3), np.uint8)
    for channel, (x, y, _) in enumerate(np.reshape(POINTS, (3, 3))):
        picture[y - 3 : y + 3, x - 3 : x + 3, channel] = 255
    Image.fromarray(picture).save(folder / "a.png")
    coco = {
        "images": [{"id": 1, "file_name": "a.png", "width": 80, "height": 60}],
        "categories": [{"id": 1, "name": "pig", "keypoints": names}],
        "annotations": [{"id": n, "image_id": 1, "category_id": 1, **each} for n, each in enumerate(animals)],
    }
    (folder / name).parent.mkdir(exist_ok=True)
    (folder / name).write_text(json.dumps(coco))
    return folder


@pytest.mark.parametrize(
    ("given", "expected", "whole"),
    [
        (POINTS, POINTS, True),
        (np.reshape(POINTS, (3, 3)).tolist(), POINTS, True),
        ([50, 30, 1, 42, 22, 1, 42, 38, 1], POINTS, True),
        ([50, 30, 1, *POINTS[3:]], [50, 30, 1, *POINTS[3:]], False),
        ([None, None, 0, *POINTS[3:]], [0, 0, 0, *POINTS[3:]], False),
        ([95, 30, 2, *POINTS[3:]], [0, 0, 0, *POINTS[3:]], False),
        ([0] * 9, None, True),
    ],
)
def test_keypoints_as_tools_write_them(tmp_path, given, expected, whole):
    dataset = read_dataset("coco", write(tmp_path, SQUARE | {"keypoints": given}))
    (label,) = dataset.splits["train"][0].labels
    assert (None if label.keypoints is None else label.keypoints.ravel().tolist(), label.whole) == (expected, whole)
    assert dataset.keypoint_names == ("head", "left_ear", "right_ear") and dataset.has_outlines


@pytest.mark.parametrize("given", [POINTS[:6], [50, 30, 3, *POINTS[3:]], ["x"] * 9, [1e99, 30, 2, *POINTS[3:]]])
def test_bad_keypoints_are_named(tmp_path, given):
    with pytest.raises(UserError, match=r"annotation 0 of a\.png: `keypoints` is not"):
        read_dataset("coco", write(tmp_path, SQUARE | {"keypoints": given}))


def test_cvats_keypoint_export_has_boxes_for_outlines(tmp_path):
    animal = {"segmentation": [], "bbox": [10, 15, 45, 30], "keypoints": POINTS}
    dataset = read_dataset("coco", write(tmp_path, animal, name="annotations/person_keypoints_default.json"))
    (label,) = dataset.splits["train"][0].labels
    assert not dataset.has_outlines and not label.crowd and label.outline.ravel().tolist() == SQUARE["segmentation"][0]


def test_splits_must_agree_on_their_keypoints(tmp_path):
    write(tmp_path, SQUARE | {"keypoints": POINTS}, name="val.json", names=NAMES[::-1])
    with pytest.raises(UserError, match="list different keypoints"):
        read_dataset("coco", write(tmp_path, SQUARE | {"keypoints": POINTS}))


def test_keypoints_follow_the_pixels_and_change_sides_in_a_mirror(tmp_path):
    dataset = read_dataset("coco", write(tmp_path, SQUARE | {"keypoints": POINTS}))
    cropper = Cropper(dataset.splits["train"], 80, 16, CropSettings(48, (0.8, 1.3), 0.7, 0.0, 0.0))
    cropper.mirrored, cases = mirrored_order(dataset.keypoint_names), set()
    for seed in range(60):
        view = cropper.view(0, np.random.default_rng(seed))
        for points in view.keypoints:
            assert ((points[:, :2] > 0) & (points[:, :2] < 48)).all(1).tolist() == (points[:, 2] == 2).tolist()
            (ax, ay), (bx, by) = points[1:, :2] - points[0, :2]
            assert ax * by - ay * bx < 0  # the left ear stays on the animal's left
            colours = [int(view.image[int(y), int(x)].argmax()) if seen else None for x, y, seen in points]
            cases.add(tuple(colours) if None not in colours else "cut")
    assert cases == {(0, 1, 2), (0, 2, 1), "cut"}


def test_sides_are_known_by_name():
    assert mirrored_order(["l_hip", "tail", "r_hip", "ear.left", "ear.right", "rump"]).tolist() == [2, 1, 0, 4, 3, 5]


def test_keypoints_in_shares_of_the_picture_are_refused(tmp_path):
    with pytest.raises(UserError, match="3 of 3 keypoints lie outside"):
        read_dataset("coco", write(tmp_path, SQUARE | {"keypoints": [0.6, 0.5, 2, 0.5, 0.4, 2, 0.5, 0.6, 2]}))


def test_check_names_a_keypoint_that_is_never_in_sight(tmp_path):
    dataset = read_dataset("coco", write(tmp_path, SQUARE | {"keypoints": [0, 0, 0, *POINTS[3:]], "weight_kg": 90}))
    assert check_dataset(dataset, None)[0]["problems"] == [
        "Keypoints that are never in sight, so that no animal is whole: head."
    ]
    with pytest.raises(UserError, match="none is whole"):
        split_dataset(dataset, "auto", weighed=True)
