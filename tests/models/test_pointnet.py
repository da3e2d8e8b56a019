import torch

from livestock_weight.benchmark.pointnet import plain_pointnet
from livestock_weight.models.pointnet import PointNet


def shaken():
    """With transforms that are not the identity, and some norms that turn their channel over."""
    torch.manual_seed(0)
    model = PointNet(3, width=4).double()
    for parameter in model.parameters():
        parameter.data += (0.7 if parameter.ndim == 1 else 0.1) * torch.randn_like(parameter)
    return model, torch.randn(4, 50, 3, dtype=torch.float64)


def test_outputs_gradients_and_statistics_are_those_of_plain_layers():
    model, points = shaken()
    results = []
    for each in (model, plain_pointnet(model)):
        logits, penalty = each.with_penalty(points)
        (logits.square().mean() + penalty).backward()
        gradients = [parameter.grad for parameter in each.parameters()]
        results.append([logits, each.eval()(points), torch.stack([each.norm() for each in gradients]).sort()[0]])
    torch.testing.assert_close(*results)


def test_the_order_of_points_does_not_matter():
    model, points = shaken()
    order = torch.randperm(50)
    torch.testing.assert_close(model.eval()(points)[:, order], model(points[:, order]))
