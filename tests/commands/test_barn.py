"""From simulated video to weights, and from raw video to a data set."""

import csv
import json
import shutil
import signal

import av
import numpy as np
import pytest
from pycocotools.coco import COCO

from livestock_weight import Weigher
from livestock_weight.data.readers import read_dataset
from livestock_weight.data.video import read_video
from livestock_weight.reports.instances import InstanceLog
from livestock_weight.reports.videos import video_writer


def rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def read(path):
    return json.loads(path.read_text(encoding="utf-8"))


@pytest.fixture(scope="module")
def barn(command, tmp_path_factory):
    small = (
        "pen.width=256",
        "pen.pigs_per_group=3",
        "video.days=2",
        "video.seconds=14",
        "video.fps=4",
        "video.labels=true",
    )
    return command("simulate", *small, kind="video", output_dir=tmp_path_factory.mktemp("barn"))


@pytest.fixture(scope="module")
def video(barn):
    return min(barn.glob("videos/*"))


@pytest.fixture
def predict(command, contour_run, weight_run, tmp_path):
    return lambda **keys: command(
        "predict", contour=contour_run, weight=weight_run, output_dir=tmp_path / "out", **keys
    )


def test_videos_and_a_log_give_each_animals_weight_and_growth(command, train, weight_run, barn, tmp_path):
    # The shared contour run outlines too roughly for weights to be compared with the scale's.
    longer = "train.steps=600", "train.batch_size=8", "task.augment.crop=96", "train.validations=1"
    runs = {"contour": train("cien_fast", tmp_path / "contour", *longer), "weight": weight_run}
    log = tmp_path / "log.csv"
    log.write_text((barn / "rfid.csv").read_text().replace(",1001,", ",=<b>1001</b>,"))
    out = command("predict", **runs, source=barn / "videos", identities=log, output_dir=tmp_path / "out")
    scale = {row["animal_id"].replace("1001", "'=<b>1001</b>"): row for row in rows(barn / "weights.csv")}
    growth, tracks, coco = rows(out / "growth.csv"), rows(out / "animals.csv"), COCO(out / "instances.json")
    assert len(growth) >= 3 and any(row["daily_gain_kg"] for row in growth)
    for row in growth:
        assert float(row["weight_kg"]) == pytest.approx(
            float(scale[row["animal_id"]][row["date"]]), rel=0.3
        )  # the models are hardly trained
        assert float(row["low_kg"]) < float(row["weight_kg"]) < float(row["high_kg"])
    assert {int(row["track_id"]) for row in tracks} == {each["track_id"] for each in coco.anns.values()} - {None}
    assert len(coco.imgs) == 112 and all(
        (each["weight_kg"] is None) == bool(each["rejected"]) for each in coco.anns.values()
    )
    truth = COCO(barn / "test.json")
    names = {
        int(row["track_id"]): row["animal_id"].replace("'=<b>1001</b>", "1001") for row in tracks if row["animal_id"]
    }
    for found in (each for each in coco.anns.values() if each["track_id"] in names and each["weight_kg"]):
        labels = truth.imgToAnns[found["image_id"] - 1]
        nearest = min(labels, key=lambda label: np.abs(np.subtract(label["bbox"], found["bbox"])).sum())
        assert str(nearest["animal_id"]) == names[found["track_id"]]
    page = (out / "report.html").read_text()
    assert "model of simulated pigs" in page and "Growth" in page and "data:image/jpeg" in page
    assert "&lt;b&gt;1001" in page and "<b>" not in page and "http" not in page
    for path in out.glob("overlays/*"):
        with av.open(path) as file:
            assert (file.streams.video[0].codec_context.name, file.streams.video[0].codec_context.pix_fmt) == (
                "h264",
                "yuv420p",
            )
        assert [seconds for seconds, _ in read_video(path)] == pytest.approx(np.arange(56) / 4)


def test_an_outline_that_only_continues_a_track_gets_no_weight(contour_run, weight_run, video):
    animals = [animal for moment in Weigher.load(contour_run, weight_run).watch(video) for animal in moment.animals]
    assert {animal.weight_kg for animal in animals if animal.score < 0.3} == {None}
    assert {animal.score < 0.3 for animal in animals if animal.rejected == "unsure"} == {True}


def test_python_gets_the_stream_that_predict_writes(predict, contour_run, weight_run, video):
    out, watch = (
        predict(source=video, overlays=False, max_fps=2),
        Weigher.load(contour_run, weight_run).watch(video, max_fps=2),
    )
    found = [(moment.seconds, animal.track_id) for moment in watch for animal in moment.animals]
    coco = COCO(out / "instances.json")
    assert found == [(coco.imgs[each["image_id"]]["time_s"], each["track_id"]) for each in coco.anns.values()]
    assert [str((track.weight_kg and round(track.weight_kg, 2)) or "") for track in watch.tracks] == [
        row["weight_kg"] for row in rows(out / "animals.csv")
    ]
    assert len(coco.imgs) == 28


def test_ctrl_c_keeps_what_was_done(predict, video, tmp_path, monkeypatch):
    def add_and_interrupt(log, moment, add=InstanceLog.add):
        add(log, moment)
        if log.images == 10:
            assert len((tmp_path / "out" / "instances.unfinished.jsonl").read_text().splitlines()) == 10
            signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(InstanceLog, "add", add_and_interrupt)
    with pytest.raises(SystemExit, match="130"):
        predict(source=video)
    out = tmp_path / "out"
    assert 10 <= len(COCO(out / "instances.json").imgs) == len(list(read_video(min(out.glob("overlays/*"))))) < 20
    assert rows(out / "animals.csv") and "stopped early" in (out / "report.html").read_text()


