import csv
import json
from dataclasses import replace

import numpy as np
import pytest
import torch
from PIL import Image
from safetensors.torch import load_file

from livestock_weight import Weigher
from livestock_weight.data.images import read_frame
from livestock_weight.data.outlines import box_ring
from livestock_weight.data.readers import read_dataset
from livestock_weight.reports.gate_scores import score_gates
from livestock_weight.tasks.decoding import Animal
from livestock_weight.tasks.gate import box_of

SMALL = "mobilenetv2_050.lamb_in1k"
pytestmark = pytest.mark.xdist_group("pmem")


@pytest.fixture(scope="module")
def tables(command, aisle, tmp_path_factory):
    """With one small backbone for the paper's three, so that rows share their runs."""
    folder = tmp_path_factory.mktemp("pmem")
    changes = [f"+changes.pmem_{name}.model.backbone={SMALL}" for name in ("mask", "keypoints", "weight")]
    keys = {"table": "pmem", "budget": "smoke", "runs_dir": folder / "runs", "output_dir": folder / "out"}
    command("reproduce", "data=aisle", f"data.root={aisle}", *changes, **keys)
    return folder


@pytest.fixture(scope="module")
def runs(tables):
    return {folder.name.rpartition("-")[0]: folder for folder in (tables / "runs").iterdir()}


def test_pmems_tables_and_figures_are_made(tables):
    for name, column, last in (("2", "Mask AP", "91.04"), ("3", "Keypoint AP", "89.59"), ("5", "RMSE kg", "3.52")):
        with (tables / "out" / f"pmem-{name}.csv").open(encoding="utf-8") as file:
            rows = list(csv.DictReader(file))
        assert all(row[column] and row["Seconds a frame"] and "simulated data" in row["Caption"] for row in rows)
        assert rows[2][f"{column} (paper)"] == last
    assert "| PMEM | keypoints |" in (tables / "out" / "pmem-gate.md").read_text()
    for number in (3, 4, 11, 13, 14, 15, 16, 17, 18):
        assert np.asarray(Image.open(tables / "out" / f"pmem-figure-{number}.png")).std() > 10


def test_a_backbone_is_passed_on_with_what_it_has_seen(command, runs, pen, tmp_path):
    words = "model=pmem_weight", "data=simulated", f"data.root={pen}", "budget=smoke", "train.learning_rate=1e-12"
    source = runs["pmem_keypoints"]
    out = command("train", *words, f"model.backbone={SMALL}", init_from=source, output_dir=tmp_path / "next")
    before, after = (load_file(run / "model.safetensors") for run in (source, out))
    for name in (name for name in after if name.startswith("backbone.") and name.endswith("weight")):
        torch.testing.assert_close(after[name], before[name], atol=1e-7, rtol=0)
    seen = [set(json.loads((run / "run.json").read_text())["seen"]["images"]) for run in (source, out)]
    assert seen[0] < seen[1]
    with pytest.raises(SystemExit, match=f"has {SMALL}, and this model has no backbone"):
        command("train", "model=lwen_plus", f"data.root={pen}", init_from=source, output_dir=tmp_path / "other")


def test_missing_keypoints_get_a_message(command, runs, pen, tmp_path):
    with pytest.raises(SystemExit, match="no keypoints"):
        command("train", "model=pmem_keypoints", "data=simulated", f"data.root={pen}", output_dir=tmp_path / "a")
    with pytest.raises(SystemExit, match="No animal in the split to score has keypoints"):
        command("evaluate", "data=simulated", f"data.root={pen}", run=runs["pmem_keypoints"], output_dir=tmp_path / "b")
    with pytest.raises(SystemExit, match="where a keypoints run is needed"):
        command("predict", contour=runs["cien_fast"], keypoints=runs["lwen"], source=pen / "Test")


def test_predict_names_the_gate_as_the_cause(command, runs, aisle, tmp_path):
    keys = {"contour": runs["cien_fast"], "weight": runs["lwen"], "keypoints": runs["pmem_keypoints"], "min_score": 0}
    command("predict", **keys, source=min(aisle.glob("test/*")), output_dir=tmp_path)
    coco = json.loads((tmp_path / "instances.json").read_text())
    assert coco["categories"][0]["keypoints"] == ["head", "neck", "back", "rump", "tail"]
    assert {(each["rejected"], each["weight_kg"]) for each in coco["annotations"]} == {("keypoints", None)}


def test_evaluate_gives_the_error_with_and_without_the_gate(command, runs, tmp_path, capsys):
    keys = {"run": runs["lwen"], "keypoints": runs["pmem_keypoints"], "output_dir": tmp_path}
    with pytest.raises(SystemExit, match="keypoints= needs contour="):
        command("evaluate", **keys)
    command("evaluate", contour=runs["cien_fast"], **keys)
    metrics = json.loads((tmp_path / "metrics.json").read_text())
    assert list(metrics["gates"]) == ["none", "keypoints", "outline"]
    assert metrics["keypoint_leaks"]["animals_seen"] == 0 < metrics["keypoint_leaks"]["animals"]
    assert "keypoints and outline" in capsys.readouterr().out


def test_with_true_outlines_and_keypoints_each_gate_lowers_the_error(command, runs, aisle, tmp_path):
    command("train", "model=lwen_plus", "data=aisle", f"data.root={aisle}", "train.steps=100", output_dir=tmp_path)
    frames = read_dataset("coco", aisle).splits["train"]
    labels = {read_frame(frame).tobytes(): [each for each in frame.labels if not each.crowd] for frame in frames}

    def oracle(make):
        return lambda photos, _: [[make(label) for label in labels[photo.tobytes()]] for photo in photos]

    def keypoints(label):
        return Animal(box_ring(*box_of(label.outline)), 1.0, keypoints=label.keypoints[:, [0, 1, 2, 2]] / [1, 1, 2, 2])

    plain = replace(
        Weigher.load(runs["cien_fast"], tmp_path), outliner=oracle(lambda label: Animal(label.outline, 1.0))
    )
    gated, own = score_gates(replace(plain, keypoints=oracle(keypoints)), frames), score_gates(plain, frames)
    assert (gated["keypoints"]["whole_weighed"], gated["keypoints"]["others_weighed"]) == (100, 0)
    assert max(gated["keypoints"]["rmse"], own["outline"]["rmse"]) < own["none"]["rmse"] / 3
    assert own["outline"]["whole_weighed"] > 60


def test_pmem_is_benchmarked_beside_ours(command, runs, tmp_path):
    pmem = f"[{runs['pmem_mask']},{runs['pmem_keypoints']},{runs['pmem_weight']}]"
    keys = {"contour": runs["cien_fast"], "weight": runs["lwen_plus"], "pmem": pmem, "seconds": 0.01}
    command("benchmark", "sections=[]", **keys, output_dir=tmp_path)
    theirs, ours = json.loads((tmp_path / "benchmark.json").read_text())["aisle"]
    assert theirs["models"] == "pmem_mask + pmem_keypoints + pmem_weight" and "simulated" in ours["data"]
    assert ours["speed_up"] == theirs["time"]["median_ms"] / ours["time"]["median_ms"]
