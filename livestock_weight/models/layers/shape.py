"""Measures of an outline. All but its length are integrals over the body, so noise along its edge averages out."""

from typing import NamedTuple

import torch
from torch import Tensor

STATIONS = 12
STATION_SPAN = 1.8  # standard deviations along the body; a rectangle ends at 1.73 and an ellipse at 2


class Shape(NamedTuple):
    size: Tensor  # (K,) square root of the area
    centre: Tensor  # (K, 2)
    axis: Tensor  # (K, 2) unit vector along the body, to either end
    length: Tensor  # (K,) from end to end along the bent midline, in sizes
    bend: Tensor  # (K,) unsigned sag of the midline, in sizes
    widths: Tensor  # (K, STATIONS) across the axis, in sizes, in the direction of the axis


def measure_shape(rings: Tensor) -> Shape:
    """For (K, N, 2) rings of either winding, whose points are close together."""
    origin = rings.mean(1, keepdim=True)
    here = rings - origin
    ahead = here.roll(-1, 1)
    share = here[..., :1] * ahead[..., 1:] - ahead[..., :1] * here[..., 1:]  # twice the area of each edge's triangle
    twice_area = share.sum(1, keepdim=True)
    winding = (twice_area >= 0) * 2.0 - 1
    size = (twice_area.abs() / 2).clamp_min(1e-10).sqrt()
    share = share * winding / (2 * size * size)
    centre = (share * (here + ahead)).sum(1, keepdim=True) / 3
    corners = torch.stack([here, ahead, here + ahead], 1)
    covariance = ((corners * share[:, None]).transpose(2, 3) @ corners).sum(1) / 12 - centre.transpose(1, 2) * centre
    xx, xy, _, yy = (covariance / (size * size)).flatten(1).unbind(1)
    largest = (xx + yy) / 2 + ((xx - yy).square() / 4 + xy * xy + 1e-12).sqrt()
    axis = torch.where((xx > yy)[:, None], torch.stack([largest - yy, xy], 1), torch.stack([xy, largest - xx], 1))
    axis = axis * (axis.square().sum(1, keepdim=True) + 1e-20).rsqrt()
    spread = largest.clamp_min(1e-6).sqrt()

    # Green's theorem: the area under a weight w(along) is the sum of -w x across x d(along) around the ring.
    middles, edges = ((here + ahead) / 2 - centre) / size, (ahead - here) / size
    along = (middles * axis[:, None]).sum(2) / spread[:, None]
    across = middles[..., 1] * axis[:, :1] - middles[..., 0] * axis[:, 1:]
    strips = -across * (edges * axis[:, None]).sum(2) * winding[:, 0]
    spacing = 2 * STATION_SPAN / (STATIONS - 1)
    stations = torch.arange(STATIONS, device=rings.device)[:, None] * spacing - STATION_SPAN
    tents = (1 - (along[:, None] - stations).abs() / spacing).clamp_min(0)
    widths = (tents * strips[:, None]).sum(2) / (spacing * spread[:, None])
    # An even bar with the midline across = c x along^2 has the moment 0.8 c, and exceeds its chord by 2 (c / s)^2.
    bend = (strips * across / 2 * along.square()).sum(1).abs() / 0.8
    length = spread * (along.amax(1) - along.amin(1)) * (1 + 2 * (bend / spread).square())
    return Shape(size[:, 0, 0], (origin + centre)[:, 0], axis, length.clamp_min(1e-3), bend, widths)
