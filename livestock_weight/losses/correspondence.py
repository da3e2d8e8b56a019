"""Which point of a labelled outline each point of a contour should go to. Outlines are (K, M, 2), clockwise."""

import torch
from torch import Tensor


def extreme_vertices(outlines: Tensor) -> Tensor:
    """(K, 4) numbers of the top, right, bottom and left vertices."""
    x, y = outlines.unbind(2)
    return torch.stack([y.argmin(1), x.argmax(1), y.argmax(1), x.argmin(1)], 1)


def between_knots(outlines: Tensor, vertices: Tensor, places: Tensor, count: int) -> Tensor:
    """(K, count, 2) targets. At each of (K, J) `places` around the contour, from 0 to 1, stands that one of `vertices`;
    between two of them, targets are evenly spaced along the outline."""
    steps = (vertices.roll(-1, 1) - vertices) % outlines.shape[1]
    spans = (places.roll(-1, 1) - places) % 1
    along = (torch.arange(count, device=outlines.device) / count - places[:, :1]) % 1
    done = (along[..., None] - (spans.cumsum(1) - spans)[:, None]) / spans[:, None].clamp_min(1e-6)
    position = vertices[:, :1] + (done.clamp(0, 1) * steps[:, None]).sum(2)
    before, after = (pick(outlines, (position.long() + step) % outlines.shape[1]) for step in (0, 1))
    return before.lerp(after, position.frac()[..., None])


def nearest_on_edges(points: Tensor, ring: Tensor) -> Tensor:
    """For (K, N, 2) points, the nearest places on the ring. Gradients reach the ring's vertices, not the choice."""
    ahead = ring.roll(-1, 1)
    with torch.no_grad():
        centre = ring.mean(1, keepdim=True)
        middles = (ring + ahead) / 2 - centre
        nearest = torch.baddbmm(middles.square().sum(2)[:, None], points - centre, middles.mT, alpha=-2).min(2).indices
    start = pick(ring, nearest)
    edge = pick(ahead, nearest) - start
    with torch.no_grad():
        along = ((points - start) * edge).sum(2, keepdim=True) / (edge.square().sum(2, keepdim=True) + 1e-6)
    return start + along.clamp(0, 1) * edge


def pick(ring: Tensor, index: Tensor) -> Tensor:
    """(K, N) vertex numbers to (K, N, 2) points."""
    return ring.gather(1, index[..., None].expand(-1, -1, 2))
