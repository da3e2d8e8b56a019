"""Runs against kills, full disks, rivals and other people's folders."""

import json
import multiprocessing
import os
import random
import resource
import shutil
import signal
import time
from pathlib import Path

import numpy as np
import pytest
from safetensors.torch import load_file

from livestock_weight import Weigher, read_image
from livestock_weight.commands.cli import run
from livestock_weight.files import exclusive
from livestock_weight.training import loop

FORMAT_1 = Path(__file__).resolve().parents[1] / "fixtures" / "format-1"
SHORT = "train.steps=40", "train.validations=4", "export=false"


def metrics(folder):
    return json.loads((folder / "metrics.json").read_text())


def after_step(monkeypatch, step, act):
    def seed(*arguments, calls=iter(range(10**6)), original=loop._seed_step):  # noqa: B008
        if next(calls) == step:
            act()
        original(*arguments)

    monkeypatch.setattr(loop, "_seed_step", seed)


def test_sigkill_at_twenty_random_moments(pen, tmp_path, moments=20):
    """One run is killed again and again. The children are forked from a server that has done the slow imports."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(
        ["livestock_weight.training.session", "livestock_weight.commands.train", "timm", "torch._dynamo"]
    )
    small = "task.augment.crop=64", "train.batch_size=2", "task.validation_frames=2", "model.max_animals=2"
    words = [
        f"data.root={pen}",
        "train.pretrained=false",
        "train.steps=120",
        "train.validations=30",
        "export=false",
        *small,
    ]

    def start(name):
        child = context.Process(target=run, args=("train", [*words, "resume=true", f"output_dir={tmp_path / name}"]))
        child.start()
        return child

    began = time.monotonic()
    start("whole").join()
    whole, rng, steps = time.monotonic() - began, random.Random(0), set()
    for _ in range(moments):
        child, state = start("killed"), tmp_path / "killed" / "resume.safetensors"
        saved = state.stat().st_mtime_ns if state.exists() else None
        # Some kills fall while it starts up, and the others just after a save.
        while (
            rng.random() < 0.99 and child.is_alive() and (state.stat().st_mtime_ns if state.exists() else None) == saved
        ):
            time.sleep(0.02)
        time.sleep(rng.uniform(0, whole / 50))
        child.kill()
        child.join()
        steps.add(state.exists() and state.stat().st_mtime_ns)
    start("killed").join()
    assert len(steps) > 3 and metrics(tmp_path / "killed")["resumed_from_step"] > 0
    for name in ("model.safetensors", "resume.safetensors"):
        first, second = (load_file(tmp_path / run / name) for run in ("whole", "killed"))
        assert first.keys() == second.keys() and all(first[key].equal(second[key]) for key in first)
    assert not list(tmp_path.glob("killed/.*"))


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_saves_the_step_in_hand_and_leaves(train, tmp_path, monkeypatch, number):
    with monkeypatch.context() as patch, pytest.raises(SystemExit, match="130"):
        after_step(patch, 12, lambda: os.kill(os.getpid(), number))
        train("lwen_plus", tmp_path, *SHORT)
    assert metrics(train("lwen_plus", tmp_path, *SHORT, "resume=true"))["resumed_from_step"] == 13


def test_a_timed_run_resumes_with_its_remaining_time(train, tmp_path, monkeypatch):
    now, timed = [0.0], ("train.max_minutes=1", "export=false")
    monkeypatch.setattr(loop, "time", type("Clock", (), {"monotonic": staticmethod(lambda: now[0])}))

    def tick(*_):
        now[0] += 1
        if now[0] == 45:
            signal.raise_signal(signal.SIGTERM)

    monkeypatch.setattr(loop, "_seed_step", tick)
    with pytest.raises(SystemExit):
        train("lwen_plus", tmp_path, *timed)
    now[0] = 5000
    scores = metrics(train("lwen_plus", tmp_path, *timed, "resume=true"))
    assert (scores["resumed_from_step"], scores["step"], scores["seconds"]) == (45, 60, 60)


def test_a_full_disk_leaves_the_last_good_checkpoint(train, tmp_path, monkeypatch):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)

    def save_on_a_full_disk(*arguments, save=loop.save_resume):
        if arguments[-1].step > 10:
            resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, limits[1]))
        try:
            save(*arguments)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)

    with monkeypatch.context() as patch, pytest.raises(SystemExit, match="free space"):
        patch.setattr(loop, "save_resume", save_on_a_full_disk)
        train("lwen_plus", tmp_path, *SHORT)
    assert metrics(train("lwen_plus", tmp_path, *SHORT, "resume=true"))["resumed_from_step"] == 10


def test_two_trainings_cannot_share_a_folder(train, tmp_path):
    with exclusive(tmp_path), pytest.raises(SystemExit, match="Another process is writing"):
        train("lwen_plus", tmp_path, "resume=true")


def test_resuming_names_what_changed_but_lets_the_data_move(command, pen, tmp_path, monkeypatch):
    def train(root, *words):
        command(
            "train", "model=lwen_plus", f"data.root={root}", *SHORT, *words, resume=True, output_dir=tmp_path / "run"
        )

    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        after_step(patch, 2, lambda: signal.raise_signal(signal.SIGINT))
        train(pen)
    with pytest.raises(SystemExit, match=r"model\.waves was 512 and is now 64"):
        train(pen, "model.waves=64")
    moved = shutil.copytree(pen, tmp_path / "moved")
    (moved / "weight_data.csv").write_text((pen / "weight_data.csv").read_text().replace(".5", ".6"))
    with pytest.raises(SystemExit, match="the labels, their images or their split differ"):
        train(moved)
    shutil.copy(pen / "weight_data.csv", moved)
    train(moved)
    assert metrics(tmp_path / "run")["resumed_from_step"] == 3


@pytest.mark.parametrize("words", [["evaluate", "split=tset"], ["train", "data.folds=2", "train.optimiser=sgd"]])
def test_a_typo_beside_overwrite_loses_nothing(command, pen, weight_run, tmp_path, words):
    if words[0] == "train":
        keys, folder = {"model": "lwen_plus", "data.root": pen}, shutil.copytree(weight_run, tmp_path / "old")
    else:
        keys, folder = {"run": weight_run}, command("evaluate", run=weight_run, output_dir=tmp_path / "old")
    before = set(folder.rglob("*"))
    with pytest.raises(SystemExit, match="Unknown"):
        command(*words, **keys, output_dir=folder, overwrite=True)
    assert set(folder.rglob("*")) == before


@pytest.mark.parametrize(
    ("part", "change", "message"),
    [
        ("model", {"_target_": "pathlib.Path.touch"}, "describes no model"),
        ("model", {"architecture": "${oc.env:HOME}"}, r"Unknown architecture '\$\{oc.env:HOME\}'"),
        ("data", {"root": None, "pen": {"../../outside": 1}}, "not a simulator's keys"),
    ],
)
def test_nothing_in_a_run_folder_is_run_or_followed(command, weight_run, tmp_path, part, change, message):
    copy = shutil.copytree(weight_run, tmp_path / "run")
    card = json.loads((copy / "run.json").read_text())
    (copy / "run.json").write_text(json.dumps(card | {part: card[part] | change}))
    with pytest.raises(SystemExit, match=message):
        command("evaluate", run=copy, runtime="torch", output_dir=tmp_path / "out")


def test_a_python_tag_in_a_runs_config_is_not_followed(train, weight_run, tmp_path):
    copy = shutil.copytree(weight_run, tmp_path / "run")
    (copy / "config.yaml").write_text(f"!!python/object/apply:os.mkdir ['{tmp_path / 'made'}']")
    with pytest.raises(SystemExit, match=r"config\.yaml is damaged"):
        train("lwen_plus", copy, "resume=true")
    assert not (tmp_path / "made").exists()


@pytest.mark.parametrize("runtime", ["onnx", "torch"])
def test_run_folders_of_format_1_give_the_predictions_that_they_gave(runtime):
    """These folders are never made again: a later format has to open them as they are."""
    expected = json.loads((FORMAT_1 / "expected.json").read_text())
    weigher = Weigher.load(FORMAT_1 / "contour", FORMAT_1 / "weight", runtime=runtime, device="cpu")
    animals = weigher(read_image(FORMAT_1 / "frame.png"))
    assert [animal.weight_kg for animal in animals] == pytest.approx(expected["weights"], rel=1e-3) and any(
        expected["weights"]
    )
    assert np.abs(np.array([animal.contour for animal in animals]) - expected["contours"]).max() < 0.05
    assert weigher.intervals.half_width == pytest.approx(expected["half_width"], rel=0.02)
