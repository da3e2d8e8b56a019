import csv
import json
import shutil

import numpy as np
import pytest
import yaml
from PIL import Image

from livestock_weight.training import loop

PLUS = "model=lwen_plus"
TABLE = {
    "title": "Mine & yours",
    "columns": ["mae", "frame_mae"],
    "rows": [
        {"labels": {"Method": "=plus"}, "train": PLUS, "paper": {"mae": 1.45}},
        {"labels": {"Method": "mean"}, "train": PLUS, "method": "mean", "ours": True},
    ],
}


def rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture
def reproduce(command, pen, tmp_path):
    def run(*words, table=TABLE, root=pen):
        (tmp_path / "mine.yaml").write_text(yaml.safe_dump(table))
        keys = {"table": tmp_path / "mine.yaml", "runs_dir": tmp_path / "runs", "output_dir": tmp_path / "out"}
        return rows(command("reproduce", f"data.root={root}", "train.steps=8", *words, **keys) / "mine.csv")

    return run


def test_every_table_and_figure_is_made_at_the_smoke_budget(command, workplace_of_tables, tmp_path):
    runs = workplace_of_tables / "runs" / "reproduce"
    # The baselines' own tests build their large backbones, which here would take half of the time.
    large = "mask_rcnn", "mask_rcnn_r101", "yolact", "yolact_r101", "deepsnake", "dance"
    small = [f"+changes.{name}.model.backbone=mobilenetv2_050.lamb_in1k" for name in large]
    small += ["+changes.lwen_deep.model.layers=2", "+changes.lwen_wide.model.width=64"]
    out = command("reproduce", *small, table="cien_lwen", budget="smoke", runs_dir=runs, output_dir=tmp_path)
    lines = {"1": 46, "2": 10, "3": 36, "7b": 6, "s3": 6, "s5": 12, "figure_s1": 8, "figure_s2": 18}
    for name, count in lines.items():
        table = rows(out / f"cien_lwen-{name}.csv")
        assert len(table) == count and all(row.get("AP") or row["MAE kg"] for row in table)
        for suffix in (".md", ".tex", ".csv"):
            text = (out / f"cien_lwen-{name}{suffix}").read_text()
            assert all(words in text for words in ("simulated data", "split", "smoke budget", "not a reproduction"))
    (lwen,) = (row for row in rows(out / "cien_lwen-3.csv") if row["Method"] == "LWEN" and row["MAE kg (paper)"])
    assert (lwen["Split"], lwen["MAE kg (paper)"], lwen["Params M"]) == ("the paper's", "1.45", "3.218689")
    assert [row["Pig"] for row in rows(out / "cien_lwen-s1.csv")][-4:] == ["Mean", "SD", "Mean (paper)", "SD (paper)"]
    for name in ("2", "5", "6c", "7a", "7c", "9", "10", "s1", "s2"):
        assert np.asarray(Image.open(out / f"cien_lwen-figure-{name}.png")).std() > 10
    assert "ANOVA" in (out / "cien_lwen-figure-9.md").read_text()


def test_a_table_of_ones_own_gives_the_runs_scores_over_seeds(reproduce, tmp_path):
    plus, mean = reproduce("seeds=2")
    runs = [json.loads(path.read_text()) for path in tmp_path.glob("runs/*/metrics.json")]
    errors = [run["per_animal_day"]["model"]["mae"] for run in runs]
    assert sorted(run["seed"] for run in runs) == [0, 1] and (plus["Method"], mean["Method"]) == (
        "'=plus",
        "mean (ours)",
    )
    assert [float(plus[key]) for key in ("MAE kg", "MAE kg SD", "MAE kg (paper)")] == pytest.approx(
        [np.mean(errors), np.std(errors, ddof=1), 1.45], abs=1e-5
    )
    assert (
        float(mean["MAE a frame"]) == pytest.approx(runs[0]["per_frame"]["mean"]["mae"]) and not mean["MAE kg (paper)"]
    )


def test_runs_are_reused_until_their_config_or_data_changes(reproduce, pen, tmp_path, capsys):
    root = shutil.copytree(pen, tmp_path / "pen")
    first = reproduce(root=root)
    assert reproduce(root=root) == first and "Runs to train: 0, and to reuse: 1" in capsys.readouterr().err
    with pytest.raises(SystemExit, match="already holds files"):
        reproduce("+changes.lwen_plus.model.waves=64", root=root)
    with pytest.raises(SystemExit, match="already holds files"):
        reproduce("seeds=2", root=root)
    reproduce("+changes.lwen_plus.model.waves=64", "overwrite=true", root=root)
    sheet = root / "weight_data.csv"
    sheet.write_text(sheet.read_text().replace(".5", ".6"))
    assert reproduce("overwrite=true", root=root) != first and len(list(tmp_path.glob("runs/*"))) == 3


def test_an_interrupted_table_goes_on(reproduce, tmp_path, monkeypatch):
    def save_and_stop(*arguments, save=loop.save_resume):
        save(*arguments)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(loop, "save_resume", save_and_stop)
        reproduce("+changes.all.train.validations=2")
    assert reproduce("+changes.all.train.validations=2")[0]["MAE kg"]
    assert [json.loads(path.read_text())["resumed_from_step"] for path in tmp_path.glob("runs/*/metrics.json")] == [4]


def test_a_failed_run_spoils_only_its_row(reproduce, tmp_path):
    bad = [
        {"labels": {"Method": "wild"}, "train": f"{PLUS} train.learning_rate=1e6"},
        {"labels": {"Method": "typo"}, "train": "model=lwne"},
    ]
    with pytest.raises(SystemExit, match=r"wild: Training diverged(.|\n)*Did you mean lwen(.|\n)*failed: 2"):
        reproduce(table=TABLE | {"rows": bad + TABLE["rows"]})
    table = rows(tmp_path / "out" / "mine.csv")
    assert [(row["Note"][:6], bool(row["MAE kg"])) for row in table] == [("failed", False)] * 2 + [("", True)] * 2


def test_real_masks_get_the_lines_that_they_can(command, shared_data, tmp_path):
    blocks = {
        name: {"split": "unseen", "contour": contour} for name, contour in (("published", "model=cien"), ("own", ""))
    }
    lines = [TABLE["rows"][1], {"labels": {"Method": "ResNet"}, "train": "model=resnet"}]
    (tmp_path / "t.yaml").write_text(yaml.safe_dump(TABLE | {"blocks": blocks, "rows": lines}))
    words = "data=masks", f"data.root={shared_data / 'weighed-masks'}", "data.folds=4", "train.steps=5"
    command("reproduce", *words, table=tmp_path / "t.yaml", runs_dir=tmp_path / "runs", output_dir=tmp_path / "out")
    mean, resnet = rows(tmp_path / "out" / "t.csv")
    assert float(mean["MAE a frame"]) == pytest.approx(11.61, abs=0.01) and mean["Split"] == "by day"
    assert resnet["Note"] == "not run: the data has no photos" and "real data 'weighed-masks'" in mean["Caption"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"columns": ["mape", "maee"]}, "Did you mean mae"),
        ({"rows": [{"trian": PLUS}]}, "Did you mean train"),
        ({"rows": "lwen"}, "is not a table"),
        ({"figures": [{"name": "../up", "kind": "dataset", "title": ""}]}, "name is a path"),
    ],
)
def test_a_mistake_in_a_table_is_named(reproduce, change, message):
    with pytest.raises(SystemExit, match=message):
        reproduce(table=TABLE | change)
