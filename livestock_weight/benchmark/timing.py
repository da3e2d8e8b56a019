"""Timers that take turns, so that whatever else the machine does falls on every contender alike."""

import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch

Timing = dict[str, float]
ROUNDS = 3


@dataclass(frozen=True)
class Stopwatch:
    seconds: float  # for each contender, after its warm-up
    device: torch.device

    def race(self, **contenders: Callable[[], object]) -> dict[str, Timing]:
        """Median and quartiles in milliseconds. The first call of every turn is a warm-up."""
        times: dict[str, list[float]] = {name: [] for name in contenders}
        for _ in range(ROUNDS):
            for name, call in contenders.items():
                self._time(call)
                end = time.perf_counter() + self.seconds / ROUNDS
                times[name].append(self._time(call))
                while time.perf_counter() < end:
                    times[name].append(self._time(call))
        return {name: summarise(values) for name, values in times.items()}

    def _time(self, call: Callable[[], object]) -> float:
        start = time.perf_counter()
        call()
        if self.device.type == "cuda":
            torch.cuda.synchronize(self.device)
        return time.perf_counter() - start


def summarise(seconds: list[float]) -> Timing:
    low, median, high = (1000 * np.percentile(seconds, [25, 50, 75])).tolist()
    return {"median_ms": median, "q1_ms": low, "q3_ms": high, "calls": len(seconds)}
