"""Each tuned part of the CIEN-LWEN paper beside its plain form."""

import functools
import importlib.util
import itertools
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from livestock_weight.benchmark.inputs import bent_bodies
from livestock_weight.benchmark.references import PlainLWEN, dense_cien
from livestock_weight.benchmark.timing import Stopwatch
from livestock_weight.geometry.ordering import order_points
from livestock_weight.losses import sinkhorn_divergence
from livestock_weight.models import CIEN, LWEN
from livestock_weight.tasks.segmentation import geomloss_divergence

Result = dict[str, Any]


def time_parts(watch: Stopwatch) -> dict[str, Result]:
    torch.manual_seed(0)
    parts = {"sinkhorn": _sinkhorn(watch)} if importlib.util.find_spec("geomloss") else {}
    return parts | {"cien_forward": _cien(watch), **_lwen(watch), "ordering": _ordering(watch)}


def _versus(watch: Stopwatch, what: str, ours: Callable[[], object], reference: Callable[[], object]) -> Result:
    times = watch.race(ours=ours, reference=reference)
    return {"what": what, **times, "speed_up": times["reference"]["median_ms"] / times["ours"]["median_ms"]}


def _sinkhorn(watch: Stopwatch) -> Result:
    guess, label = (torch.tensor(bent_bodies(48, noise=noise), device=watch.device) for noise in (4, 0))
    reference = geomloss_divergence()

    def solve(divergence: Callable[[Tensor, Tensor], Tensor], dtype: torch.dtype = torch.float32) -> list[Tensor]:
        points = guess.to(dtype).detach().requires_grad_()
        values = divergence(points, label.to(dtype))
        return [values.detach(), *torch.autograd.grad(values.sum(), points)]

    (values, gradient), (true_values, true_gradient) = solve(sinkhorn_divergence), solve(reference, torch.float64)
    what = "Sinkhorn, forward and backward, 48 pairs of 128 points, against geomloss"
    return _versus(watch, what, lambda: solve(sinkhorn_divergence), lambda: solve(reference)) | {
        "worst_value_error_percent": 100 * (values / true_values - 1).abs().max().item(),
        "gradient_cosine": torch.cosine_similarity(gradient.flatten(), true_gradient.flatten(), 0).item(),
    }


@torch.no_grad()
def _cien(watch: Stopwatch) -> Result:
    """Untrained, but made to give ten outlines of a pig's size, because the sparse heads' cost follows that."""
    model = CIEN(max_animals=10).eval()
    body = torch.from_numpy(bent_bodies(1)[0])
    model.offsets.get_parameter("2.bias").copy_((body - body.mean(0)).flatten() / 40)
    model.to(watch.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    dense, image = dense_cien(model), torch.randint(256, (1, 576, 768, 3), dtype=torch.uint8, device=watch.device)
    what = "CIEN, whole forward pass, 768x576, 10 pigs, against dense heads"
    return _versus(watch, what, lambda: model(image, min_score=0.0), lambda: dense(image, min_score=0.0))


def _lwen(watch: Stopwatch) -> dict[str, Result]:
    ours = LWEN().to(watch.device)
    models = ours, PlainLWEN(ours)
    contours = torch.tensor(bent_bodies(32), device=watch.device)
    sizes = contours.new_tensor([768, 576]).expand(32, 2)

    def learn(model: nn.Module) -> None:
        model.zero_grad()
        model(contours, sizes, resample=False).sum().backward()

    what = "LWEN, forward and backward, 32 pigs, against a plain transformer layer"
    training = _versus(watch, what, *(functools.partial(learn, model) for model in models))
    with torch.no_grad():
        what = "LWEN, 4 pigs a call, against a plain transformer layer"
        inference = _versus(watch, what, *(functools.partial(model.eval(), contours[:4], sizes[:4]) for model in models))
    return {"lwen_inference": inference, "lwen_training": training}


def _ordering(watch: Stopwatch) -> Result:
    scattered = np.random.default_rng(0).permutation(bent_bodies(50, noise=1), axis=1)
    pigs = itertools.cycle(scattered)
    return {"what": "Ordering 128 points, a pig", **watch.race(ours=lambda: order_points(next(pigs)))}
