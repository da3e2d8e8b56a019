"""The CIEN-LWEN paper's "HardAssign": the one-to-one match of least total distance, by Kuhn-Munkres."""

import numpy as np
import torch
from torch import Tensor

from livestock_weight.losses.correspondence import pick


def assignment_distance(x: Tensor, y: Tensor) -> Tensor:
    """(B, N, 2) and (B, M, 2) pixels to the (B,) mean distance of matched points. Of y, N evenly spaced ones count."""
    from scipy.optimize import linear_sum_assignment  # a slow import that only this ablation needs

    y = y[:, torch.arange(x.shape[1]) * y.shape[1] // x.shape[1]]
    costs = torch.cdist(x.detach(), y, compute_mode="donot_use_mm_for_euclid_dist").nan_to_num(0, 0).cpu().numpy()
    partners = np.stack([linear_sum_assignment(cost)[1] for cost in costs])
    return (x - pick(y, torch.from_numpy(partners).to(x.device))).norm(dim=2).mean(1)
