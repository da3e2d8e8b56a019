"""Timers that take turns, so that whatever else the machine does falls on every contender alike."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

Timing = dict[str, float]
Result = dict[str, Any]  # one row of a table
ROUNDS = 3


@dataclass(frozen=True)
class Stopwatch:
    seconds: float  # for each contender, after its warm-up
    device: torch.device

    def race(self, cycle: int = 1, /, **contenders: Callable[[], object]) -> dict[str, Timing]:
        """Median and quartiles in milliseconds. A turn is a warm-up call, then whole cycles of so many calls."""
        times: dict[str, list[float]] = {name: [] for name in contenders}
        for _ in range(ROUNDS):
            for name, call in contenders.items():
                self._time(call)
                end = time.perf_counter() + self.seconds / ROUNDS
                while True:
                    times[name] += [self._time(call) for _ in range(cycle)]
                    if time.perf_counter() > end:
                        break
        return {name: summarise(values) for name, values in times.items()}

    def versus(self, what: str, ours: Callable[[], object], reference: Callable[[], object]) -> Result:
        times = self.race(ours=ours, reference=reference)
        return {"what": what, **times, "speed_up": times["reference"]["median_ms"] / times["ours"]["median_ms"]}

    def _time(self, call: Callable[[], object]) -> float:
        start = time.perf_counter()
        call()
        if self.device.type == "cuda":
            torch.cuda.synchronize(self.device)
        return time.perf_counter() - start


def summarise(seconds: list[float]) -> Timing:
    low, median, high = (1000 * np.percentile(seconds, [25, 50, 75])).tolist()
    return {"median_ms": median, "q1_ms": low, "q3_ms": high, "calls": len(seconds)}
