import csv
import json

import numpy as np
import pytest


@pytest.fixture
def sweep(command, pen, tmp_path, capsys):
    def run(*words):
        try:
            command("train", "-m", "model=lwen_plus", f"data.root={pen}", "export=false", *words, output_dir=tmp_path)
        finally:
            run.printed = capsys.readouterr().out

    return run


def summary(printed):
    with open(f"{printed.split('The summary is in ')[1].strip()}/summary.csv", encoding="utf-8") as file:  # noqa: PTH123
        return list(csv.DictReader(file))


def test_a_sweep_ends_with_its_runs_ranked_by_validation(sweep, tmp_path):
    sweep("task.closed_form=0,100", "seed=0,1", "train.steps=2")
    runs = [json.loads((tmp_path / name / "metrics.json").read_text()) for name in "0123"]
    best, worst = summary(sweep.printed)
    assert [run["seed"] for run in runs] == [0, 1, 0, 1]
    assert (best["Settings"], worst["Settings"]) == ("task.closed_form=100", "task.closed_form=0")
    assert float(best["MAE kg a frame, on test"]) == pytest.approx(
        np.mean([run["per_frame"]["model"]["mae"] for run in runs[2:]]), abs=1e-5
    )


def test_every_failed_run_is_reported_and_the_rest_are_ranked(sweep):
    with pytest.raises(SystemExit, match=r"optimiser=sgd: Unknown(.|\n)*optimiser=lion: Unknown(.|\n)*2 of 3 runs"):
        sweep("train.optimiser=sgd,adam,lion", "train.steps=2")
    assert [row["Settings"] for row in summary(sweep.printed)] == ["train.optimiser=adam"]


def test_the_slurm_launcher_in_its_local_mode(sweep):
    sweep("hydra/launcher=submitit_local", "seed=0,1", "train.steps=2")
    assert [row["Seeds"] for row in summary(sweep.printed)] == ["2"]


def test_pointnet_is_ranked_by_its_own_score(command, tmp_path, capsys):
    command("train", "-m", "model=pointnet", "budget=smoke", "train.steps=2", "seed=0,1", output_dir=tmp_path)
    scores = [json.loads((tmp_path / name / "metrics.json").read_text())["miou"] for name in "01"]
    (row,) = summary(capsys.readouterr().out)
    assert float(row["Mean IoU, on test"]) == pytest.approx(np.mean(scores), abs=1e-4)
