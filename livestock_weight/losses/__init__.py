"""Losses as plain functions of tensors."""

from livestock_weight.losses.assignment import assignment_distance
from livestock_weight.losses.focal import focal_loss
from livestock_weight.losses.ordered import boundary_distance, cyclic_distance
from livestock_weight.losses.sinkhorn import sinkhorn_divergence

__all__ = ["assignment_distance", "boundary_distance", "cyclic_distance", "focal_loss", "sinkhorn_divergence"]
