"""The `train.*` keys, and the schedule that they describe."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from livestock_weight.errors import UserError, unknown

OPTIMISERS = ("adam", "adamw", "muon")
PRECISIONS = ("auto", "bf16", "fp32")


@dataclass(frozen=True)
class TrainSettings:
    """`configs/train.yaml` says what each one means."""

    batch_size: int
    optimiser: str
    learning_rate: float
    loss_weights: dict[str, float]
    epochs: float | None = None
    steps: int | None = None
    max_minutes: float | None = None
    weight_decay: float = 0.0
    warmup: float = 0.0
    hold: float = 0.0
    milestones: list[float] | None = None
    decay: float = 0.1
    clip_value: float | None = None
    clip_norm: float | None = None
    pretrained: bool = False
    pretrained_from: str | None = None
    frozen: Sequence[str] = ()
    frozen_statistics: bool = False
    precision: str = "auto"
    validations: int = 4
    workers: int | None = None

    def __post_init__(self) -> None:
        for key, choices in (("optimiser", OPTIMISERS), ("precision", PRECISIONS)):
            if getattr(self, key) not in choices:
                raise unknown(f"train.{key}", getattr(self, key), choices)
        for key in ("batch_size", "learning_rate", "epochs", "steps", "max_minutes", "validations"):
            if (value := getattr(self, key)) is not None and not 0 < value < math.inf:
                raise UserError(f"train.{key}={value} is out of range.", "Give a number above 0.")
        if not (self.epochs or self.steps or self.max_minutes):
            raise UserError("The training has no end.", "Give train.epochs, train.steps or train.max_minutes.")
        for key in ("weight_decay", "warmup", "hold", "decay"):
            if not 0 <= (value := getattr(self, key)) < 1:
                raise UserError(f"train.{key}={value} is out of range.", "Give a number from 0 to below 1.")

    def total_steps(self, samples: int) -> int | None:
        from_epochs = self.epochs and math.ceil(self.epochs * samples / self.batch_size)
        return min((int(limit) for limit in (self.steps, from_epochs) if limit), default=None)

    def progress(self, step: int, total_steps: int | None, seconds: float) -> float:
        """The share of training that is done, by steps or by the clock, whichever is further."""
        by_clock = seconds / (60 * self.max_minutes) if self.max_minutes else 0.0
        if total_steps is None:
            return by_clock
        # The clock starts a tenth behind, so that slow first steps do not make a run that fits in time unrepeatable.
        return max(step / total_steps, (by_clock - 0.1) / 0.9)

    def rate_factor(self, progress: float) -> float:
        """A linear warm-up from a tenth, then steps down at the milestones, or else a linear fall to 0 after `hold`."""
        rise = min(0.1 + 0.9 * progress / self.warmup, 1.0) if self.warmup else 1.0
        if self.milestones is None:
            return rise * min((1 - progress) / (1 - self.hold), 1.0)
        return rise * self.decay ** sum(progress >= milestone for milestone in self.milestones)
