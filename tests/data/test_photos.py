from collections import Counter

import av
import cv2
import numpy as np
import openpyxl
import pytest

from livestock_weight.data.leaks import count_leaks, seen_in
from livestock_weight.data.network_input import stall_picture
from livestock_weight.data.readers import read_dataset
from livestock_weight.data.sow_names import guess_sows
from livestock_weight.data.splits import split_dataset
from livestock_weight.data.stalls import crop_shares
from livestock_weight.data.targets import body_condition
from livestock_weight.errors import UserError

SHEET = "sow,backfat_mm\n1,17.5\n2,14\n12,21\n"
FOLDERS = ["1/001.jpg", "1/002.jpg", "2/001.jpg", "12/002.jpg"]
EXPECTED = [("1", 17.5), ("1", 17.5), ("2", 14), ("12", 21)]


def write(root, names, sheet):
    for number, name in enumerate(names):
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        picture = np.full((8, 16), number % 256, np.uint8)
        picture[0, 0] = number // 256
        (root / name).write_bytes(cv2.imencode(".bmp", picture)[1].tobytes())
    if sheet:
        (root / "Sows.csv").write_text(sheet, "utf-8")
    return root


def labels(root, names, sheet):
    found = {
        each.file_name: each.labels[0] for each in read_dataset("photos", write(root, names, sheet)).splits["train"]
    }
    return [(found[name].animal_id, found[name].backfat_mm) if name in found else None for name in names]


@pytest.mark.parametrize(
    "names",
    [
        FOLDERS,
        ["Sow 001/IMG_12.JPG", "Sow 001/IMG_2.JPG", "sow_2/IMG_1.jpg", "SOW12/IMG_3.jpg"],
        ["1_001.jpg", "1_002.jpg", "2_012.jpg", "12_001.jpg"],
        ["sow1 (1).png", "sow1 (2).png", "sow-02.png", "2021-07-02_sow_12_1.png"],
        ["1/1_a.jpg", "2/1_b.jpg", "2/2_a.jpg", "2/12_a.jpg"],  # the folders are pens
        ["02-03-2024/1.jpg", "12-03-2024/1.jpg", "02-03-2024/2.jpg", "02-03-2024/12.jpg"],
        ["2.3.2024_1.jpg", "12.3.2024_1.jpg", "2.3.2024_2.jpg", "2.3.2024_12.jpg"],
        ["2024/02/01/1.jpg", "2024/02/02/1.jpg", "2024/02/01/2.jpg", "2024/02/01/12.jpg"],
        ["barn 2/1/a.jpg", "barn 2/1/b.jpg", "barn 1/2/a.jpg", "barn 1/12/a.jpg"],
    ],
)
def test_a_sow_is_named_by_her_folder_or_a_prefix(tmp_path, names):
    assert labels(tmp_path, names, SHEET) == EXPECTED


@pytest.mark.parametrize(
    "names",
    [[f"{day}/{sow}.jpg" for day in (1, 2) for sow in range(1, 9)], [f"{frame:04d}.jpg" for frame in range(1, 25)]],
)
def test_numbers_that_may_be_of_sows_or_of_photos_are_refused(tmp_path, names):
    with pytest.raises(UserError, match="could be the sow's or the photo's"):
        labels(tmp_path, names, "id,backfat\n" + "".join(f"{sow},{10 + sow}\n" for sow in range(1, 9)))


def test_heic_photos_are_not_passed_over(tmp_path):
    (tmp_path / "1_003.HEIC").touch()
    with pytest.raises(UserError, match="HEIC"):
        labels(tmp_path, ["1_001.jpg"], SHEET)


def test_a_frames_number_is_never_taken_for_a_sow(tmp_path):
    names = [f"{sow}/{frame}.jpg" for sow in (12, 99) for frame in (1, 2)]
    assert labels(tmp_path, names, SHEET) == [("12", 21), ("12", 21), None, None]


