"""The CIEN-LWEN paper's MLP over an outline's coordinates. It was never published; this one has its parameter count."""

from torch import Tensor, nn

from livestock_weight.models.layers.outlines import ordered_coordinates
from livestock_weight.models.layers.readout import PooledRegressor


class MLP(PooledRegressor):
    """(B, N, 2) polygons in pixels and (B, 2) frame width and height, to (B,) kg."""

    def __init__(self, width: int = 2000, points: int = 128, log_output: bool = False) -> None:
        super().__init__(width, log_output)
        self.points = points
        self.layers = nn.Sequential(nn.Linear(4 * points, width), nn.ReLU(), nn.Linear(width, width), nn.ReLU())

    def pool(self, *inputs: Tensor) -> Tensor:
        return self.layers(ordered_coordinates(inputs[0], inputs[1], self.points).flatten(1))
