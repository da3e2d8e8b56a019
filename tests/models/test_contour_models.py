import copy

import pytest
import torch
from torch import nn

from livestock_weight.benchmark.references import dense_cien
from livestock_weight.errors import UserError
from livestock_weight.models import CIEN, CIENFast, build_model
from livestock_weight.models.cien_fast import suppress_doubles
from livestock_weight.models.layers.centres import find_peaks
from livestock_weight.models.layers.folding import fold_batch_norms

CELLS = torch.tensor([[0, 0, 0], [0, 7, 11], [1, 15, 23], [1, 3, 20]])


def stirred(model):
    """No layer is left at zero or at the identity, where it would hide a fault."""
    torch.manual_seed(0)
    for parameter in model.parameters():
        parameter.data += 0.02 * torch.randn_like(parameter)
    images = torch.randint(256, (2, 64, 96, 3), dtype=torch.uint8)
    with torch.no_grad():
        for _ in range(30):  # until the batch norms' statistics fit
            model(images, CELLS)
    return model.eval(), images


def test_cien_has_the_papers_parameter_counts():
    def count(model):
        return sum(parameter.numel() for parameter in model.parameters())

    assert round(count(CIEN()) / 1e6, 1) == 3.6
    assert count(CIEN(neck={"deformable": True})) == 3_773_833


def test_sparse_heads_give_the_dense_outlines_and_gradients():
    sparse, images = stirred(CIEN())
    results = []
    for model in (sparse, dense_cien(sparse)):
        stages = torch.stack(model(images, CELLS).stages)
        stages.square().mean().backward()
        results.append(
            (stages, torch.cat([each.grad.flatten() for each in model.parameters() if each.grad is not None]))
        )
    torch.testing.assert_close(results[0][0], results[1][0], rtol=0, atol=0.01)
    assert (results[0][1] - results[1][1]).norm() < 1e-3 * results[1][1].norm()


@pytest.mark.parametrize("network", [CIEN, CIENFast])
@torch.no_grad()
def test_neither_folding_nor_the_batch_changes_an_outline(network):
    model, images = stirred(network())
    expected, folded = model(images, CELLS).stages[-1], fold_batch_norms(copy.deepcopy(model))
    assert not any(isinstance(layer, nn.BatchNorm2d) for layer in folded.modules())
    torch.testing.assert_close(folded(images, CELLS).stages[-1], expected, rtol=0, atol=0.02)
    alone = model(images[1:], CELLS[2:] - torch.tensor([1, 0, 0])).stages[-1]
    torch.testing.assert_close(alone, expected[2:], rtol=0, atol=0.02)


def test_peaks_are_local_maxima_above_the_floor():
    heat = torch.full((2, 6, 6), -9.0)
    heat[0, 1, 1], heat[0, 1, 2], heat[0, 4, 4], heat[1, 5, 0] = 2, 1, -3, 0
    assert find_peaks(heat, 0.3, 100).tolist() == [[0, 1, 1], [1, 5, 0]]


def test_a_double_is_suppressed_but_a_neighbour_is_not():
    angle = torch.linspace(0, 6.2, 64)
    body = torch.stack([30 * angle.cos(), 10 * angle.sin()], 1)
    contours = torch.stack([body, body + 1, body + torch.tensor([0, 20]), body])
    scores = suppress_doubles(contours, torch.tensor([0.9, 0.8, 0.7, 0.6]), torch.tensor([0, 0, 0, 1]))
    assert scores.tolist() == pytest.approx([0.9, 0, 0.7, 0.6], abs=0.03)


def test_only_our_own_files_can_be_named():
    with pytest.raises(UserError, match="Unknown architecture"):
        build_model("os.path")