@pytest.mark.parametrize(
    "sheet",
    [
        "Sow ID;Backfat (mm)\n001;17,5\n\n002;14,0\n012;21\n;\nMean;17,5\n",
        "Ear tag,Weight (kg),P2 (cm)\n1,210,1.75\n2,190,1.4\n12,240,2.1\n",
        "Backfat in cm\nSow\tBF\n1\t1.75\n2\t1.4\n12\t2.1\n",
        "animal_id,backfat thickness\n1,17.5 mm\n2,1.4cm\n12,21mm\n7,n/a\n",
        "sow,2021-07-12\n1,17.5\n2,14\n12,21\n",
        "file,sow,thickness_mm\n1/001.jpg,1,17.5\n1\\002.jpg,1,17.5\n2/001.jpg,2,14\n12/002,12,21\n",
        "sow,image,P2\n1,001.jpg,17.5\n1,002.jpg,17.5\n2,001.jpg,14\n12,002.jpg,21\n",
        "photo,backfat\n1/001.jpg,17.5\n1/002.jpg,17.5\n2/001.jpg,14\n12/002.jpg,21\n",
    ],
)
def test_sheets_as_people_keep_them(tmp_path, sheet):
    assert labels(tmp_path, FOLDERS, sheet) == EXPECTED


def test_a_sow_with_no_row_takes_no_other_sows_file_of_the_same_name(tmp_path):
    sheet = "file,backfat\n1/001.jpg,17.5\n1/002.jpg,17.5\n2/001.jpg,14\n12/002.jpg,21\n"
    assert labels(tmp_path, [*FOLDERS, "7/001.jpg"], sheet) == [*EXPECTED, None]


def test_a_workbook_beside_a_sheet_of_something_else(tmp_path):
    book = openpyxl.Workbook()
    for row in (["Sow", "Gestation", "BF/mm"], [1, "Early", 17.5], [2, "mid", 14], [12, "Mid", 21]):
        book.active.append(row)
    book.save(tmp_path / "measured.xlsx")
    assert labels(tmp_path, FOLDERS, "sow,feed\n1,3\n") == EXPECTED
    assert {each.labels[0].stage for each in read_dataset("photos", tmp_path).splits["train"]} == {"early", "mid"}


def test_a_photo_takes_the_nearest_measurement_within_a_week(tmp_path):
    names = ["1/2021-07-13/a.jpg", "1/2021-08-01/a.jpg", "1/2021-09-01/a.jpg"]
    sheet = "sow,date,backfat\n1,2021-07-12,15\n1,2021-08-02,18\n"
    assert labels(tmp_path, names, sheet) == [("1", 15), ("1", 18), None]


def test_photos_with_no_id_stay_together_by_thickness(tmp_path):
    names = [f"IMG_{number}.jpg" for number in range(5)]
    sheet = "image,backfat\n" + "".join(f"{name},{mm}\n" for name, mm in zip(names, (15, 15, 18, 18, 15), strict=True))
    assert [sow for sow, _ in labels(tmp_path, names, sheet)] == [names[index] for index in (0, 0, 2, 2, 4)]


@pytest.mark.parametrize(
    ("sheet", "message"),
    [
        (None, "holds no sheet of backfat"),
        ("sow,weight\n1,200\n", "no header that names the animals and their backfat"),
        ("Weights (kg)\nsow,2021-07-12\n1,60\n", "no header that names the animals and their backfat"),
        ("sow,backfat\n1,\n2,-\n", "holds no backfat"),
        ("sow,backfat\n1,1.75\n", r"line 2: A backfat of 1.75 mm(.|\n)*backfat \(cm\)"),
        ("sow,backfat\n1,thin\n", "'thin' is not a thickness"),
        ("sow,backfat\n1,15\n1,19\n", "two backfat thicknesses: 19 mm here and 15 mm"),
        ("sow,backfat\n77,15\n", "No photo names a sow"),
        ("sow,date,backfat\n1,2021-07-12,15\n1,2021-08-22,18\n", "several dates for sow 1"),
    ],
)
def test_missing_or_doubtful_targets_get_a_message(tmp_path, sheet, message):
    with pytest.raises(UserError, match=message):
        labels(tmp_path, FOLDERS, sheet)


