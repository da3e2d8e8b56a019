"""A run's network as ONNX, kept only if it agrees with torch."""

import warnings
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn

from livestock_weight.errors import UserError
from livestock_weight.files import copy_files, remove, replacing
from livestock_weight.inference.runtimes import OnOnnx
from livestock_weight.tasks.networks import NETWORKS, OnTorch
from livestock_weight.tasks.weighing import scale_inputs
from livestock_weight.training.run import HELD_OUT, ONNX, Run

OPSET = 19
AXES = {
    "images": {0: "batch", 1: "height", 2: "width"},
    "silhouettes": {0: "animals", 1: "height", 2: "width"},
    **{name: {0: "clouds", 1: "points"} for name in ("points", "logits")},
    "contours": {0: "animals", 1: "vertices"},
    **{name: {0: "animals"} for name in ("image_size", "scores", "image_index", "masks", "keypoints", "weight_kg")},
}


def export_run(run: Run, folder: Path) -> None:
    """Writes `model.onnx`, `run.json` and `held_out.json`, which together are all that `Weigher` needs."""
    export_model(run.load_model(), run.card.task, run.card.profile, folder / ONNX)
    if folder.resolve() != run.folder.resolve():  # an earlier export's would set this run's intervals
        remove(folder, [HELD_OUT])
    copy_files(run.folder, folder, [HELD_OUT])
    run.card.save(folder)


def export_model(model: nn.Module, task: str, profile: dict[str, Any], path: Path) -> None:
    network = NETWORKS[task](model).eval()
    if task in ("segmentation", "keypoints"):
        inputs = ["images", "min_score"]
        outputs = ["contours", "scores", "image_index", "masks" if task == "segmentation" else "keypoints"]
        traced, *others = _images(profile, getattr(model, "exports_one_image", False))
    elif task == "parts":
        inputs, outputs, (traced, *others) = ["points"], ["logits"], _clouds()
    elif profile["input_shape"]:
        inputs, outputs, (traced, *others) = ["silhouettes"], ["weight_kg"], _silhouettes(profile)
    else:
        inputs, outputs, (traced, *others) = ["contours", "image_size"], ["weight_kg"], _outlines(profile)
    torch.onnx.register_custom_op_symbolic("torchvision::deform_conv2d", _deform_conv, OPSET)
    with replacing(path) as partial, warnings.catch_warnings(action="ignore"), torch.no_grad():
        original = OnTorch(network)
        # What a model works out once from its weights, in this first call, is then exported as constants.
        outputs = outputs[: len(original(*traced))]
        # Tracing takes a second or two where torch.export takes half a minute; the check below guards its blind spots.
        torch.onnx.export(
            network,
            tuple(map(torch.from_numpy, traced)),
            partial,
            dynamo=False,
            opset_version=OPSET,
            input_names=inputs,
            output_names=outputs,
            dynamic_axes={name: AXES[name] for name in inputs + outputs if name in AXES},
        )
        exported = OnOnnx(partial)
        for arrays in (traced, *others):
            if not agree(original(*arrays), exported(*arrays)):
                raise UserError(
                    f"The ONNX export does not agree with torch, so {path} was not kept.",
                    "The run still works with runtime=torch.",
                )


def agree(expected: list[np.ndarray], got: list[np.ndarray]) -> bool:
    """Weights must match to 0.1%. Of outlines, nine in ten must have a twin: near-tied peaks fall either way."""
    if len(expected) == 1:
        return expected[0].shape == got[0].shape and np.allclose(expected[0], got[0], rtol=1e-3, atol=1e-3)
    if not len(expected[0]) or not len(got[0]):
        return expected[0].shape == got[0].shape
    ours, theirs = (
        np.column_stack([contours.reshape(len(contours), -1), 100 * scores, image_index])
        for contours, scores, image_index, *_ in (expected, got)
    )
    twins = np.abs(ours[:, None] - theirs).max(2) < 0.1
    return bool(min(twins.any(0).mean(), twins.any(1).mean()) >= 0.9)


def _images(profile: dict[str, Any], single: bool) -> list[tuple[np.ndarray, ...]]:
    """Noise in two batch sizes and shapes, with every peak let through, and with none."""
    random, unit = np.random.default_rng(0), 2 * profile["size_multiple"]
    first, second = (1, 1) if single else (2, 3)
    cases = [((first, 2 * unit, 3 * unit), 0.0), ((second, 3 * unit, 2 * unit), 0.0), ((1, unit, unit), 1.1)]
    return [
        (random.integers(256, size=(*shape, 3), dtype=np.uint8), np.array(score, np.float32)) for shape, score in cases
    ]


def _outlines(profile: dict[str, Any]) -> list[tuple[np.ndarray, ...]]:
    """Egg shapes, in several numbers and vertex counts."""
    random, size = np.random.default_rng(0), np.array(profile["frame_size"], np.float32)
    cases: list[tuple[np.ndarray, ...]] = []
    for animals, vertices in ((2, 50), (5, 131), (1, 20), (0, 64)):
        angle = np.sort(random.uniform(0, 2 * np.pi, (animals, vertices)))
        eggs = np.stack([np.cos(angle), np.sin(angle) * (0.35 + 0.05 * np.cos(angle))], 2)
        cases.append(((size / 2 + eggs * size[0] / 6).astype(np.float32), np.tile(size, (animals, 1))))
    return cases


def _silhouettes(profile: dict[str, Any]) -> list[tuple[np.ndarray, ...]]:
    masks = profile | {"input": "mask"}
    return [inputs for rings, sizes in _outlines(profile) for inputs in scale_inputs(masks, list(rings), sizes)]


def _clouds() -> list[tuple[np.ndarray, ...]]:
    random = np.random.default_rng(0)
    return [(random.uniform(-1, 1, (*shape, 3)).astype(np.float32),) for shape in ((2, 300), (1, 517))]


def _deform_conv(graph: Any, features: Any, weight: Any, offset: Any, mask: Any, bias: Any, *_: Any) -> Any:
    """The neck's only kind: 3x3, stride 1, padding 1."""
    sizes = [None, weight.type().sizes()[0], None, None]
    output = graph.op("DeformConv", features, weight, offset, bias, mask, pads_i=[1, 1, 1, 1])
    return output.setType(weight.type().with_sizes(sizes))
