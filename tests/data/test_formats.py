"""The same animals, written as each labelling tool writes them."""

import base64
import io
import json
import random
from collections import Counter

import numpy as np
import pytest
import shapely
from PIL import Image
from pycocotools import mask as coco_mask

from livestock_weight.data.identity_logs import read_identity_log
from livestock_weight.data.readers import read_dataset
from livestock_weight.data.readers.classes import individuals
from livestock_weight.errors import UserError

SIZE = (200, 160)
BODIES = {"pig-1": [[10, 20], [80, 10], [90, 50], [20, 70]], "pig-2": [[110, 90], [190, 100], [170, 150], [100, 140]]}
PHOTO = "猪 pen 2022-03-08.png"


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, Image.Image):
        content.save(path)
    else:
        path.write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")


def rle(ring):
    return coco_mask.frPyObjects([np.ravel(ring).tolist()], SIZE[1], SIZE[0])[0]


def coco(file_name, first=1, shape=lambda ring: {"segmentation": [np.ravel(ring).tolist()]}, **top):
    return {
        "categories": [{"id": number, "name": name} for number, name in enumerate(BODIES, first)],
        "images": [{"id": first, "file_name": file_name, "width": SIZE[0], "height": SIZE[1]}],
        "annotations": [
            {"id": number, "image_id": first, "category_id": number, **shape(ring)}
            for number, ring in enumerate(BODIES.values(), first)
        ],
    } | top


def cvat_brush(ring):
    counts = rle(ring)["counts"].decode()
    return {"segmentation": {"size": SIZE[::-1], "counts": counts}, "iscrowd": 1, "attributes": {"occluded": False}}


def roboflow():
    document = coco(PHOTO)
    document["categories"].insert(0, {"id": 0, "name": "pigs", "supercategory": "none"})
    return document


def yolo_lines(separator=" ", end="\n"):
    rows = ([number, *(np.array(ring) / SIZE).ravel()] for number, ring in enumerate(BODIES.values()))
    return "".join(separator.join(map(str, row)) + end for row in rows)


def labelme(shapes=None, image_path=PHOTO):
    shapes = shapes or [{"label": name, "points": ring, "shape_type": "Polygon "} for name, ring in BODIES.items()]
    return {"shapes": shapes, "imagePath": image_path, "imageWidth": SIZE[0], "imageHeight": SIZE[1]}


def labelme_mask(name):
    (left, top), (right, bottom), file = np.min(BODIES[name], 0), np.max(BODIES[name], 0), io.BytesIO()
    Image.fromarray(coco_mask.decode(rle(BODIES[name]))[top:bottom, left:right]).save(file, "PNG")
    points, text = [[int(left), int(top)], [int(right), int(bottom)]], base64.b64encode(file.getvalue()).decode()
    return {"label": name, "points": points, "shape_type": "mask", "mask": text}


def numbered(palette=False):
    picture = Image.fromarray(
        sum(number * coco_mask.decode(rle(ring)) for number, ring in enumerate(BODIES.values(), 1))
    )
    if palette:
        picture.putpalette([0, 0, 0, 128, 0, 0, 0, 128, 0])
    return picture


STEM, NAMES = PHOTO.removesuffix(".png"), "names: [pig-1, pig-2]\ntest: ../test/images\n"
EXPORTS = {  # format, where the photo is, and the label files
    "CVAT": ("coco", "images/default", {"annotations/instances_default.json": coco(PHOTO)}),
    "CVAT's brush": ("coco", "images", {"annotations/instances_default.json": coco(PHOTO, shape=cvat_brush)}),
    "Roboflow": ("coco", "train", {"train/_annotations.coco.json": roboflow()}),
    "Label Studio": ("coco", "images", {"result.json": coco(f"/data/upload/3/{PHOTO}", first=0)}),
    "EISeg": ("coco", ".", {"label/annotations.json": coco(PHOTO, info="", licenses=[])}),
    "YOLO, Roboflow": ("yolo", "train/images", {f"train/labels/{STEM}.txt": yolo_lines(), "data.yaml": NAMES}),
    "YOLO, Ultralytics": (
        "yolo",
        "images/train",
        {f"labels/train/{STEM}.txt": yolo_lines(), "pigs.yaml": "names:\n  0: pig-1\n  1: pig-2\n"},
    ),
    "YOLO, Windows": (
        "yolo",
        ".",
        {f"{STEM}.TXT": "\ufeff" + yolo_lines("\t", "\r\n\r\n").replace(".", ","), "d.yml": NAMES},
    ),
    "LabelMe": ("labelme", ".", {f"{STEM}.json": labelme()}),
    "LabelMe, Windows": ("labelme", "images", {f"labels/{STEM}.json": labelme(image_path=f"..\\images\\{PHOTO}")}),
    "LabelMe, renamed": ("labelme", "train", {f"train/{STEM}.json": labelme(image_path="IMG_1.png")}),
    "LabelMe's masks": ("labelme", ".", {f"{STEM}.json": labelme([labelme_mask(name) for name in BODIES])}),
    "numbered masks": ("instance_masks", "images", {f"masks/{STEM}_mask.png": numbered()}),
    "palette masks": ("instance_masks", "train/images", {f"train/masks/{PHOTO}": numbered(palette=True)}),
}