def test_a_video_gives_a_frame_every_two_seconds(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (root := tmp_path / "barn").mkdir()
    with av.open(root / "sow_12.mp4", "w") as video:
        stream = video.add_stream("mpeg4", 5, width=32, height=16)
        for number in range(25):
            video.mux(stream.encode(av.VideoFrame.from_ndarray(np.full((16, 32, 3), 10 * number, np.uint8))))
        video.mux(stream.encode())
    frames = read_dataset("photos", write(root, [], SHEET)).splits["train"]
    assert [cv2.imread(each.path).mean() for each in frames] == pytest.approx([0, 100, 200], abs=4)
    assert {each.labels[0].backfat_mm for each in frames} == {21} and len(list(root.iterdir())) == 2


def test_the_papers_seven_splits(tmp_path):
    """On a herd with the numbers of its Table 2."""
    herd = {("early", 2): 20, ("early", 3): 29, ("early", 4): 9, ("mid", 2): 8, ("mid", 3): 25, ("mid", 4): 15}
    random, sows = np.random.default_rng(0), list(Counter(herd).elements())
    rows = [f"{sow},{stage},{7.5 + 3 * score + random.uniform(-1, 1):.2f}\n" for sow, (stage, score) in enumerate(sows)]
    names = [f"{sow}/{frame}.jpg" for sow in range(106) for frame in range(2)]
    whole, tested = read_dataset("photos", write(tmp_path, names, "sow,stage,backfat\n" + "".join(rows))), set()
    for seed in range(7):
        splits = split_dataset(whole, "auto", weighed=True, seed=seed).splits
        assert [len(frames) for frames in splits.values()] == [2 * 86, 2 * 10, 2 * 10]
        for frames in (splits["val"], splits["test"]):
            leaks = count_leaks(seen_in(splits["train"]), frames)
            assert leaks["animals_seen"] == leaks["images_seen"] == 0  # though all have one of two names, and one size
            counts = Counter(sows[int(sow)] for sow in seen_in(frames)["animals"])
            assert all(abs(counts[stratum] - size * 10 / 106) < 1.5 for stratum, size in herd.items())
        tested.update(seen_in(splits["test"])["animals"])
    assert len(tested) == 70


def test_body_condition_follows_the_papers_table():
    assert [body_condition(mm) for mm in (9.9, 10, 15, 15.1, 18, 18.1, 22, 22.1)] == [1, 2, 2, 3, 3, 4, 4, 5]


@pytest.mark.parametrize(
    ("names", "sows"),
    [
        (["12/001.jpg", "12/002.jpg", "Bella/IMG_1.jpg"], ["12", "12", "Bella"]),
        (["12_001.jpg", "12_002.jpg", "sow_13_1.jpg", "A7 (2).jpg"], ["12", "12", "sow_13", "A7"]),
        (["north/12_1.jpg", "north/13_1.jpg", "sow 4/2021-07-12/cam1_1.jpg"], ["12", "13", "sow 4"]),
        (["IMG_0001.jpg", "photos/002.jpg", "20210712_101500.jpg", "PXL_20210712_101500123.jpg"], [None] * 4),
        (["monday/101.jpg", "05-03-2024/101.jpg", "DCIM/100GOPRO/GOPR0001.JPG"], [None] * 3),
    ],
)
def test_sows_are_told_apart_without_a_sheet(names, sows):
    assert guess_sows(names) == sows


def test_the_stall_is_cut_out_in_grey_at_any_resolution():
    photo = np.random.default_rng(0).integers(256, size=(72, 128, 3), dtype=np.uint8)
    profile = {"crop": crop_shares([100, 140, 1180, 590], (1280, 720)), "frame_size": (1280, 720)}
    stall = stall_picture(photo, profile | {"input_shape": (108, 45)})
    assert np.abs(stall - (photo[14:59, 10:118] @ [0.299, 0.587, 0.114])[..., None]).max() < 1
    with pytest.raises(UserError, match="not a box inside photos of 1280x720"):
        crop_shares([100, 140, 1300, 590], (1280, 720))
