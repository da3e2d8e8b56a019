import datetime
import json

import numpy as np
import pytest
from PIL import Image
from pycocotools import mask as coco_mask

from livestock_weight.data.readers import read_dataset
from livestock_weight.data.readers.coco_shapes import decode_rle
from livestock_weight.errors import UserError
from livestock_weight.geometry.contours import area

TRIANGLE = [[5, 5], [30.5, 6], [28, 30]]
DAY = datetime.date(2022, 3, 8)


def image(name="a.png", **fields):
    return {"id": 0, "file_name": name, "width": 64, "height": 48, **fields}


def labels(root, **options):
    return [label for frame in read_dataset("coco", root, **options).splits["train"] for label in frame.labels]


def test_a_minimal_file(write_coco):
    root = write_coco(names=["a.png", "empty.png"])
    dataset = read_dataset("coco", root)
    first, empty = dataset.splits["train"]
    assert (first.path, first.file_name, first.width, first.height) == (root / "train/a.png", "a.png", 64, 48)
    assert first.labels[0].outline.tolist() == TRIANGLE and empty.labels == ()
    assert not dataset.repairs and not dataset.simulated and dataset.split_by == "user"


@pytest.mark.parametrize(
    "fields",
    [
        {"weight_kg": 85.5, "animal_id": 27, "date": "2022-03-08"},
        {"attributes": {"Weight_kg": "85,5 kg", "Animal ID": "027", "date": "2022-03-08T07:30:00Z"}},
    ],
)
def test_weight_id_and_date(write_coco, fields):
    (label,) = labels(write_coco([fields]))
    assert (label.weight_kg, label.animal_id, label.date) == (85.5, "27", DAY)


def test_an_ambiguous_date_needs_the_order(write_coco):
    root = write_coco([{"date": "08/03/2022"}])
    with pytest.raises(UserError, match=r"data\.date_order"):
        labels(root)
    assert labels(root, date_order="day_first")[0].date == DAY


def test_weights_from_a_sheet(write_coco):
    pigs = [{"animal_id": 27}, {"animal_id": 28, "weight_kg": 9}, {"animal_id": 29}, {"animal_id": 27, "image_id": 1}]
    root = write_coco(pigs, names=["pen_2022-03-08.png", "pen_20220315.png"])
    sheet = root / "sheet.csv"
    sheet.write_text("id,2022-03-08,2022-03-15\n027,33,39\n28,34,40\n")
    dataset = read_dataset("coco", root, sheet)
    assert [[label.weight_kg for label in frame.labels] for frame in dataset.splits["train"]] == [[33, 34, None], [39]]
    assert list(dataset.repairs.values()) == [1, 1, 1]  # replaced, unweighed, unused
    sheet.write_text("id,weight\n27,33\n")
    with pytest.raises(UserError, match="no date for animal 27, which is labelled on 2022-03-08 and on 2022-03-15"):
        read_dataset("coco", root, sheet)
    sheet.write_text("id,weight\n99,33\n")
    with pytest.raises(UserError, match=r"No row of .* matches a label"):
        read_dataset("coco", root, sheet)


@pytest.mark.parametrize(
    "segmentation",
    [[5, 5, 30.5, 6, 28, 30], TRIANGLE, [TRIANGLE], [["5", "5", "30.5", "6", "28", "30"]], [[1, 2, 3], TRIANGLE]],
)
def test_polygon_spellings(write_coco, segmentation):
    (label,) = labels(write_coco([{"segmentation": segmentation, "area": 0}]))
    assert [part.tolist() for part in label.parts] == [TRIANGLE]


@pytest.mark.parametrize("segmentation", [[], None, [[]], [[1, 2, 10, 20]], [[1, 2], [11, 22]]])
def test_a_box_is_ignored_not_learned(write_coco, segmentation):
    box = {"segmentation": segmentation, "bbox": [1, 2, 10, 20]}
    _, region = labels(write_coco([{}, box]))
    assert region.crowd and area(region.outline) == 200
    with pytest.raises(UserError, match="boxes but no usable outlines"):
        labels(write_coco([box]))