def write(root, name, files=None):
    layout, folder, own = EXPORTS[name]
    put(root / folder / PHOTO, Image.new("RGB", SIZE))
    for file, content in (files or own).items():
        put(root / file, content)
    return layout, root


@pytest.mark.parametrize("name", EXPORTS)
def test_the_same_animals_give_the_same_records(tmp_path, name):
    layout, root = write(tmp_path / "data", name)
    before = {path: path.read_bytes() for path in root.rglob("*") if path.is_file()}
    put(tmp_path / "scale.csv", "id,date,kg\npig-1,2022-03-08,41.5\npig-2,2022-03-08,60\n")
    named = layout != "instance_masks"  # a mask's numbers are no ids
    dataset = read_dataset(layout, root, tmp_path / "scale.csv" if named else None)
    (frame,) = dataset.splits["train"]
    assert (frame.path.name, frame.width, frame.height, dataset.has_photos) == (PHOTO, *SIZE, True)
    for label, ring in zip(frame.labels, BODIES.values(), strict=True):
        read, drawn = shapely.Polygon(label.outline), shapely.Polygon(ring)
        assert (read ^ drawn).area < 0.02 * drawn.area and not label.crowd
    if named:
        assert [(label.animal_id, label.weight_kg) for label in frame.labels] == [("pig-1", 41.5), ("pig-2", 60)]
    assert {path: path.read_bytes() for path in root.rglob("*") if path.is_file()} == before


def test_yolo_boxes_empty_frames_and_orphans_are_counted(tmp_path):
    files = {f"train/labels/{STEM}.txt": yolo_lines() + "0 0.5 0.5 0.2 0.25\n", "train/labels/lost.txt": yolo_lines()}
    dataset = read_dataset(*write(tmp_path, "YOLO, Roboflow", files | {"train/images/z.png": Image.new("RGB", SIZE)}))
    empty, frame = dataset.splits["train"]
    assert empty.labels == () and [label.animal_id for label in frame.labels] == [None] * 3
    assert frame.labels[2].crowd and shapely.Polygon(frame.labels[2].outline).bounds == (80, 60, 120, 100)
    assert (
        dataset.repairs["label files with no image dropped"]
        == dataset.repairs["images with no label file read as empty"]
        == 1
    )


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("0 10 20 80 10 90 50", "far outside 0 to 1"),
        ("pig 0.1 0.2", "not a class"),
        ("0 .5 .5 .4 .3 .35 .4 2 .65 .6 2", "keypoints"),
    ],
)
def test_a_bad_yolo_line_is_placed(tmp_path, line, message):
    with pytest.raises(UserError, match=f"line 3 .*{message}"):
        read_dataset(*write(tmp_path, "YOLO, Roboflow", {f"train/labels/{STEM}.txt": yolo_lines() + line}))


@pytest.mark.parametrize("val", ["/elsewhere/pigs/images/holdout", "lists\\val.txt"])
def test_a_yolo_description_gives_the_split(tmp_path, val):
    files = {
        f"labels/train/{STEM}.txt": yolo_lines(),
        "labels/holdout/b.txt": yolo_lines(),
        "val.txt": "./images/holdout/b.png\n",
    }
    files |= {"images/holdout/b.png": Image.new("RGB", SIZE), "data.yaml": f"train: images/train\nval: {val}\n"}
    splits = read_dataset(*write(tmp_path, "YOLO, Ultralytics", files)).splits
    assert {name: [frame.path.name for frame in frames] for name, frames in splits.items()} == {
        "train": [PHOTO],
        "val": ["b.png"],
    }


