import csv
import json
import shlex
from types import SimpleNamespace

import numpy as np
import pytest

from livestock_weight.experiments import tuning
from livestock_weight.experiments.search_space import parse_space
from livestock_weight.training import loop, session

SOWS = (
    "data=sows",
    "budget=smoke",
    "data.sows.frames_per_sow=1",
    "train.steps=2",
    "train.validations=2",
    "task.closed_form=0",
)
RATES = "model=cnn_vit_lvit_iru", *SOWS, "+search.train.learning_rate=1e-4..1e-2"
pytestmark = pytest.mark.xdist_group("backfat")


def trials(folder):
    with (folder / "trials.csv").open(newline="") as file:
        return list(csv.DictReader(file))


def test_the_papers_search_sees_no_test_sow_and_its_command_repeats_the_best(command, tmp_path, monkeypatch, capsys):
    given, train_run = [], session.train_run
    with monkeypatch.context() as patch:
        patch.setattr(session, "train_run", lambda *all_: given.append(all_[1]) or train_run(*all_))
        found = trials(command("tune", *SOWS, trials=2, output_dir=tmp_path / "a b?"))
    widths = [found[0][f"model.{key}"] for key in ("kernels1", "kernels2", "kernels3", "kernels4", "features")]
    assert widths == ["128", "32", "256", "256", "128"]  # the paper's Table 4 goes first
    best = json.loads((tmp_path / "a b?" / "best.json").read_text())
    assert best["command"] in capsys.readouterr().out
    run = command(*shlex.split(best["command"])[1:], export="false", output_dir=tmp_path / "run")
    scores = json.loads((run / "metrics.json").read_text())
    assert -scores["best_merit"] == pytest.approx(min(float(each["validation"]) for each in found))
    seen = {each.labels[0].animal_id for data in given for frames in data.splits.values() for each in frames}
    tested = {each["animal_id"] for each in scores["sows"]}
    assert (len(seen), len(tested), seen & tested) == (18, 2, set())


def test_a_search_that_is_cut_off_ends_as_an_unbroken_one(command, tmp_path, monkeypatch):
    whole, saves, save = trials(command("tune", *RATES, trials=2, output_dir=tmp_path / "whole")), [], loop.save_resume

    def save_and_die(*arguments):
        save(*arguments)
        saves.append(arguments[-1].step)
        if len(saves) == 3:
            raise SystemExit  # which nothing handles, as with a kill

    monkeypatch.setattr(loop, "save_resume", save_and_die)
    with pytest.raises(SystemExit):
        command("tune", *RATES, trials=2, output_dir=tmp_path / "broken")
    with pytest.raises(SystemExit, match="started with other settings"):
        command("tune", *RATES, seed=1, resume="true", output_dir=tmp_path / "broken")
    assert trials(command("tune", *RATES, trials=2, resume="true", output_dir=tmp_path / "broken")) == whole
    assert saves == [1, 2] * 2  # no step was taken twice


def test_a_diverging_trial_costs_only_itself(command, tmp_path):
    command("tune", *RATES[:-1], "+search.train.learning_rate=[1e-3,1e30]", trials=4, output_dir=tmp_path)
    outcomes = {(each["train.learning_rate"], each["state"], "diverged" in each["error"]) for each in trials(tmp_path)}
    assert outcomes == {("0.001", "complete", False), ("1e+30", "fail", True)}


def test_the_search_prunes_trials_that_are_behind_the_median(tmp_path):
    def merit(recipe, _, report):
        for step in (1, 2, 3):
            report(step, value := -abs(np.log10(recipe["train.learning_rate"]) + 3))
        return value

    space, judge = parse_space({"train.learning_rate": "1e-6..1"}), SimpleNamespace(merit=merit, data="")
    found = tuning.Search({"seed": 0}, dict, space, judge, tmp_path, True).run(9)
    for trial in found:
        earlier = [each.value for each in found[: trial.number] if each.state.name == "COMPLETE"]
        assert (trial.state.name == "PRUNED") == (len(earlier) >= 3 and trial.value < np.median(earlier))
    assert {each.state.name for each in found} == {"PRUNED", "COMPLETE"}


def test_a_model_with_no_space_of_its_own_gets_the_usual_one(command, pen, tmp_path):
    words = f"data.root={pen}", "train.steps=4", "task.closed_form=100", "train.warmup=0.0"
    found = trials(command("tune", "model=lwen_plus", *words, trials=1, output_dir=tmp_path))
    assert list(found[0])[2:] == ["validation", "train.learning_rate", "train.weight_decay", "error"]


def test_a_model_of_measurements(command, tmp_path):
    random = np.random.default_rng(0)
    girths, lengths = random.uniform(150, 200, (2, 30))
    weights = girths**2 * lengths / 11000 * random.normal(1, 0.02, 30)
    table = np.column_stack([girths, lengths, weights])
    np.savetxt(tmp_path / "herd.csv", table, "%.1f", ",", header="heart_girth_cm,body_length_cm,weight_kg", comments="")
    command("tune", "data=table", f"data.root={tmp_path / 'herd.csv'}", trials=2, output_dir=tmp_path / "out")
    best = json.loads((tmp_path / "out" / "best.json").read_text())
    assert best["validation"] < 0.04 * weights.mean() and "data.fold=0" in best["command"]


@pytest.mark.parametrize(
    ("word", "message"),
    [
        ("+search.train.learning_rte=1..2", "Did you mean train.learning_rate"),
        ("+search.model.width=8..4", "neither a range nor a list"),
        ("+search.data.split_seed=0..9", "cannot be searched"),
        ("+search.train.steps=1..9", "both set and searched"),
        ("data.folds=3", "a search would see it"),
    ],
)
def test_mistakes(command, tmp_path, word, message):
    with pytest.raises(SystemExit, match=message):
        command("tune", *SOWS, word, output_dir=tmp_path / "out")
    assert not (tmp_path / "out").exists()
