import math

import numpy as np
import pytest
import shapely
import torch
from geomloss import SamplesLoss

from livestock_weight.benchmark.inputs import bent_bodies
from livestock_weight.losses import boundary_distance, cyclic_distance, focal_loss, sinkhorn_divergence


def value_and_gradient(loss, points, target):
    points = points.clone().requires_grad_()
    values = loss(points, target)
    return values.detach().double(), torch.autograd.grad(values.sum(), points)[0].double().flatten()


@pytest.mark.parametrize(("noise", "shift", "points"), [(1, 0, 128), (4, 0, 128), (10, 30, 128), (4, 5, 50)])
def test_sinkhorn_agrees_with_geomloss_in_float64(noise, shift, points):
    guess, label = torch.tensor(bent_bodies(20, noise=noise, points=points) + shift), torch.tensor(bent_bodies(20))
    reference = SamplesLoss("sinkhorn", p=1, blur=0.05, scaling=0.5, backend="tensorized")
    values, gradient = value_and_gradient(sinkhorn_divergence, guess, label)
    true_values, true_gradient = value_and_gradient(reference, guess.double(), label.double())
    assert values.tolist() == pytest.approx(true_values.tolist(), rel=0.02)
    assert torch.cosine_similarity(gradient, true_gradient, 0) > 0.95


def test_sinkhorn_ignores_order_and_batch_and_takes_edge_cases():
    guess, label = torch.tensor(bent_bodies(3, noise=3)), torch.tensor(bent_bodies(3))
    alone = sinkhorn_divergence(guess[:1].flip(1).roll(17, 1), label[:1]).item()
    assert alone == pytest.approx(sinkhorn_divergence(guess, label)[0].item(), rel=1e-3)
    assert sinkhorn_divergence(label, label).abs().max() < 1e-3
    assert sinkhorn_divergence(guess[:0], label[:0]).shape == (0,)
    values, gradient = value_and_gradient(sinkhorn_divergence, torch.zeros(1, 8, 2), torch.zeros(1, 8, 2))
    assert values.abs().max() < 1e-3 and gradient.isfinite().all()


def test_cyclic_distance_finds_the_start():
    label = torch.tensor(bent_bodies(3))
    guess = label.roll(37, 1)[:, ::4] + torch.tensor([3.0, 4.0])
    assert cyclic_distance(guess, label).tolist() == pytest.approx([4.9] * 3, abs=0.01)  # 5, less the rounding's 0.1


def test_boundary_distance_is_shapelys():
    guess, label = bent_bodies(1, points=64)[0] + 4, bent_bodies(1)[0]
    ways = [
        shapely.distance(shapely.points(a), shapely.LinearRing(b)).mean() for a, b in ((guess, label), (label, guess))
    ]
    distance = boundary_distance(torch.tensor(guess[None]), torch.tensor(label[None]))
    assert distance.item() == pytest.approx(np.mean(ways) - 0.1, abs=0.02)


def test_focal_loss_in_closed_form():
    target, counted = torch.tensor([[[1.0, 0.5, 0.0, 0.0]]]), torch.tensor([[[True, True, True, False]]])
    assert focal_loss(torch.zeros(1, 1, 4), target, counted).item() == pytest.approx(math.log(2) / 4 * (2 + 0.5**4))
