import csv
import json

import numpy as np
import pytest
from sklearn.metrics import accuracy_score, jaccard_score

from livestock_weight.tasks.point_labels import confusion, part_scores

pytestmark = pytest.mark.xdist_group("parts_run")
TINY = "model.width=8", "task.points=128", "train.validations=1"


def metrics(folder):
    return json.loads((folder / "metrics.json").read_text())


def rows(path):
    return list(csv.DictReader(path.read_text().splitlines()))


@pytest.fixture(scope="module")
def parts_run(command, tmp_path_factory):
    words = "model=pointnet", "data.sides.animals=30", "train.steps=250", "train.learning_rate=0.01"
    return command("train", *words, *TINY, output_dir=tmp_path_factory.mktemp("parts"))


def test_scores_are_scikit_learns():
    true, predicted = np.random.default_rng(0).choice(3, (2, 500), p=[0.6, 0.3, 0.1])
    scores = part_scores(confusion([(true[:9], predicted[:9]), (true[9:], predicted[9:])], 4), "abcd")
    assert scores["miou"] == pytest.approx(100 * jaccard_score(true, predicted, average="macro"))
    assert scores["accuracy"] == pytest.approx(100 * accuracy_score(true, predicted))


def test_pointnet_learns_and_its_export_agrees(command, parts_run, tmp_path):
    scores = metrics(parts_run)
    assert scores["miou"] > max(85, scores["baseline_miou"] + 5) and scores["leaks"]["animals_seen"] == 0
    assert scores["simulated"] and (parts_run / "model.onnx").exists()
    again = metrics(command("evaluate", run=parts_run, runtime="torch", output_dir=tmp_path))
    assert again["miou"] == pytest.approx(scores["miou"], abs=0.05)


def test_new_scans_are_checked_and_measured(command, parts_run, tmp_path):
    herd = command("simulate", "kind=sides", "sides.animals=2", "sides.seed=4", output_dir=tmp_path / "herd")
    command("check", "data=parts", f"data.root={herd}", output_dir=tmp_path / "check")
    report = json.loads((tmp_path / "check" / "check.json").read_text())
    assert (report["images"], report["weighed"], report["problems"]) == (2, 2, [])
    out = command("measure", source=herd, parts=parts_run, output_dir=tmp_path / "out")
    for found, true in zip(rows(out / "measurements.csv"), rows(herd / "weights.csv"), strict=True):
        for name in ("body_length_m", "chest_girth_m", "chest_width_m"):
            assert float(found[name]) == pytest.approx(float(true[name]), rel=0.06)
    assert len(list(out.rglob("*.png"))) >= 2


def test_real_parts_train_but_cannot_measure(command, shared_data, parts_run, tmp_path):
    data = "data=parts", f"data.root={shared_data / 'cattle-parts'}"
    run = command("train", *data, *TINY, "train.steps=2", "export=false", output_dir=tmp_path / "run")
    assert metrics(run)["images"] == 6 and "iou_53" in metrics(run) and not metrics(run)["simulated"]
    with pytest.raises(SystemExit, match="cannot measure"):
        command("measure", source=shared_data / "cattle-hereford", parts=run, output_dir=tmp_path / "out")
    with pytest.raises(SystemExit, match="the run knows other, torso, centre"):
        command("evaluate", *data, run=parts_run, output_dir=tmp_path / "scores")


def test_the_tables_and_their_figures_are_written(command, tmp_path):
    tables = "table=[korean_cattle/2,korean_cattle/measurements]"
    command("reproduce", tables, "budget=smoke", "train.steps=2", output_dir=tmp_path)
    parts = rows(tmp_path / "korean_cattle-2.csv")
    assert [(row["Part"], row["Test accuracy % (paper)"]) for row in parts[1:3]] == [("centre", "97.0"), ("torso", "")]
    sizes = rows(tmp_path / "korean_cattle-measurements.csv")
    assert float(sizes[6]["Worst %"]) < 2 and "simulated" in sizes[6]["Caption"]
    assert len(list(tmp_path.glob("korean_cattle-*.png"))) == 5
