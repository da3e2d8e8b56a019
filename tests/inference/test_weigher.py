import json
import shutil
import subprocess
import sys

import cv2
import numpy as np
import pytest
import shapely

from livestock_weight import UserError, Weigher, read_image
from livestock_weight.benchmark.inputs import bent_bodies
from livestock_weight.inference import export
from livestock_weight.inference.runtimes import OnOnnx, load_network
from livestock_weight.training.run import Run


@pytest.fixture(scope="module")
def weigher(contour_run, weight_run):
    return Weigher.load(contour=contour_run, weight=weight_run)


@pytest.fixture(scope="module")
def frames(pen):
    return [read_image(path) for path in sorted(pen.glob("Test/*.png"))[:8]]


def weights(batches):
    return [animal.weight_kg for animals in batches for animal in animals if not animal.rejected]


def test_animals_have_simple_outlines_in_frame_pixels(weigher, frames):
    assert isinstance(weigher.outliner.network, OnOnnx)
    animals = [animal for frame in frames for animal in weigher(frame)]
    assert len(animals) > len(frames)
    for animal in animals:
        assert shapely.box(0, 0, 256, 192).covers(shapely.Polygon(animal.contour)) and animal.score >= 0.3
        assert shapely.LinearRing(animal.contour).is_simple and (animal.weight_kg is None) == bool(animal.rejected)


def test_runtimes_and_batches_agree(weigher, frames, contour_run, weight_run):
    on_torch = Weigher.load(contour_run, weight_run, runtime="torch", device="cpu")
    on_torch.outliner.network.on_gpu = True  # so that the frames go through together, as they do there
    assert weights(on_torch.batch(frames)) == pytest.approx(weights(map(weigher, frames)), rel=1e-3)


def test_the_same_view_at_another_resolution_weighs_the_same(weigher, frames):
    large = [cv2.resize(frame, None, fx=4, fy=4, interpolation=cv2.INTER_NEAREST) for frame in frames]
    assert weights(weigher.batch(large)) == pytest.approx(weights(weigher.batch(frames)), rel=0.01)


def test_another_aspect_ratio_is_refused_unless_only_outlines_are_wanted(weigher, frames, contour_run):
    with pytest.raises(UserError, match=r"256x144 \(aspect ratio 1.778\).*256x192"):
        weigher(frames[0][:144])
    assert set(weights(Weigher.load(contour_run).batch([frame[:144] for frame in frames]))) == {None}


def test_an_empty_pen_has_no_animals(weigher):
    assert weigher(np.full((192, 256, 3), 90, np.uint8)) == []


@pytest.mark.parametrize("frame", [np.zeros((192, 256), np.uint8), np.zeros((192, 256, 3)), "a.png"])
def test_what_is_not_a_frame_is_named(weigher, frame):
    with pytest.raises(UserError, match="RGB uint8"):
        weigher(frame)


@pytest.mark.parametrize("animals", [0, 1, 70])
def test_a_weight_export_takes_any_number_of_animals(weight_run, animals):
    arrays = bent_bodies(70, points=37)[:animals], np.full((animals, 2), [768, 576], np.float32)
    on_onnx, on_torch = (load_network(Run.open(weight_run), name, "cpu")(*arrays)[0] for name in ("onnx", "torch"))
    assert on_onnx.shape == (animals,) and on_onnx == pytest.approx(on_torch, rel=1e-3)


def test_an_export_runs_on_onnx_runtime_numpy_and_opencv_alone(
    command, weigher, frames, contour_run, weight_run, tmp_path
):
    for name, run in (("contour", contour_run), ("weight", weight_run)):
        command("export", run=run, output_dir=tmp_path / name)
    np.save(tmp_path / "frames.npy", frames)
    before = {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*")}
    program = """
import sys
sys.modules.update(dict.fromkeys("torch timm scipy shapely PIL yaml hydra rich safetensors pycocotools".split()))
import numpy
from livestock_weight import Weigher
weigher = Weigher.load("contour", "weight")
print([animal.weight_kg for frame in numpy.load("frames.npy") for animal in weigher(frame) if animal.weight_kg])
"""
    printed = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path)
    assert json.loads(printed) == pytest.approx(weights(weigher.batch(frames)))
    assert {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*")} == before


@pytest.mark.parametrize("run", ["contour_run", "weight_run"])
def test_an_export_that_disagrees_is_not_kept(request, run, tmp_path, monkeypatch):
    class Wrong(OnOnnx):
        def __call__(self, *arrays):
            first, *rest = super().__call__(*arrays)
            return [first * 1.02, *rest]

    opened = Run.open(request.getfixturevalue(run))
    monkeypatch.setattr(export, "OnOnnx", Wrong)
    with pytest.raises(UserError, match="does not agree"):
        export.export_run(opened, tmp_path)
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("name", "content", "runtime", "message"),
    [
        ("model.onnx", "junk", "onnx", "model.onnx is damaged"),
        ("model.safetensors", "junk", "torch", "model.safetensors is damaged"),
        ("run.json", "{", "auto", "not valid JSON"),
        ("run.json", '{"format_version": 99}', "auto", "newer than this program"),
    ],
)
def test_a_damaged_run_is_named(contour_run, tmp_path, name, content, runtime, message):
    copy = shutil.copytree(contour_run, tmp_path / "run")
    (copy / name).write_text(content)
    with pytest.raises(UserError, match=message):
        Weigher.load(copy, runtime=runtime)