@pytest.mark.parametrize("seed", range(10))
def test_rle_agrees_with_pycocotools(seed):
    rng = np.random.default_rng(seed)
    mask = rng.random((48, 64)) < rng.random() ** 4
    counts = coco_mask.encode(np.asfortranarray(mask))["counts"].decode()
    np.testing.assert_array_equal(decode_rle({"size": [48, 64], "counts": counts}, 64, 48), mask)


@pytest.mark.parametrize("crowd", [0, 1, "0", "1"])
def test_an_uncompressed_rle_in_two_parts(write_coco, crowd):
    rle = {"size": [48, 64], "counts": [48 * 5, 48 * 2, 48 * 13, 48 * 10, 48 * 34]}
    (label,) = labels(write_coco([{"segmentation": rle, "iscrowd": crowd}]))
    assert [area(part) for part in label.parts] == pytest.approx([480, 96], rel=0.03)
    assert label.outline[:, 0].min() == pytest.approx(20, abs=0.1) and label.crowd == bool(int(crowd))


@pytest.mark.parametrize("rle", [{"counts": [5, 5]}, {"counts": "~~"}, {"counts": [3072], "size": [64, 48]}])
def test_a_broken_rle_is_placed(write_coco, rle):
    with pytest.raises(UserError, match=r"train\.json, annotation 0 of a\.png: .*RLE"):
        labels(write_coco([{"segmentation": rle}]))


def test_loose_ids_orphans_and_copies(write_coco):
    annotations = [{"id": 1, "image_id": "0"}, {"id": 1, "image_id": "x"}, {"image_id": 9}]
    dataset = read_dataset("coco", write_coco(annotations, images=[image(), image(id="x", width=None)]))
    assert [len(frame.labels) for frame in dataset.splits["train"]] == [1]
    assert dataset.repairs == {
        "images listed twice merged": 1,
        "missing image sizes read from the images": 1,
        "repeated annotations dropped": 1,
        "annotations with no image dropped": 1,
    }


def test_two_images_of_one_id_are_refused(write_coco):
    with pytest.raises(UserError, match="share the id 0"):
        labels(write_coco(names=["a.png", "b.png"], images=[image(), image("b.png")]))


@pytest.mark.parametrize(
    ("file", "folder", "split"),
    [
        ("val.json", "images", "val"),
        ("val.json", "images/val", "val"),
        ("test.json", ".", "test"),
        ("valid/_annotations.coco.json", "valid", "val"),
        ("annotations/instances_default.json", "images/default", "train"),
        ("annotations/instances_Validation.json", "images/Validation", "val"),
        ("annotations/instances_train2017.json", "train2017", "train"),
        ("result.json", "images", "train"),
        ("label/annotations.json", ".", "train"),
        ("my pigs.json", "photos", "train"),
    ],
)
def test_layouts(write_coco, file, folder, split):
    root = write_coco(file=file, folder=folder)
    assert read_dataset("coco", root).splits[split][0].path == root / folder / "a.png"


@pytest.mark.parametrize(
    "spelled",
    [
        "b\\猪 1.png",
        "C:\\Users\\li\\b\\猪 1.png",
        "/home/li/b/猪 1.png",
        "./B/猪 1.PNG",
        "/up/b/%E7%8C%AA%201.png",
        "/data/local-files/?d=b/猪 1.png",
    ],
)
def test_paths_from_other_machines(write_coco, spelled):
    root = write_coco(names=["a/猪 1.png", "b/猪 1.png"], images=[image(spelled)])
    (frame,) = read_dataset("coco", root).splits["train"]
    assert (frame.path, frame.file_name) == (root / "train/b/猪 1.png", spelled)