def test_a_broken_video_keeps_its_first_part_and_the_other_videos(predict, video, tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "a.mp4").write_bytes(video.read_bytes()[: video.stat().st_size // 2])
    (tmp_path / "in" / "b.mp4").write_text("not a video")
    shutil.copy(video, tmp_path / "in" / "c.mp4")
    with pytest.raises(SystemExit, match=r"a\.mp4 breaks off(.|\n)*b\.mp4 cannot be read"):
        predict(source=tmp_path / "in")
    assert {row["file_name"] for row in rows(tmp_path / "out" / "animals.csv")} == {"a.mp4", "c.mp4"}


def test_tracks_are_scored_and_rejection_lowers_the_error(command, contour_run, weight_run, barn, tmp_path):
    command(
        "evaluate",
        "data=coco",
        f"data.root={barn}",
        run=weight_run,
        contour=contour_run,
        track=True,
        fps=4,
        output_dir=tmp_path,
    )
    scores = read(tmp_path / "metrics.json")
    assert scores["tracking"]["recall"] > 50 and scores["tracking"]["purity"] > 90
    assert scores["rejected"]["edge"] > 0 and scores["kept"]["mae"] < scores["per_frame"]["model"]["mae"]


def test_five_weighed_pigs_or_two_heights_undo_a_moved_camera(command, weight_run, tmp_path):
    def pen(name, *keys):
        return command(
            "simulate", "pen.width=64", "pen.days=3", "pen.frames_per_day=4", *keys, output_dir=tmp_path / name
        )

    def error(run, root):
        out = command(
            "evaluate",
            "data=lisap",
            f"data.root={root}",
            run=run,
            split="all",
            output_dir=tmp_path / "out",
            overwrite=True,
        )
        return read(out / "metrics.json")["per_frame"]["model"]["mape"]

    moved = "pen.camera_height_m=3.02", "pen.camera_tilt_deg=5"
    before, after = (
        pen(name, "pen.seed=5", "pen.groups=4", *keys) for name, keys in (("before", ()), ("after", moved))
    )
    five = pen("five", "pen.seed=6", "pen.groups=1", *moved)
    by_pigs = command("calibrate", "data=lisap", f"data.root={five}", run=weight_run, output_dir=tmp_path / "pigs")
    heights = "trained_camera.height_m=2.72", "camera.height_m=3.02"
    by_tape = command("calibrate", *heights, run=weight_run, output_dir=tmp_path / "tape")
    was = error(weight_run, before)
    # Looser than the measured figure: the model is hardly trained, and one small herd's scores are noisy.
    assert error(by_pigs, after) < 1.4 * was and error(by_tape, after) < 3 * was < error(weight_run, after)


def test_prepare_labels_names_and_weighs_the_frames_that_it_keeps(command, contour_run, barn, tmp_path):
    keys = {"source": barn / "videos", "contour": contour_run, "identities": barn / "rfid.csv"}
    out = command("prepare", f"data.weigh_sheet={barn / 'weights.csv'}", **keys, output_dir=tmp_path / "set")
    report, splits = read(out / "prepare.json"), read_dataset("coco", out).splits
    assert report["kept"] == {name: len(frames) for name, frames in splits.items()} and report["duplicates"] > 0
    assert report["frames"] == report["blurred"] + report["duplicates"] + sum(report["kept"].values()) == 112
    scale = {row["animal_id"]: row for row in rows(barn / "weights.csv")}
    weighed = [label for frames in splits.values() for frame in frames for label in frame.labels if label.weight_kg]
    assert weighed and all(label.weight_kg == float(scale[label.animal_id][str(label.date)]) for label in weighed)
    assert (
        COCO(out / "annotations" / "instances_train.json").dataset["info"]["description"].startswith("Model-labelled")
    )


def test_prepare_splits_videos_of_one_animal_each_by_animal(command, tmp_path):
    random = np.random.default_rng(0)
    for animal in range(1, 8):
        with video_writer(tmp_path / "in" / f"{animal:03d}_20220308.mp4", quick=False) as write:
            first, second = random.integers(256, size=(2, 12, 16, 3), dtype=np.uint8).repeat(8, 1).repeat(8, 2)
            for number, image in enumerate((first, first, second, np.full_like(first, 99))):
                write(image, number / 10)
    (tmp_path / "scale.csv").write_text(
        "pig,2022-03-08\n" + "".join(f"{animal},{40 + animal}\n" for animal in range(1, 8))
    )
    out = command(
        "prepare", f"data.weigh_sheet={tmp_path / 'scale.csv'}", source=tmp_path / "in", output_dir=tmp_path / "set"
    )
    report, sheet = read(out / "prepare.json"), {row["image"]: row for row in rows(out / "weights.csv")}
    assert [report[key] for key in ("blurred", "duplicates", "split_by")] == [7, 7, "animal"]
    animals = [{sheet[path.name]["animal_id"] for path in folder.iterdir()} for folder in out.glob("images/*")]
    assert sorted(map(len, animals)) == [1, 1, 5] and sheet["003_20220308.mp4_000002.jpg"]["weight_kg"] == "43.0"
