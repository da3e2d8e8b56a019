import numpy as np
import pytest
import torch

from livestock_weight.benchmark.inputs import bent_bodies
from livestock_weight.benchmark.references import PlainLWEN
from livestock_weight.geometry.contours import area
from livestock_weight.models import LWEN, LWENPlus
from livestock_weight.models.layers.shape import measure_shape

BODIES = torch.tensor(bent_bodies(40, points=50))
SIZES = torch.tensor([768.0, 576.0]).expand(40, 2)
WEIGHTS = torch.tensor(area(BODIES.numpy()) ** 1.5 / 20000).float()


@pytest.fixture(scope="module", params=[LWEN, LWENPlus])
def fitted(request):
    torch.manual_seed(0)
    model = LWEN(log_output=True) if request.param is LWEN else LWENPlus()
    model.eval().fit_prior(BODIES, SIZES, WEIGHTS)
    if request.param is LWENPlus:
        model.amplitudes.data.normal_(std=0.1)
    return model


def test_lwen_has_the_papers_parameter_count():
    assert sum(parameter.numel() for parameter in LWEN().parameters()) == 3_218_689


def test_the_folded_layer_is_torchs_transformer_layer():
    torch.manual_seed(0)
    folded = LWEN().double()
    plain = PlainLWEN(folded)
    weights = [model(BODIES[:3].double(), SIZES[:3].double()) for model in (folded, plain)]
    torch.testing.assert_close(*weights, rtol=1e-9, atol=1e-12)
    sum(weights).sum().backward()
    for ours, theirs in zip(folded.parameters(), plain.model.parameters(), strict=True):
        torch.testing.assert_close(ours.grad, theirs.grad, rtol=1e-6, atol=1e-10)


@torch.no_grad()
def test_the_kept_fold_follows_new_weights():
    model, other = LWEN().eval(), LWEN().eval()
    model(BODIES[:2], SIZES[:2])
    model.load_state_dict(other.state_dict())
    torch.testing.assert_close(model(BODIES[:2], SIZES[:2]), other(BODIES[:2], SIZES[:2]))


@torch.no_grad()
def test_start_winding_vertex_count_and_resolution_do_not_matter(fitted):
    halves = torch.stack([BODIES, (BODIES + BODIES.roll(-1, 1)) / 2], 2).flatten(1, 2)
    closed = torch.cat([BODIES, BODIES[:, :1]], 1)
    expected = fitted(BODIES, SIZES)
    assert expected.std() > 1e-3 * expected.mean()
    for same in (BODIES.roll(13, 1), BODIES.flip(1), halves, closed):
        torch.testing.assert_close(fitted(same, SIZES), expected, rtol=1e-4, atol=0)
    torch.testing.assert_close(fitted(BODIES * 2.5, SIZES * 2.5), expected, rtol=1e-4, atol=0)


@torch.no_grad()
def test_no_animals_give_no_weights(fitted):
    assert fitted(BODIES[:0], SIZES[:0]).shape == (0,)


@torch.no_grad()
def test_lwen_plus_follows_its_law_beyond_the_training_range():
    model, light = LWENPlus(), WEIGHTS.median() > WEIGHTS
    model.fit_prior(BODIES[light], SIZES[light], WEIGHTS[light])
    torch.testing.assert_close(model(BODIES, SIZES), WEIGHTS, rtol=0.01, atol=0)


def test_the_shape_of_an_ellipse():
    angle = np.linspace(0, 2 * np.pi, 400, endpoint=False)
    ring = (3 * np.cos(angle) + 1j * np.sin(angle)) * np.exp(0.5j) + (5 + 2j)
    shape = measure_shape(torch.tensor(np.stack([ring.real, ring.imag], 1)[None]))
    size = np.sqrt(3 * np.pi)
    assert [shape.size.item(), shape.length.item(), shape.bend.item()] == pytest.approx([size, 6 / size, 0], abs=1e-3)
    assert shape.centre[0].tolist() == pytest.approx([5, 2])
    assert shape.axis[0].abs().tolist() == pytest.approx([np.cos(0.5), np.sin(0.5)])
    assert shape.widths.max().item() == pytest.approx(2 / size, rel=0.02)
