import csv
import json
import shutil

import numpy as np
import pytest
from PIL import Image
from pycocotools.coco import COCO

from livestock_weight import Weigher, read_image


def rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def metrics(folder):
    return json.loads((folder / "metrics.json").read_text())


@pytest.fixture
def photos(pen, tmp_path):
    folder = tmp_path / "猪 [barn], a=1"
    folder.mkdir()
    for name, path in zip(("=one.png", "two.png"), sorted(pen.glob("Test/*.png")), strict=False):
        shutil.copy(path, folder / name)
    Image.new("RGB", (256, 192), (90, 90, 90)).save(folder / "empty.jpg")
    return folder


def test_predict_writes_what_the_weigher_finds(command, contour_run, weight_run, photos, tmp_path):
    out = command("predict", contour=contour_run, weight=weight_run, source=photos, output_dir=tmp_path / "out")
    coco, weigher = COCO(out / "instances.json"), Weigher.load(contour_run, weight_run)
    assert [image["file_name"] for image in coco.imgs.values()] == ["=one.png", "empty.jpg", "two.png"]
    for number, image in coco.imgs.items():
        expected = [animal.weight_kg for animal in weigher(read_image(str(photos / image["file_name"])))]
        assert [each["weight_kg"] for each in coco.imgToAnns[number]] == pytest.approx(expected, abs=0.006)
    table = rows(out / "animals.csv")
    assert {row["file_name"] for row in table} == {"'=one.png", "two.png"} and len(table) == len(coco.anns)
    assert {row["weight_model_is_simulated"] for row in table} == {"True"} and len(list(out.glob("overlays/*"))) == 3


def test_an_unreadable_image_is_named_and_the_rest_are_kept(command, contour_run, photos, tmp_path):
    (photos / "broken.jpg").write_bytes((photos / "empty.jpg").read_bytes()[:300])
    with pytest.raises(SystemExit, match=r"broken\.jpg cannot be read(.|\n)*The other 3 frames are kept"):
        command("predict", contour=contour_run, source=photos, output_dir=tmp_path / "out")
    assert len(COCO(tmp_path / "out" / "instances.json").imgs) == 3


def test_predict_neither_reads_nor_leaves_its_earlier_overlays(command, contour_run, photos, capsys):
    command("predict", contour=contour_run, source=photos, output_dir=photos / "out")
    (photos / "two.png").rename(photos / "two.heic")
    (photos / "out" / "overlays" / "mine.jpg").touch()
    out = command("predict", contour=contour_run, source=photos, output_dir=photos / "out", overwrite=True)
    assert [image["file_name"] for image in COCO(out / "instances.json").imgs.values()] == ["=one.png", "empty.jpg"]
    assert sorted(path.name for path in out.glob("overlays/*")) == ["=one.png.jpg", "empty.jpg.jpg", "mine.jpg"]
    assert "two.heic" in capsys.readouterr().out


def test_overwriting_a_run_leaves_nothing_of_it(command, train, weight_run, tmp_path):
    run = shutil.copytree(weight_run, tmp_path / "run")
    (run / "notes.txt").touch()
    for verb in ("evaluate", "export"):
        with pytest.raises(SystemExit, match="is a trained run"):
            command(verb, run=weight_run, output_dir=run, overwrite=True)
    with pytest.raises(SystemExit, match=r"other data\.folds"):
        train("lwen_plus", run, "data.folds=2", "resume=true")
    train("lwen_plus", run, "train.steps=2", "data.folds=2", "overwrite=true")
    assert {path.name for path in run.iterdir() if path.is_file()} == {"notes.txt", "metrics.json", "predictions.csv"}
    with pytest.raises(SystemExit, match="a run for each fold"):
        command("evaluate", run=run)


def test_new_data_without_a_split_is_scored_whole(command, contour_run, tmp_path):
    pen = command("simulate", "pen.groups=1", "pen.days=2", "pen.width=128", output_dir=tmp_path / "pen")
    barn = tmp_path / "barn"
    shutil.copytree(pen / "Train", barn / "train")
    shutil.copy(pen / "Train_annotations.json", barn / "train.json")
    scores = metrics(
        command("evaluate", "data=coco", f"data.root={barn}", run=contour_run, output_dir=tmp_path / "out")
    )
    assert (scores["split"], scores["images"]) == ("all", len(list(barn.glob("train/*"))))


def test_evaluate_repeats_the_training_scores(command, contour_run, tmp_path):
    assert (
        metrics(command("evaluate", run=contour_run, output_dir=tmp_path))["mask_ap"] == metrics(contour_run)["mask_ap"]
    )


def test_every_labelled_animal_is_scored_on_the_contour_models_outlines(command, contour_run, weight_run, tmp_path):
    scores = metrics(command("evaluate", run=weight_run, contour=contour_run, output_dir=tmp_path))
    table = rows(tmp_path / "predictions.csv")
    assert list(table[0]) == ["file_name", "animal_id", "date", "true", "predicted"]
    assert len(table) == scores["instances"] == metrics(weight_run)["instances"]
    error = np.mean([abs(float(row["true"]) - float(row["predicted"])) for row in table])
    assert error == pytest.approx(scores["per_frame"]["model"]["mae"], abs=1e-3)
    assert error > metrics(weight_run)["per_frame"]["model"]["mae"] and scores["contour_leaks"]["animals_seen"] == 0


def test_the_papers_split_is_labelled_and_its_leak_is_shown(train, tmp_path, capsys):
    scores = metrics(train("lwen_plus", tmp_path, "data=lisap", "data.split_by=paper", "train.steps=5"))
    leaks = scores["leaks"]
    assert scores["split_by"] == "paper" and leaks["animals_seen"] > 0.9 * leaks["animals"]
    assert f"{leaks['animals_seen']} of {leaks['animals']} animals" in capsys.readouterr().out


def test_a_simulated_pen_can_be_scored_whole(command, weight_run, tmp_path):
    small = "pen.groups=1", "pen.days=2", "pen.width=128", "pen.seed=1"
    root = command("simulate", *small, output_dir=tmp_path / "pen")
    out = command(
        "evaluate", "data=lisap", f"data.root={root}", run=weight_run, split="all", output_dir=tmp_path / "out"
    )
    labelled = sum(len(json.loads(path.read_text())["annotations"]) for path in root.glob("*.json"))
    assert metrics(out)["instances"] == labelled and metrics(out)["per_frame"]["model"]["mape"] < 10
