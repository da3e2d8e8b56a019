import numpy as np
import pytest
import shapely
import torch
from scipy.optimize import linear_sum_assignment

from livestock_weight.benchmark.inputs import bent_bodies
from livestock_weight.commands.config import recipe_for
from livestock_weight.data.augment_crops import View
from livestock_weight.data.silhouettes import silhouette
from livestock_weight.geometry.contours import area
from livestock_weight.inference.export import export_model
from livestock_weight.inference.runtimes import OnOnnx
from livestock_weight.losses import assignment_distance
from livestock_weight.losses.correspondence import between_knots
from livestock_weight.models import LWEN, build_model
from livestock_weight.models.layers.truth import Truth
from livestock_weight.tasks.centre_targets import EXTRA_TARGETS, centre_targets
from livestock_weight.tasks.decoding import Outliner
from livestock_weight.tasks.networks import ContourNetwork, OnTorch
from livestock_weight.tasks.segmentation import outline_profile

MILLIONS = {  # Tables 2 and 3 of the CIEN-LWEN paper
    "mask_rcnn": 44.4,
    "mask_rcnn_r101": 63.3,
    "yolact": 30.6,
    "yolact_r101": 49.6,
    "deepsnake": 26.9,
    "dance_mobilenet": 22.1,
    "dance": 44.6,
    "e2ec": 29.8,
    "resnet": 11.2,
    "mobilenet": 1.9,
    "resnet_1d": 3.9,
    "mobilenet_1d": 1.8,
    "mlp": 5.3,
}
STILL = np.eye(2, 3)


def built(name, *overrides):
    recipe = recipe_for([f"model={name}", *overrides])
    torch.manual_seed(0)
    return build_model(**{key: value for key, value in recipe["model"].items() if key != "name"}), recipe


@pytest.mark.parametrize(("name", "millions"), MILLIONS.items())
def test_a_baseline_has_the_papers_parameter_count(name, millions):
    model, _ = built(name)
    assert sum(each.numel() for each in model.parameters()) / 1e6 == pytest.approx(millions, rel=0.05)


@pytest.mark.parametrize("name", ["mask_rcnn", "yolact", "dance", "deepsnake", "e2ec"])
def test_a_contour_baseline_learns_an_animal_and_exports(name, tmp_path):
    """On a small backbone and one picture, so that it takes seconds. The animal is oblique, so its box is no answer."""
    model, recipe = built(name, "model.backbone=mobilenetv2_050.lamb_in1k", "model.max_animals=2")
    angle = np.linspace(0, 2 * np.pi, 128, endpoint=False)
    # DeepSnake learns from the label's box but starts from a cell, and one picture cannot teach it the difference.
    body = (26 * np.cos(angle) + 11j * np.sin(angle)) * np.exp(0.8j) + (32 + 32j if name == "deepsnake" else 30 + 34j)
    ring = np.stack([body.real, body.imag], 1).astype(np.float32)
    view = View(silhouette(ring, np.array([64, 64]), None, STILL), ring[None], [])
    targets = centre_targets(view, False, None, np.random.default_rng(0))
    arrays = [targets.heat[None], targets.counted[None], [(0, *targets.cells[0])], ring[None], np.zeros((0, 5), "f")]
    extras = {key: torch.tensor(EXTRA_TARGETS[key](view, targets)) for key in getattr(model, "extra_targets", ())}
    truth, steps = Truth(*map(torch.tensor, arrays), **extras), 50
    optimiser = torch.optim.Adam(model.parameters(), 4e-4, fused=True)
    for step in range(steps):
        optimiser.param_groups[0]["lr"] = 5e-4 * min(2 * (1 - step / steps), 1, (step + 1) / 4)
        losses = model.losses(torch.tensor(view.image[None]), truth)
        optimiser.zero_grad()
        sum(recipe["train"]["loss_weights"][key] * loss for key, loss in losses.items()).backward()
        optimiser.step()
    torch.optim.swa_utils.update_bn([None], Losses(model, view.image, truth))
    profile = outline_profile(model.eval(), 64)
    export_model(model, "segmentation", profile, tmp_path / "model.onnx")
    for network in (OnTorch(ContourNetwork(model)), OnOnnx(tmp_path / "model.onnx")):
        best = Outliner(network, profile)([view.image], 0.1)[0][0]
        found, true = shapely.Polygon(best.contour), shapely.Polygon(ring)
        assert (found & true).area / (found | true).area > 0.75


