"""The baselines' ways to move an ordered contour. Both take (K, N, C) point features and give (K, N, 2) steps."""

import torch
from torch import Tensor, nn

from livestock_weight.models.layers.centres import STRIDE
from livestock_weight.models.layers.sampling import sample_map


class CircularConvolutions(nn.Module):
    """DeepSnake's snake (Peng et al., 2020)."""

    def __init__(self, inputs: int, width: int = 128) -> None:
        super().__init__()

        def block(channels: int, dilation: int) -> nn.Module:
            conv = nn.Conv1d(channels, width, 9, padding=4 * dilation, dilation=dilation, padding_mode="circular")
            # After a ReLU, a channel may never vary in training; the usual epsilon would then magnify it 300-fold.
            return nn.Sequential(conv, nn.ReLU(), nn.BatchNorm1d(width, eps=0.01))

        self.first = block(inputs, 1)
        self.blocks = nn.ModuleList(block(width, dilation) for dilation in (1, 1, 1, 2, 2, 4, 4))
        self.fuse = nn.Linear(8 * width, 256)
        self.step = nn.Sequential(
            nn.Linear(8 * width + 256, 256), nn.ReLU(), nn.Linear(256, 64), nn.ReLU(), nn.Linear(64, 2)
        )
        for parameter in self.step[-1].parameters():
            nn.init.zeros_(parameter)

    def forward(self, features: Tensor) -> Tensor:
        states = [self.first(features.transpose(1, 2))]
        for block in self.blocks:
            states.append(states[-1] + block(states[-1]))
        state = torch.cat(states, 1).transpose(1, 2)
        whole = self.fuse(state).amax(1, keepdim=True).expand(-1, state.shape[1], -1)
        return self.step(torch.cat([state, whole], 2)).float()


def with_places(features: Tensor, cells: Tensor) -> Tensor:
    """Adds each point's place about its contour's middle, at about the features' own size so as not to drown them."""
    return torch.cat([features, (cells - cells.mean(1, keepdim=True)) / 4], 2)


class Evolution(nn.ModuleList):
    """Three unshared snakes over a map at stride 4, as DeepSnake and E2EC end."""

    def __init__(self, channels: int) -> None:
        super().__init__(CircularConvolutions(channels + 2) for _ in range(3))

    def forward(self, features: Tensor, image_index: Tensor, contour: Tensor) -> list[Tensor]:
        stages = []
        for snake in self:
            fixed = contour.detach()
            step = snake(with_places(sample_map(features, image_index, fixed / STRIDE), fixed / STRIDE))
            stages.append(contour := contour + step)
        return stages


class GlobalDeformation(nn.Sequential):
    """E2EC's (Zhang et al., 2022): every step from the features of all points at once."""

    def __init__(self, channels: int, inputs: int, points: int) -> None:
        hidden, steps = nn.Linear(channels * inputs, 4 * points, bias=False), nn.Linear(4 * points, 2 * points)
        for parameter in steps.parameters():
            nn.init.zeros_(parameter)
        super().__init__(hidden, steps)
        self.points = points

    def forward(self, features: Tensor) -> Tensor:
        return super().forward(features.flatten(1)).float().view(-1, self.points, 2)
