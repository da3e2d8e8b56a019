import csv
import json
import shutil
import statistics

import cv2
import numpy as np
import pytest
from sklearn.metrics import mean_absolute_error

from livestock_weight.data.targets import body_condition

pytestmark = pytest.mark.xdist_group("backfat")
NARROW = "model.kernels1=16", "model.kernels3=16", "model.kernels4=16", "task.input_size=32", "task.closed_form=200"


def rows(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def metrics(folder):
    return json.loads((folder / "metrics.json").read_text())


@pytest.fixture(scope="module")
def barn(tmp_path_factory):
    """Plainer than simulated sows, so that seconds of training learn them. A bright strip lies outside the stall."""
    root, random = tmp_path_factory.mktemp("barn"), np.random.default_rng(0)
    sheet = ["Sow;Backfat (cm)"]
    for sow, backfat in enumerate(random.uniform(11, 23, 50).round(1), 1):
        sheet.append(f"{sow};{backfat / 10:.2f}".replace(".", ","))
        (root / f"sow_{sow}").mkdir()
        for frame in range(3):
            photo = random.integers(60, size=(72, 128, 3), dtype=np.uint8)
            photo[: random.integers(9)] = 255
            cv2.ellipse(photo, ((64 + random.normal(0, 2), 36), (90, 2 * backfat), 0), (180, 190, 220), -1, cv2.LINE_AA)
            cv2.imwrite(root / f"sow_{sow}" / f"{frame}.jpg", photo)
    (root / "thickness.csv").write_text("\n".join(sheet))
    return root


@pytest.fixture(scope="module")
def run(command, barn, tmp_path_factory):
    data = "data=photos", f"data.root={barn}", "data.crop=[10,9,118,63]"
    return command("train", *data, *NARROW, "train.steps=40", output_dir=tmp_path_factory.mktemp("run"))


def test_a_folder_and_a_sheet_train_a_run_in_millimetres(run):
    scores, sows = metrics(run), {}
    assert (scores["model"], scores["target"], scores["unit"], scores["simulated"]) == (
        "cnn_vit",
        "backfat",
        "mm",
        False,
    )
    for row in rows(run / "predictions.csv"):
        sows.setdefault((row["animal_id"], float(row["true"])), []).append(float(row["predicted"]))
    true, medians = [each for _, each in sows], list(map(statistics.median, sows.values()))
    errors = scores["per_animal_day"]
    assert errors["model"]["mae"] == pytest.approx(mean_absolute_error(true, medians), abs=1e-3)
    assert errors["model"]["mae"] < 0.3 * errors["mean"]["mae"] and scores["leaks"]["animals_seen"] == 0
    right = [body_condition(one) == body_condition(other) for one, other in zip(true, medians, strict=True)]
    assert scores["condition_accuracy"]["model"] == pytest.approx(100 * np.mean(right))


def test_predict_gives_each_sows_median_as_scoring_did(command, run, barn, tmp_path):
    source = shutil.copytree(barn, tmp_path / "photos")
    (source / "sow_1" / "broken.jpg").write_text("no photo")
    cv2.imwrite(source / "sow_1" / "square.jpg", np.zeros((64, 64), np.uint8))
    with pytest.raises(SystemExit, match=r"broken.jpg cannot be read(.|\n)*square.jpg is 64x64(.|\n)*other 150"):
        command("predict", backfat=run, source=source, output_dir=tmp_path / "out")
    sows = {row["animal_id"]: row for row in rows(tmp_path / "out" / "animals.csv")}
    assert len(sows) == 50 and len(rows(tmp_path / "out" / "photos.csv")) == 150
    for scored in metrics(run)["sows"]:
        row = sows[f"sow_{scored['animal_id']}"]
        assert float(row["backfat_mm"]) == pytest.approx(scored["predicted"], abs=0.06)
        assert float(row["low_mm"]) <= scored["true"] + 0.06 and scored["true"] - 0.06 <= float(row["high_mm"])
        assert (int(row["body_condition"]), row["photos"]) == (body_condition(float(row["backfat_mm"])), "3")


def test_evaluate_keeps_the_runs_crop(command, run, barn, tmp_path):
    command("evaluate", "data=photos", f"data.root={barn}", run=run, runtime="torch", output_dir=tmp_path)
    assert metrics(tmp_path)["per_frame"]["model"] == pytest.approx(metrics(run)["per_frame"]["model"], abs=0.01)


def test_mistakes(command, run, barn, pen):
    photos = "data=photos", f"data.root={barn}"
    for words, message in (
        (("train", *photos, "model=lwen"), "no outlines, which model=lwen needs"),
        (("train", *photos, "data.target=weight"), "no weights"),
        (("train", *photos, "data.target=fat"), "Unknown data.target"),
        (("train", "model=lwen", f"data.root={pen}", "data.target=backfat"), "backfat"),
        (("evaluate", f"run={run}", "data=lisap", f"data.root={pen}"), "backfat"),
        (("predict", f"backfat={run}", f"contour={run}", f"source={barn}"), "reads whole photos"),
    ):
        with pytest.raises(SystemExit, match=message):
            command(*words)


@pytest.mark.parametrize(("words", "unit"), [(("model=lwen_plus", "data.target=backfat"), "mm"), (NARROW, "kg")])
def test_either_target_is_learned_from_outlined_animals(command, pen, tmp_path, words, unit):
    sheet = ["pig,date,weight,backfat"]
    for row in rows(pen / "weight_data.csv"):
        sheet += [f"{row['']},{date},{kg},{4 + float(kg) / 8:.1f}" for date, kg in list(row.items())[1:]]
    (tmp_path / "both.csv").write_text("\n".join(sheet))
    data = "data=lisap", f"data.root={pen}", f"data.weigh_sheet={tmp_path / 'both.csv'}"
    model = ("model=cnn_vit", "task.input=mask") * (unit == "kg")
    run = command("train", *data, *model, *words, "train.steps=40", "export=false", output_dir=tmp_path / "run")
    errors = metrics(run)["per_frame"]
    assert metrics(run)["unit"] == unit and errors["model"]["mae"] < 0.6 * errors["mean"]["mae"]
    assert (max(float(row["true"]) for row in rows(run / "predictions.csv")) < 25) == (unit == "mm")


def test_the_papers_recipe_runs(command, tmp_path):
    small = "data.sows.sows=6", "data.sows.frames_per_sow=1", "data.sows.width=64", "task.input_size=32"
    command("train", "data=sows", "budget=paper", *small, "train.epochs=1", "export=false", output_dir=tmp_path)
    assert (metrics(tmp_path)["budget"], metrics(tmp_path)["simulated"]) == ("paper", True)
