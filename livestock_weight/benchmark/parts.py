"""Each tuned part beside its plain form."""

import functools
import importlib.util
import itertools
from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn

from livestock_weight.benchmark.inputs import ANIMALS, StandIns, bent_bodies, untrained
from livestock_weight.benchmark.pointnet import time_pointnet
from livestock_weight.benchmark.references import PlainLWEN, dense_cien
from livestock_weight.benchmark.timing import Result, Stopwatch
from livestock_weight.data.images import read_image
from livestock_weight.geometry.ordering import order_points
from livestock_weight.inference.export import export_model
from livestock_weight.inference.runtimes import OnOnnx, load_outliner
from livestock_weight.losses import sinkhorn_divergence
from livestock_weight.models import CIEN, LWEN
from livestock_weight.models.layers.folding import fold_batch_norms
from livestock_weight.tasks.networks import ContourNetwork, OnTorch
from livestock_weight.tasks.segmentation import geomloss_divergence
from livestock_weight.training.run import ONNX


def time_parts(watch: Stopwatch, stand_ins: StandIns) -> list[Result]:
    torch.manual_seed(0)
    missing = {"what": "Sinkhorn was not timed: its reference needs `pip install geomloss`"}
    sinkhorn = _sinkhorn(watch) if importlib.util.find_spec("geomloss") else missing
    return [sinkhorn, *_cien(watch, stand_ins), *_lwen(watch), _ordering(watch), time_pointnet(watch)]


@torch.no_grad()
def time_mask_rcnn(watch: Stopwatch, stand_ins: StandIns) -> list[Result]:
    """torchvision's, with ResNet-50, at the frame's own size. Its masks are not traced into outlines."""
    from torchvision.models.detection import maskrcnn_resnet50_fpn

    torch.manual_seed(0)
    limits = {"min_size": 480, "box_score_thresh": 0.0, "box_detections_per_img": ANIMALS}
    reference = maskrcnn_resnet50_fpn(weights_backbone=None, num_classes=2, **limits).to(watch.device).eval()
    frame = read_image(stand_ins.photo(640, 480))
    calls = {"mask_rcnn": lambda: reference([torch.from_numpy(frame).to(watch.device).permute(2, 0, 1) / 255])}
    for name in stand_ins.contour_models:
        outliner = load_outliner(stand_ins.run(name), "torch", str(watch.device))
        calls[name] = functools.partial(outliner, [frame], 0)
    times = watch.race(**calls)
    slowest = times["mask_rcnn"]["median_ms"]
    return [{"model": name, "time": time, "speed_up": slowest / time["median_ms"]} for name, time in times.items()]


def _sinkhorn(watch: Stopwatch) -> Result:
    guess, label = (torch.tensor(bent_bodies(48, noise=noise), device=watch.device) for noise in (4, 0))
    reference = geomloss_divergence()

    def solve(divergence: Callable[[Tensor, Tensor], Tensor], dtype: torch.dtype = torch.float32) -> list[Tensor]:
        points = guess.to(dtype).detach().requires_grad_()
        values = divergence(points, label.to(dtype))
        return [values.detach(), *torch.autograd.grad(values.sum(), points)]

    (values, gradient), (true_values, true_gradient) = solve(sinkhorn_divergence), solve(reference, torch.float64)
    what = "Sinkhorn, forward and backward, 48 pairs of 128 points, against geomloss"
    return watch.versus(what, lambda: solve(sinkhorn_divergence), lambda: solve(reference)) | {
        "worst_value_error_percent": 100 * (values / true_values - 1).abs().max().item(),
        "gradient_cosine": torch.cosine_similarity(gradient.flatten(), true_gradient.flatten(), 0).item(),
    }


def _cien(watch: Stopwatch, stand_ins: StandIns) -> list[Result]:
    sparse = fold_batch_norms(untrained("cien", max_animals=ANIMALS))
    models, on_onnx, on_torch = (sparse, dense_cien(sparse)), [], []
    arrays = read_image(stand_ins.photo(768, 576))[None], np.array(0, np.float32)
    for model in models:
        export_model(model, "segmentation", {"size_multiple": CIEN.size_multiple}, stand_ins.folder / ONNX)
        on_onnx.append(functools.partial(OnOnnx(stand_ins.folder / ONNX), *arrays))
        model.to(watch.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        on_torch.append(functools.partial(OnTorch(ContourNetwork(model)), *arrays))
    what = f"CIEN, whole forward pass, 768x576, {ANIMALS} pigs, against dense heads"
    return [watch.versus(f"{what}, on ONNX Runtime", *on_onnx), watch.versus(f"{what}, on torch", *on_torch)]


def _lwen(watch: Stopwatch) -> list[Result]:
    ours = LWEN().to(watch.device)
    models = ours, PlainLWEN(ours)
    contours = torch.tensor(bent_bodies(32), device=watch.device)
    sizes = contours.new_tensor([768, 576]).expand(32, 2)

    def learn(model: nn.Module) -> None:
        model.zero_grad()
        model(contours, sizes, resample=False).sum().backward()

    what = "LWEN, forward and backward, 32 pigs, against a plain transformer layer"
    training = watch.versus(what, *(functools.partial(learn, model) for model in models))
    with torch.no_grad():
        what = "LWEN, 4 pigs a call, against a plain transformer layer"
        inference = watch.versus(what, *(functools.partial(model.eval(), contours[:4], sizes[:4]) for model in models))
    return [inference, training]


def _ordering(watch: Stopwatch) -> Result:
    scattered = np.random.default_rng(0).permutation(bent_bodies(50, noise=1), axis=1)
    pigs = itertools.cycle(scattered)
    return {"what": "Ordering 128 points, a pig", **watch.race(ours=lambda: order_points(next(pigs)))}
