import numpy as np
import pytest
import torch

from livestock_weight.benchmark.inputs import bent_bodies
from livestock_weight.data.augment_crops import View
from livestock_weight.data.silhouettes import silhouette
from livestock_weight.geometry.contours import area
from livestock_weight.inference.export import export_model
from livestock_weight.inference.runtimes import OnOnnx
from livestock_weight.models import build_model
from livestock_weight.models.backbones.improved_resnet import BranchedBlock
from livestock_weight.models.backbones.pyramid import timm_pyramid
from livestock_weight.models.layers.truth import Truth
from livestock_weight.tasks.centre_targets import centre_targets
from livestock_weight.tasks.decoding import Outliner
from livestock_weight.tasks.networks import ContourNetwork, OnTorch
from livestock_weight.tasks.regression import input_profile
from livestock_weight.tasks.segmentation import outline_profile

STILL = np.eye(2, 3)


@pytest.mark.parametrize(
    ("name", "millions"), [("resnet50.tv_in1k", 25.56), ("convnext_tiny.fb_in1k", 28.59), ("improved_resnet", 28.72)]
)
def test_a_backbone_has_the_papers_size_with_its_classifier(name, millions):
    with torch.device("meta"):
        backbone = timm_pyramid(name)
    count = sum(each.numel() for each in backbone.parameters()) + 1000 * (backbone.channels[-1] + 1)
    assert count / 1e6 == pytest.approx(millions, rel=0.005)


def test_three_filters_in_a_row_see_three_times_as_far():
    block, features = BranchedBlock(4), torch.randn(1, 4, 25, 25, requires_grad=True)
    block.gain.data.fill_(1)
    block(features)[0, 0, 12, 12].backward()
    assert features.grad[0].abs().sum(0)[12].nonzero()[:, 0].tolist() == list(range(3, 22))


def test_the_improved_resnets_own_stage_learns_weights_and_exports(tmp_path):
    torch.manual_seed(0)
    model, rings = build_model("image_cnn", backbone="improved_resnet", log_output=True), bent_bodies(8)
    weights = torch.tensor(area(rings) ** 1.5 / 20000).float()
    masks = torch.tensor(np.stack([silhouette(ring / 18, np.array([42, 32]), None, STILL) for ring in rings]))
    model.fit_prior(masks, weights)
    model.requires_grad_(False)
    learned = [*model.backbone.stages_3.blocks[-1].parameters(), *model.head.parameters()]
    optimiser, errors = torch.optim.Adam([each.requires_grad_() for each in learned], fused=True), []
    for step in range(25):
        optimiser.param_groups[0]["lr"] = 1e-3 * (1 - step / 25)
        optimiser.zero_grad()
        errors.append((model(masks) - weights).abs().mean())
        errors[-1].backward()
        optimiser.step()
    assert errors[-1] < 0.4 * (weights - weights.median()).abs().mean()
    export_model(model.eval(), "regression", input_profile((768, 576), "mask", 42), tmp_path / "model.onnx")
    assert OnOnnx(tmp_path / "model.onnx")(masks.numpy())[0] == pytest.approx(model(masks).detach().numpy(), rel=1e-3)


def test_keypoint_rcnn_learns_where_keypoints_are_and_when_one_is_missing(tmp_path):
    """One animal twice: with a red head, and without."""
    torch.manual_seed(0)
    sizes = {"width": 32, "head_layers": 2, "proposals": 20, "samples": 16, "max_animals": 2}
    model = build_model("keypoint_rcnn", keypoints=2, backbone="convnext_atto.d2_in1k", **sizes)
    angle = np.linspace(0, 2 * np.pi, 128, endpoint=False)
    ring = np.stack([32 + 26 * np.cos(angle), 30 + 12 * np.sin(angle)], 1).astype(np.float32)
    images = np.stack([silhouette(ring, np.array([64, 64]), None, STILL)] * 2)
    images[0, 26:34, 46:54] = 255, 0, 0
    points = np.array([[[50, 30, 2], [12, 30, 2]], [[0, 0, 0], [12, 30, 2]]], np.float32)
    targets = centre_targets(View(images[0], ring[None], []), False, None, np.random.default_rng(0))
    cells = [(image, *targets.cells[0]) for image in range(2)]
    arrays = [targets.heat] * 2, [targets.counted] * 2, cells, [ring] * 2, np.zeros((0, 5), "f")
    truth = Truth(*(torch.tensor(np.array(each)) for each in arrays), keypoints=torch.tensor(points))
    optimiser, steps = torch.optim.Adam(model.parameters(), fused=True), 70
    for step in range(steps):
        optimiser.param_groups[0]["lr"] = 2e-3 * min(2 * (1 - step / steps), 1, (step + 1) / 4)
        optimiser.zero_grad()
        sum(model.losses(torch.tensor(images), truth).values()).backward()
        optimiser.step()
    profile = outline_profile(model.eval(), 64) | {"keypoints": ["head", "tail"]}
    export_model(model, "keypoints", profile, tmp_path / "model.onnx")
    for network in (OnTorch(ContourNetwork(model)), OnOnnx(tmp_path / "model.onnx")):
        twice_the_size = list(images.repeat(2, 1).repeat(2, 2))
        whole, headless = (animals[0] for animals in Outliner(network, profile)(twice_the_size, 0.1))
        assert whole.keypoints[:, :2] == pytest.approx(2 * points[0, :, :2], abs=4)
        assert whole.all_keypoints_found and headless.keypoints[:, 3].tolist() == [0, 1]
