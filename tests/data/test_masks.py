import datetime

import cv2
import numpy as np
import pytest
from PIL import Image

from livestock_weight.data.images import read_image
from livestock_weight.data.leaks import seen_in
from livestock_weight.data.readers import read_dataset
from livestock_weight.data.splits import split_dataset
from livestock_weight.errors import UserError
from livestock_weight.geometry.contours import area

BODY = cv2.ellipse(np.zeros((48, 64), np.uint8), (28, 24), (20, 11), 15, 0, 360, 1, -1)


def painted():
    pixels = np.zeros((48, 64, 3), np.uint8)
    pixels[20:34, 44:58], pixels[20:23, 2:12] = (0, 255, 0), (0, 128, 255)
    pixels[BODY > 0] = (255, 0, 0)
    return pixels


def save(path, pixels):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(path)


@pytest.mark.parametrize(
    "pixels",
    [
        painted(),
        BODY,
        BODY > 0,
        BODY * 255,
        255 - BODY * 255,
        BODY.astype(np.uint16),
        np.dstack([BODY * 255] * 3),
        np.dstack([BODY * 255] * 4),
        np.dstack([BODY * 128, BODY * 0, BODY * 0]),
        np.dstack([BODY * 0 + 255, 255 - BODY * 255, 255 - BODY * 255]),
    ],
)
def test_every_spelling_of_a_mask_gives_the_body(tmp_path, pixels):
    save(tmp_path / "a.png", pixels)
    (frame,) = read_dataset("masks", tmp_path).splits["train"]
    assert (frame.width, frame.height) == (64, 48)
    assert [area(part) for part in frame.labels[0].parts] == [pytest.approx(BODY.sum())]


def test_weights_ids_and_dates(tmp_path):
    for name in ("2018-05-31 14.24.37", "2018-05-31 14.24.53", "2018-05-31 15.00.00", "2018-06-01 09.00.00"):
        save(tmp_path / "masks" / f"{name}_gt.png", painted())
    save(tmp_path / "masks/empty.png", BODY * 0)
    rows = "2018-05-31 14.24.37,58.8\n2018-05-31 14.24.53.jpg,58.8\n2018-05-31 15.00.00,-1\nlost,60\n"
    (tmp_path / "weights.csv").write_text("Image,Weight\n" + rows)
    dataset = read_dataset("masks", tmp_path)
    *frames, empty = dataset.splits["train"]
    facts = [(label.weight_kg, label.animal_id, label.date.day) for frame in frames for label in frame.labels]
    assert facts == [(58.8, "2018-05-31/58.8", 31)] * 2 + [(None, None, 31), (None, None, 1)]
    assert empty.labels == () and dataset.repairs["weights that match no label ignored"] == 1


def test_a_row_for_another_folders_image_gives_no_weight(tmp_path):
    for name in ("b/1.png", "b/2.png"):
        save(tmp_path / name, BODY)
    (tmp_path / "weights.csv").write_text("file,kg\na/1.png,50\nb/2.png,90\n")
    assert [frame.labels[0].weight_kg for frame in read_dataset("masks", tmp_path).splits["train"]] == [None, 90]


def test_a_sheets_ids_dates_and_folders_are_used(tmp_path):
    for name in ("a/001.png", "b/001.png"):
        save(tmp_path / name, BODY)
    sheet = tmp_path / "scale.csv"
    sheet.write_text("file,pig,date,kg\nb\\001.png,8,2022-03-09,41\na\\001.png,7,2022-03-08,40\n")
    labels = [frame.labels[0] for frame in read_dataset("masks", tmp_path, sheet).splits["train"]]
    assert [(label.animal_id, label.weight_kg) for label in labels] == [("7", 40), ("8", 41)]
    assert labels[0].date == datetime.date(2022, 3, 8)
    sheet.write_text("file,kg\n1,40\n")
    with pytest.raises(UserError, match="'1' could be"):
        read_dataset("masks", tmp_path, sheet)


@pytest.mark.parametrize(("pixels", "message"), [(BODY * 0, "No mask"), (BODY + np.triu(BODY), "several classes")])
def test_unusable_masks(tmp_path, pixels, message):
    save(tmp_path / "a.png", pixels)
    with pytest.raises(UserError, match=message):
        read_dataset("masks", tmp_path)


def test_photos_are_not_taken_for_masks(tmp_path):
    photo = np.random.default_rng(0).integers(256, size=(48, 64, 3), dtype=np.uint8)
    save(tmp_path / "a.jpg", photo)
    with pytest.raises(UserError, match="This is a photo"):
        read_dataset("masks", tmp_path)
    save(tmp_path / "label" / "a.png", BODY)
    assert [frame.path.name for frame in read_dataset("masks", tmp_path).splits["train"]] == ["a.jpg"]


@pytest.mark.parametrize(("floor", "first", "second", "rim"), [(0, 1, 2, 255), (255, 0, 9, 255), (0, 255, 255, 0)])
def test_floors_and_void_rims_are_no_animals(tmp_path, floor, first, second, rim):
    pixels = np.full((48, 64), floor, np.uint8)
    pixels[4:26, 4:21], pixels[5:25, 5:20], pixels[20:45, 40:55] = rim, first, second
    save(tmp_path / "a.png", pixels)
    (frame,) = read_dataset("instance_masks", tmp_path).splits["train"]
    assert [area(label.outline) for label in frame.labels] == pytest.approx([300, 375])


def test_real_masks(shared_data):
    dataset = read_dataset("masks", shared_data / "weighed-masks")
    assert len(dataset.splits["train"]) == 1260
    for frame in dataset.splits["train"][::100]:
        red = (read_image(frame.path) == (255, 0, 0)).all(-1)
        assert area(frame.labels[0].outline) == pytest.approx(red.sum(), rel=0.002)
    tests = [split_dataset(dataset, "day", weighed=True, fold=fold, folds=4).splits["test"] for fold in range(4)]
    assert sum(map(len, tests)) == 424
    assert [seen_in(test)["days"] for test in tests] == [["2018-05-31"], ["2018-06-01"], ["2018-06-18"], ["2018-06-19"]]