class Losses(torch.nn.Module):
    """Lets `update_bn` give the batch norms the one picture's statistics, without the correction for sampling."""

    def __init__(self, model, image, truth):
        super().__init__()
        self.model, self.arguments = model, (torch.tensor(image[None]), truth)

    def forward(self, _):
        def exact(norm, inputs, _):
            norm.running_var.copy_(inputs[0].transpose(0, 1).flatten(1).var(1, correction=0))

        norms = [each for each in self.modules() if isinstance(each, torch.nn.modules.batchnorm._BatchNorm)]
        hooks = [norm.register_forward_hook(exact) for norm in norms]
        self.model.losses(*self.arguments)
        for hook in hooks:
            hook.remove()


@pytest.mark.parametrize("name", ["mlp", "resnet_1d", "mobilenet_1d", "lwen_deep", "resnet", "mobilenet"])
def test_a_weight_baseline_learns_by_gradients_alone(name):
    model, recipe = built(name, *(["model.layers=2", "model.width=64"] if name == "lwen_deep" else []))
    rings = bent_bodies(12)
    weights = torch.tensor(area(rings) ** 1.5 / 20000).float()
    inputs = outlines = torch.tensor(rings), torch.tensor([768.0, 576.0]).expand(12, 2)
    if "input" in recipe["task"]:
        inputs = (torch.tensor(np.stack([silhouette(ring / 24, np.array([32, 24]), None, STILL) for ring in rings])),)
    model.fit_prior(*outlines, weights)
    optimiser, errors = torch.optim.Adam(model.parameters(), fused=True), []
    for step in range(steps := 300 if name == "lwen_deep" else 40):
        optimiser.param_groups[0]["lr"] = (3e-4 if name == "mlp" else 1.5e-3) * (1 - step / steps)
        optimiser.zero_grad()
        errors.append((model(*inputs) - weights).abs().mean())
        errors[-1].backward()
        optimiser.step()
    assert min(errors[-10:]) < 0.4 * (weights - weights.median()).abs().mean()


@pytest.mark.parametrize("name", ["mlp", "resnet_1d"])
@torch.no_grad()
def test_start_and_winding_do_not_matter_to_a_model_of_ordered_points(name):
    model, rings, sizes = built(name)[0].eval(), torch.tensor(bent_bodies(4)), torch.tensor([[768.0, 576.0]] * 4)
    expected = model.pool(rings, sizes)
    for same in (rings.roll(13, 1), rings.flip(1)):
        torch.testing.assert_close(model.pool(same, sizes), expected, rtol=1e-3, atol=1e-3)


@torch.no_grad()
def test_lwen_deep_starts_as_lwen():
    deep, shallow = build_model("lwen_deep", layers=3).eval(), LWEN().eval()
    shallow.load_state_dict(deep.state_dict(), strict=False)
    inputs = torch.tensor(bent_bodies(2)), torch.tensor([[768.0, 576.0]] * 2)
    torch.testing.assert_close(deep(*inputs), shallow(*inputs), rtol=1e-4, atol=1e-5)


def test_the_kuhn_munkres_loss_is_the_exact_assignment():
    x, y = bent_bodies(3, noise=9), bent_bodies(3, seed=1)
    costs = np.linalg.norm(x[:, :, None] - y[:, None], axis=3)
    expected = [cost[linear_sum_assignment(cost)].mean() for cost in costs]
    assert assignment_distance(torch.tensor(x), torch.tensor(y)).tolist() == pytest.approx(expected, rel=1e-5)
    assert assignment_distance(torch.tensor(y).flip(1) + 2, torch.tensor(y)).tolist() == pytest.approx(
        [8**0.5] * 3, abs=0.01
    )


def test_targets_pass_through_their_knots_and_are_even_between():
    outline = torch.stack([torch.arange(8.0), torch.zeros(8)], 1)[None]
    targets = between_knots(outline, torch.tensor([[1, 3]]), torch.tensor([[0.25, 0.75]]), 8)
    assert targets[0, :, 0].tolist() == pytest.approx([6, 3.5, 1, 1.5, 2, 2.5, 3, 4.5])
