"""Geometry of batched (K, N, 2) outlines inside a network, where it is exported with the weights."""

import torch
from torch import Tensor


def unit_circle(count: int) -> Tensor:
    """(count, 2) points, clockwise on screen."""
    angles = torch.arange(count) * (2 * torch.pi / count)
    return torch.stack([angles.cos(), angles.sin()], 1)


def box_coordinates(points: Tensor) -> Tensor:
    """Each point within its outline's bounding box, from 0 to 1 (Eq. 7 of CIEN-LWEN)."""
    across = points.transpose(1, 2).contiguous()
    low, high = across.amin(2, keepdim=True), across.amax(2, keepdim=True)
    return ((across - low) / (high - low).clamp_min(1e-6)).transpose(1, 2)


def frame_and_box_coordinates(points: Tensor, image_size: Tensor) -> Tensor:
    """LWEN's input: (K, N, 4), as shares of the (K, 2) frame sizes and of each outline's box (Eq. 16)."""
    return torch.cat([points / image_size[:, None], box_coordinates(points)], 2)


def ordered_coordinates(rings: Tensor, image_size: Tensor, count: int) -> Tensor:
    """LWEN's input about 0, clockwise and from one place on the outline, whatever the ring's own start and winding."""
    centred = rings - rings[:, :1]
    turn = (centred[..., 0] * centred[..., 1].roll(-1, 1) - centred[..., 1] * centred[..., 0].roll(-1, 1)).sum(1)
    clockwise = torch.where(turn[:, None, None] >= 0, rings, rings.flip(1))
    return 2 * frame_and_box_coordinates(resample_evenly(clockwise, count), image_size) - 1


def resample_evenly(rings: Tensor, count: int) -> Tensor:
    """`count` points evenly spaced along each ring: the same set whatever its start, winding or vertex count."""
    edges = rings.roll(-1, 1) - rings
    lengths = edges.square().sum(2).clamp_min(1e-12).sqrt()
    ends = lengths.cumsum(1)
    starts, perimeter = ends - lengths, ends[:, -1:]
    # Spacing starts from the extreme vertex along an odd direction, to which no drawn edge is likely to be square.
    anchor = (rings[..., 0] + 0.6180339887 * rings[..., 1]).argmax(1, keepdim=True)
    wanted = starts.gather(1, anchor) + torch.arange(count, device=rings.device) / count * perimeter
    wanted = torch.where(wanted >= perimeter, wanted - perimeter, wanted)
    if torch.onnx.is_in_onnx_export():  # ONNX has no searchsorted
        edge = (ends[:, None, :-1] <= wanted[:, :, None]).float().sum(2).long()
    else:
        edge = torch.searchsorted(ends[:, :-1].contiguous(), wanted, right=True)
    share = ((wanted - starts.gather(1, edge)) / lengths.gather(1, edge)).clamp(0, 1)
    both = edge[..., None].expand(-1, -1, 2)
    return rings.gather(1, both) + share[..., None] * edges.gather(1, both)
