"""The debiased Sinkhorn divergence with Euclidean cost (Feydy et al., 2019; Eq. 13 and 14 of CIEN-LWEN).

The updates are geomloss's: one symmetric step for each temperature, which halves down to `blur`. Departures:
- The first temperature is fixed, not the batch's diameter, so a loss ignores its batch and needs no host sync.
- Distances come from coordinate differences, which stay exact in float32 at pixel coordinates.
- Halving the temperature squares the transport plan, so the loop multiplies and never calls `exp`.
"""

import torch
from torch import Tensor

HALVINGS = 14  # from 819 px for the paper's blur; larger distances only converge a little less
PLAN_FLOOR = 1e-17  # its square is still a normal float32; denormals are slow
PAIRS_IN_CACHE = 16


def sinkhorn_divergence(x: Tensor, y: Tensor, blur: float = 0.05) -> Tensor:
    """(B, N, 2) and (B, M, 2) point sets in pixels, each point of equal mass, to (B,) pixels."""
    dtype = torch.promote_types(x.dtype, torch.float32)
    x, y = x.to(dtype), y.to(dtype)
    size = PAIRS_IN_CACHE if x.device.type == "cpu" else max(len(x), 1)
    with torch.autocast(x.device.type, enabled=False):
        return torch.cat([_divergence(a, b, blur) for a, b in zip(x.split(size), y.split(size), strict=True)])


def _divergence(x: Tensor, y: Tensor, blur: float) -> Tensor:
    with torch.no_grad():
        xy, xx, yy = _distances(x, y), _distances(x, x), _distances(y, y)
        f, g = _potentials(xy, blur)
        own_x, own_y = _potentials(xx, blur)[0], _potentials(yy, blur)[0]
    from_x = _last_update(x, y, xy, g, blur) - _last_update(x, x, xx, own_x, blur)
    return from_x + _last_update(y, x, xy.mT, f, blur) - _last_update(y, y, yy, own_y, blur)


def _distances(x: Tensor, y: Tensor) -> Tensor:
    across, down = (x[:, :, None, axis] - y[:, None, :, axis].contiguous() for axis in (0, 1))
    return across.square_().addcmul_(down, down).clamp_min_(1e-8).sqrt_()


def _potentials(cost: Tensor, blur: float) -> tuple[Tensor, Tensor]:
    """Dual potentials (B, N) and (B, M). Throughout, plan = exp((f + g - cost) / temperature)."""
    temperature = blur * 2**HALVINGS
    plan = (cost * (-1 / temperature)).clamp_min_(-39).exp_()
    f, g = cost.new_zeros(cost.shape[0], cost.shape[1], 1), cost.new_zeros(cost.shape[0], 1, cost.shape[2])
    for halves in [False] + [True] * HALVINGS + [False]:
        rows, columns = plan.mean(2, keepdim=True).rsqrt_(), plan.mean(1, keepdim=True).rsqrt_()
        f.add_(rows.log(), alpha=temperature)
        g.add_(columns.log(), alpha=temperature)
        plan.mul_(rows).mul_(columns).clamp_min_(PLAN_FLOOR)
        if halves:
            plan.square_()
            temperature /= 2
    return f[:, :, 0], g[:, 0]


def _last_update(points: Tensor, others: Tensor, cost: Tensor, potential: Tensor, blur: float) -> Tensor:
    """Mean soft minimum of cost less potential. Its gradient, to `points` alone, is a weighted sum of unit vectors."""
    with torch.no_grad():
        slack = potential[:, None] - cost
        largest = slack.amax(2, keepdim=True)
        weights = slack.sub_(largest).mul_(1 / blur).clamp_min_(-39).exp_()
        total = weights.sum(2, keepdim=True)
        value = -(largest + blur * (total / cost.shape[2]).log()).mean((1, 2))
        if not points.requires_grad:
            return value
        weights.div_(cost)
        pulls = [
            ((points[:, :, None, axis] - others[:, None, :, axis].contiguous()) * weights).sum(2) for axis in (0, 1)
        ]
        gradient = torch.stack(pulls, 2) / (total * cost.shape[1])
    return value + ((points - points.detach()) * gradient).sum((1, 2))
