"""What the training loop needs from a task."""

import functools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np
from torch import Tensor, nn

Batch = dict[str, Tensor]
Spread = Callable[[Callable[[Any], Any], Sequence[Any]], list[Any]]  # `map`, shared among the processes that train


class Validation(NamedTuple):
    merit: float  # higher is better
    metrics: dict[str, float]
    picture: np.ndarray | None  # RGB uint8


class Task(Protocol):
    samples: int  # in one epoch
    profile: dict[str, Any]  # what using the trained model takes, beyond its weights; stored in the run

    def names(self, indices: np.ndarray) -> list[str]:
        """The files that these samples are from."""

    def batch(self, indices: np.ndarray, random: np.random.Generator) -> Batch: ...

    def losses(self, model: nn.Module, batch: Batch) -> dict[str, Tensor]: ...

    def finish(self, model: nn.Module) -> None:
        """Runs after the last step, before the last validation."""

    def validate(self, model: nn.Module, spread: Spread) -> Validation: ...


def samples_at(task: Task, step: int, size: int, seed: int) -> np.ndarray:
    """A function of seed and step alone, so workers and resumed runs see what one unbroken process would."""
    positions = (divmod(position, task.samples) for position in range(step * size, (step + 1) * size))
    return np.array([_shuffled(task.samples, seed, epoch)[offset] for epoch, offset in positions])


@functools.lru_cache(maxsize=2)
def _shuffled(samples: int, seed: int, epoch: int) -> np.ndarray:
    return np.random.default_rng([seed, 0, epoch]).permutation(samples)