def test_labelme_groups_are_one_animal_and_other_shapes_are_none(tmp_path):
    shapes = [{"label": "pig", "points": ring, "group_id": 0, "weight_kg": 70} for ring in BODIES.values()]
    shapes += [{"label": "pig", "points": [[150, 50], [120, 10]], "shape_type": "rectangle"}]
    shapes += [{"label": "nose", "points": [[5, 5]], "shape_type": "point"}]
    dataset = read_dataset(
        *write(tmp_path, "LabelMe", {f"{STEM}.json": labelme(shapes), "z.png": Image.new("RGB", SIZE)})
    )
    (frame,) = dataset.splits["train"]
    assert [(len(label.parts), label.weight_kg, label.crowd) for label in frame.labels] == [
        (2, 70, False),
        (1, None, True),
    ]
    assert (
        dataset.repairs["shapes that are not outlines ignored"]
        == dataset.repairs["images with no label file ignored"]
        == 1
    )


@pytest.mark.parametrize("images", [[["standing", "lying"]], [["pig1", "pig1", "pig2"]], [["pig1"], ["pig1"]]])
def test_postures_and_repeated_classes_are_not_individuals(images):
    assert individuals(images, Counter()) == {}


def test_real_marked_pigs(shared_data):
    splits = read_dataset("yolo", shared_data / "marked-pigs").splits
    assert {name: len(frames) for name, frames in splits.items()} == {"train": 77, "val": 223}
    assert len({label.animal_id for frame in splits["val"] for label in frame.labels} - {None}) == 4


TOKENS = [
    "",
    " ",
    "\n",
    ",",
    ";",
    '"',
    "[",
    "]",
    "{}",
    "[]",
    "null",
    "-1",
    "0",
    "1e999",
    "nan",
    "9" * 30,
    ":",
    "\0",
    "é",
    "²",
]
LOG = "time,id,x,y,zone\n2022-03-08 10:00:01,27,10.5,20,a\n"
LOG += "08/03/2022 10:00:25 pm,28,,,a\n2022-03-18T10:00:02+01:00,9,1,2,\n"


def mutated(text, rng):
    for _ in range(rng.randint(1, 3)):
        start = rng.randrange(len(text))
        text = text[:start] + rng.choice(TOKENS) + text[start + rng.choice([0, 1, 1, 2, 8]) :]
    return text


def swapped(value, rng):
    """One value somewhere in a JSON document, replaced by one of another kind."""
    if isinstance(value, dict | list) and value and rng.random() < 0.85:
        key, value = rng.choice(list(value) if isinstance(value, dict) else range(len(value))), value.copy()
        value[key] = swapped(value[key], rng)
        return value
    return rng.choice([None, True, -1, 0.5, 1e300, float("nan"), "", "..", "\0", [], [[]], [[1, 2]], {}, {"a": []}])


@pytest.mark.parametrize("name", ["CVAT", "CVAT's brush", "YOLO, Ultralytics", "LabelMe", "LabelMe's masks"])
def test_a_damaged_label_file_is_read_soundly_or_explained(tmp_path, name, rounds=150):
    rng, (layout, _) = random.Random(0), write(tmp_path, name)
    for _ in range(rounds):
        for file, content in EXPORTS[name][2].items():
            put(tmp_path / file, mutated(content, rng) if isinstance(content, str) else swapped(content, rng) or "{}")
        try:
            frames = [frame for frames in read_dataset(layout, tmp_path).splits.values() for frame in frames]
        except UserError:
            continue
        for frame in frames:
            rings = [shapely.Polygon(part) for label in frame.labels for part in label.parts]
            assert all(shapely.box(0, 0, frame.width, frame.height).covers(ring) for ring in rings)


def test_a_damaged_log_is_read_soundly_or_explained(tmp_path, rounds=300):
    rng = random.Random(0)
    for _ in range(rounds):
        put(tmp_path / "log.csv", mutated(LOG, rng))
        try:
            rows = read_identity_log(tmp_path / "log.csv", {"a": [0, 0, 9, 9]}, "day_first").rows
        except UserError:
            continue
        assert all(animal and np.isfinite(place).all() for _, _, animal, place in rows)