def test_a_base_name_never_takes_another_images_pixels(write_coco):
    with pytest.raises(UserError, match="both lead to"):
        labels(write_coco(names=["a/1.png"], images=[image("a/1.png"), image("b/1.png", id=1)]))
    with pytest.raises(UserError, match="could be"):
        labels(write_coco(names=["a/1.png", "b/1.png"], images=[image("1.png")]))
    write_coco()
    with pytest.raises(UserError, match=r"val\.json: The image 'a\.png' is missing"):
        labels(write_coco(names=[], file="val.json", images=[image()]))


def test_sizes_are_checked_from_headers_alone(write_coco):
    root = write_coco()
    path = root / "train/a.png"
    Image.new("RGB", (128, 96)).save(path)
    path.write_bytes(path.read_bytes()[:60])
    assert read_dataset("coco", root).repairs == {"images scaled to their labels' size": 1}
    Image.new("RGB", (64, 64)).save(path)
    with pytest.raises(UserError, match="is 64x64"):
        labels(root)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"images": [', "not valid JSON.*line 1"),
        ("[]", "not a COCO file"),
        ('{"images": [3]}', "not a list of objects"),
        ('{"images": []}', "list no images"),
        pytest.param("[" * 100_000, "nested too deeply", id="nested"),
    ],
)
def test_broken_files(tmp_path, text, message):
    (tmp_path / "train.json").write_text(text)
    with pytest.raises(UserError, match=message):
        labels(tmp_path)


def test_a_label_file_that_is_passed_over_is_named(write_coco):
    write_coco(file="eval.json")
    assert list(read_dataset("coco", write_coco()).repairs) == ["'eval.json' ignored: its name is that of no split"]


def test_coordinates_from_0_to_1_are_named(write_coco):
    with pytest.raises(UserError, match=r"no usable outlines.\n.*in pixels"):
        labels(write_coco([{"segmentation": [[0.1, 0.1, 0.5, 0.1, 0.4, 0.6]]}]))


def test_wrong_options(tmp_path):
    for arguments, message in [
        (("coco", tmp_path / "gone"), r"does not exist.\n.*data\.root"),
        (("coco", tmp_path), "no COCO label file"),
        (("mask", tmp_path), "Did you mean masks"),
        (("coco", tmp_path, None, "dmy"), r"data\.date_order"),
    ]:
        with pytest.raises(UserError, match=message):
            read_dataset(*arguments)


def test_the_limit_on_animals(write_coco):
    with pytest.raises(UserError, match="1,000 animals"):
        labels(write_coco([{"animal_id": index} for index in range(1001)]))


def test_any_value_in_any_field_is_read_or_explained(write_coco):
    junk = [None, True, -1, 1e300, 10**400, float("nan"), "", ".", "x\0", "x" * 300, [], [[]], [None], [[1], 2], {}]
    cases = [([{key: value}], image()) for key in ("image_id", "segmentation", "weight_kg", "date") for value in junk]
    cases += [([{"segmentation": [], "bbox": value}], image()) for value in junk]
    cases += [([{"segmentation": {"counts": value}}], image()) for value in junk]
    cases += [([{}], image(**{key: value})) for key in ("id", "file_name", "width") for value in junk]
    for annotations, entry in cases:
        try:
            assert all(np.isfinite(label.outline).all() for label in labels(write_coco(annotations, images=[entry])))
        except UserError as error:
            assert "\n" in str(error)  # a cause and a remedy


def test_real_pens_keep_their_masks(shared_data, rasterise):
    dataset = read_dataset("coco", shared_data / "pens")
    counts = {name: (len(frames), sum(len(f.labels) for f in frames)) for name, frames in dataset.splits.items()}
    assert counts == {"train": (72, 765), "val": (17, 193)}
    annotations = json.loads((shared_data / "pens/val.json").read_text())["annotations"]
    read = [(frame, label) for frame in dataset.splits["val"] for label in frame.labels]
    for annotation, (frame, label) in zip(annotations, read, strict=True):
        theirs, ours = (rasterise(x, frame.width, frame.height) for x in (annotation["segmentation"], label.parts))
        assert (theirs & ours).sum() > 0.98 * (theirs | ours).sum()
