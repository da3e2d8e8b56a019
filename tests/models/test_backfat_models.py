import itertools

import numpy as np
import pytest
import torch
from torch.nn import functional as F

from livestock_weight.commands.config import recipe_for
from livestock_weight.data.silhouettes import silhouette
from livestock_weight.inference.export import export_model
from livestock_weight.models import build_model
from livestock_weight.models.cnn_vit import REACH, LightweightViT
from livestock_weight.tasks.regression import input_profile

NARROW = {"kernels1": 16, "kernels3": 32, "kernels4": 16}
SMALL = {
    "cnn_vit": NARROW,
    "cnn_vit_lvit_iru": {},
    "cnn_vit_plu_iru": NARROW,
    "cnn_vit_plu_lvit": NARROW,
    "backfat_resnet50": {"backbone": "test_resnet.r160_in1k"},  # has ResNet50's kind of block
    "backfat_vit": {"width": 32, "depth": 2, "heads": 2, "patch": 8},
}


def built(name, *overrides, **changes):
    arguments = recipe_for([f"model={name}", *overrides])["model"] | changes
    torch.manual_seed(0)
    return build_model(**{key: value for key, value in arguments.items() if key != "name"})


@pytest.mark.parametrize(
    ("name", "budget", "millions", "within"),
    [
        ("cnn_vit", "paper", 0.39, 0.1),
        ("cnn_vit", "laptop", 0.39, 0.1),
        ("backfat_resnet50", "paper", 23.50, 0.02),
        ("backfat_vit", "paper", 51.49, 0.02),
    ],
)
def test_the_papers_parameter_counts(name, budget, millions, within):
    with torch.device("meta" if millions > 1 else "cpu"):
        model = built(name, f"budget={budget}")
    assert sum(each.numel() for each in model.parameters()) / 1e6 == pytest.approx(millions, rel=within)


def backs(count, seed):
    """Ellipses of one length, and a thickness that grows with their width."""
    random, angle = np.random.default_rng(seed), np.linspace(0, 2 * np.pi, 64)
    widths = random.uniform(4, 10, count)
    rings = [np.stack([12 * np.cos(angle), each * np.sin(angle)], 1) + random.uniform(15, 17, 2) for each in widths]
    pictures = [silhouette(ring, np.array([32, 32]), None, np.eye(2, 3)) for ring in rings]
    return torch.tensor(np.stack(pictures)), torch.tensor(10 + widths).float()


@pytest.mark.parametrize("name", SMALL)
def test_a_model_learns_by_gradients_alone_and_exports(name, tmp_path):
    model, (pictures, backfat), steps = built(name, **SMALL[name]), backs(16, 0), 50
    model.fit_prior(backfat)
    optimiser = torch.optim.Adam(model.parameters(), fused=True)
    for step in range(steps):
        optimiser.param_groups[0]["lr"] = 2e-3 * (1 - step / steps)
        optimiser.zero_grad()
        F.mse_loss(model(pictures), backfat).backward()
        optimiser.step()
    unseen, true = backs(32, 1)
    assert (model.eval()(unseen) - true).abs().mean() < 0.5 * (true - true.mean()).abs().mean()
    export_model(model, "regression", input_profile((160, 90), "photo", 40), tmp_path / "model.onnx")  # which checks it


@torch.no_grad()
def test_lightweight_attention_follows_equation_4():
    torch.manual_seed(0)
    block, features = LightweightViT(6, 2, 2), torch.randn(1, 6, 4, 6)
    block.position.normal_()
    local = features + block.local(features)
    query, *others = block.qkv(block.norm(local[0].permute(1, 2, 0))).chunk(3, 2)
    key, value = block.shrink(torch.cat(others, 2).permute(2, 0, 1)).flatten(1).T.chunk(2, 1)
    middles = list(itertools.product((1, 3), (1, 3, 5)))
    for row, column in itertools.product(range(4), range(6)):
        heads = []
        for head, part in enumerate((slice(0, 3), slice(3, 6))):
            bias = torch.stack([block.position[head, REACH + row - y, REACH + column - x] for y, x in middles])
            heads.append((key[:, part] @ query[row, column, part] / 3**0.5 + bias).softmax(0) @ value[:, part])
        expected = local[0, :, row, column] + block.mix(torch.cat(heads))
        torch.testing.assert_close(block(features)[0, :, row, column], expected)
