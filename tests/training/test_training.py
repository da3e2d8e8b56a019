import json
import shutil
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from livestock_weight.commands.config import FOLDER
from livestock_weight.tasks.base import Validation
from livestock_weight.tasks.regression import Regression
from livestock_weight.training import loop
from livestock_weight.training.devices import exempt_strided_layers
from livestock_weight.training.optimisers import Muon
from livestock_weight.training.settings import TrainSettings

# `reproduce` trains these in its own test, and the baselines' tests export them or a sibling.
ELSEWHERE = ("lwen_wide", "mobilenet_1d")
OF_PENS = ("cien", "lwen", "mlp", "mobilenet", "resnet")  # each other paper's models have tests of their own
MODELS = sorted(path.stem for path in (FOLDER / "model").glob("*.yaml") if path.stem.startswith(OF_PENS))
MODELS = [name for name in MODELS if name not in ELSEWHERE]


def metrics(folder):
    return json.loads((folder / "metrics.json").read_text())


@pytest.mark.parametrize("words", [[name] for name in MODELS] + [["cien", "model.neck.deformable=true"]], ids=" ".join)
def test_every_model_trains_exports_and_is_scored(command, tmp_path, words):
    command("train", f"model={words[0]}", *words[1:], "budget=smoke", "train.steps=2", output_dir=tmp_path)
    written = {path.name for path in tmp_path.iterdir()}
    assert written >= {"config.yaml", "run.json", "model.safetensors", "model.onnx", "tensorboard", "figures"}
    scores = metrics(tmp_path)
    assert (scores["step"], scores["split"], scores["simulated"], scores["budget"]) == (2, "test", True, "smoke")
    assert scores["leaks"]["animals"] > 0 and scores["leaks"]["animals_seen"] == 0


@pytest.mark.parametrize(("model", "words"), [("cien", ["task.input_size=128", "train.batch_size=2"]), ("lwen", [])])
def test_the_papers_recipe_runs(command, tmp_path, model, words):
    short = "train.steps=2", "train.validations=1", "data.pen.groups=4", "data.pen.days=3", "data.pen.frames_per_day=2"
    command("train", f"model={model}", "budget=paper", *short, *words, output_dir=tmp_path)
    assert (metrics(tmp_path)["budget"], metrics(tmp_path)["step"]) == ("paper", 2)


def test_cien_fast_learns_and_draws_curves(contour_run):
    assert metrics(contour_run)["mask_ap50"] > 70
    tags = EventAccumulator(str(contour_run / "tensorboard")).Reload().Tags()
    assert {"train/loss", "val/mask_ap"} <= set(tags["scalars"]) and tags["images"] == ["val/picture"]


def test_cien_learns(train, tmp_path):
    train("cien", tmp_path, "train.steps=350", "task.augment.crop=96", "train.validations=1")
    assert metrics(tmp_path)["mask_ap50"] > 30


def test_weight_models_beat_the_area_law_on_unseen_pigs(train, weight_run, tmp_path):
    for run in (weight_run, train("lwen", tmp_path, "train.steps=100")):
        errors = {method: each["mae"] for method, each in metrics(run)["per_frame"].items()}
        assert errors["model"] < errors["area_law"] < errors["mean"]


def test_lwen_plus_beats_the_area_law_on_real_pigs(command, shared_data, tmp_path):
    root = shared_data / "weighed-masks"
    command("train", "model=lwen_plus", "data=masks", f"data.root={root}", "data.folds=4", output_dir=tmp_path)
    scores = metrics(tmp_path)
    assert (scores["instances"], scores["leaks"]["days_seen"]) == (424, 0)
    assert scores["per_frame"]["model"]["mae"] < 0.85 * scores["per_frame"]["area_law"]["mae"]


def test_the_best_checkpoint_is_kept_not_the_last(train, tmp_path, monkeypatch):
    merits, states = iter([1.0, 3.0, 2.0]), []

    def validate(_, model, __):
        states.append(model.law.detach().clone())
        return Validation(next(merits), {}, None)

    monkeypatch.setattr(Regression, "validate", validate)
    train("lwen_plus", tmp_path, "train.steps=30", "train.validations=3")
    kept = load_file(tmp_path / "model.safetensors")["law"]
    assert [torch.equal(kept, state) for state in states] == [False, True, False]


@pytest.mark.parametrize("model", ["lwen_plus", "cien_fast"])
def test_a_resumed_run_ends_with_the_same_weights(train, tmp_path, monkeypatch, model):
    words, save = (
        ("train.steps=6", "train.validations=2", "task.validation_frames=2")[: 2 + ("cien" in model)],
        loop.save_resume,
    )
    whole = train(model, tmp_path / "whole", *words)

    def save_and_stop(*arguments):
        save(*arguments)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(loop, "save_resume", save_and_stop)
        train(model, tmp_path / "broken", *words)
    with pytest.raises(SystemExit, match="seed was 0 and is now 1"):
        train(model, tmp_path / "broken", *words, "resume=true", "seed=1")
    resumed = train(model, tmp_path / "broken", *words, "resume=true")
    assert metrics(resumed)["resumed_from_step"] == 3
    weights = [load_file(run / "resume.safetensors") for run in (whole, resumed)]
    torch.testing.assert_close(*weights, rtol=0, atol=0)


def test_a_finished_run_is_not_overwritten(train, weight_run):
    before = {path: path.read_bytes() for path in Path(weight_run).iterdir() if path.is_file()}
    with pytest.raises(SystemExit, match="already holds files"):
        train("lwen_plus", weight_run)
    assert all(path.read_bytes() == content for path, content in before.items())


def test_resuming_leaves_a_finished_run_as_it_is(train, weight_run, tmp_path):
    run = shutil.copytree(weight_run, tmp_path / "run", ignore=shutil.ignore_patterns("resume.*"))
    before = {path: path.read_bytes() for path in run.rglob("*") if path.is_file()}
    train("lwen_plus", run, "train.steps=200", "resume=true")
    assert {path: path.read_bytes() for path in run.rglob("*") if path.is_file()} == before


def test_a_diverging_run_stops_without_a_checkpoint(train, tmp_path):
    with pytest.raises(SystemExit, match=r"diverged at step .* on sim_pen_g.*png"):
        train("lwen_plus", tmp_path, "train.learning_rate=1e6")
    assert not (tmp_path / "model.safetensors").exists()


def test_missing_imagenet_weights_get_a_remedy(command, pen, tmp_path, monkeypatch):
    def offline(*_, **__):
        raise ConnectionError

    monkeypatch.setattr("timm.models._builder.load_pretrained", offline)
    with pytest.raises(SystemExit, match=r"could not be downloaded(.|\n)*train\.pretrained=false"):
        command("train", "model=cien", f"data.root={pen}", output_dir=tmp_path)
    assert not any(tmp_path.iterdir())


def test_the_schedule_fits_the_clock_and_the_papers_milestones():
    timed = TrainSettings(1, "adamw", 1.0, {}, max_minutes=2)
    assert [timed.rate_factor(timed.progress(5, None, seconds)) for seconds in (0, 30, 120)] == [1, 0.75, 0]
    paper = TrainSettings(128, "adam", 1e-3, {}, epochs=400, warmup=0.025, milestones=[0.2, 0.4, 0.6, 0.8])
    assert paper.total_steps(1280) == 4000
    assert [paper.rate_factor(epoch / 400) for epoch in (0, 10, 80, 399)] == pytest.approx([0.1, 1, 0.1, 1e-4])


@pytest.mark.parametrize("shape", [(16, 48), (48, 16), (32, 16, 3, 3)])
def test_muon_steps_along_the_gradients_polar_factor(shape):
    torch.manual_seed(0)
    parameter = torch.nn.Parameter(torch.zeros(shape))
    parameter.grad = torch.randn(shape)
    Muon([parameter], 0.1, 0).step()
    left, _, right = torch.linalg.svd(parameter.grad.flatten(1), full_matrices=False)
    assert torch.cosine_similarity(parameter.flatten(), -(left @ right).flatten(), 0) > 0.97


def test_bfloat16_gives_the_gradient_of_a_strided_layer_on_one_cell():
    layer, cell = torch.nn.Conv2d(256, 256, 3, 2, 1, bias=False), torch.ones(2, 256, 1, 1)
    exempt_strided_layers(layer)
    with torch.autocast("cpu", torch.bfloat16):
        layer(cell).float().sum().backward()
    assert (
        layer.weight.grad[0, 0].tolist() == [[0, 0, 0], [0, 2, 0], [0, 0, 0]] and layer.weight.grad.sum() == 2 * 256**2
    )


def test_a_training_with_no_end_is_refused():
    with pytest.raises(ValueError, match="no end"):
        TrainSettings(1, "adamw", 1.0, {})


def test_evaluate_keeps_a_runs_split_when_its_data_is_named_again(command, pen, tmp_path):
    data = "data=lisap", f"data.root={pen}"
    words = "model=lwen_plus", "train.steps=2", "data.split_seed=3", "export=false"
    command("train", *data, *words, output_dir=tmp_path / "run")
    command("evaluate", *data, run=tmp_path / "run", output_dir=tmp_path / "again")
    assert metrics(tmp_path / "again")["per_frame"] == metrics(tmp_path / "run")["per_frame"]
