"""A run of `train data=table`: body measurements to kilograms, with an interval. It needs NumPy alone."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from livestock_weight.data.measurement_names import Measurement
from livestock_weight.data.measurement_sheets import Herd, enough_measured
from livestock_weight.errors import UserError
from livestock_weight.files import replacing
from livestock_weight.inference.intervals import COVERAGE, Intervals, Residual
from livestock_weight.regressors.forms import FORMS, Kernel, Trees
from livestock_weight.tasks.gaps import Build
from livestock_weight.tasks.tabular import Estimator
from livestock_weight.training.run import WEIGHTS, Run

MARGIN = 0.25  # of the training range, by which a measurement may leave it and not be flagged
LEVEL_MARGIN = 0.05  # for models that level off beyond their data
CALIBRATION_ANIMALS = 2_000  # more would not move the interval
_DEVIATIONS = NormalDist().inv_cdf((1 + COVERAGE) / 2)


class Estimate(NamedTuple):
    weight_kg: float | None
    low_kg: float | None = None  # of the 90% interval
    high_kg: float | None = None
    outside: bool = False  # far from the training animals: the weight is an extrapolation, and has no interval
    note: str = ""


@dataclass(frozen=True)
class MeasurementWeigher:
    estimator: Estimator
    measurements: list[Measurement]
    ranges: np.ndarray  # (2, F) the least and greatest of each in training
    intervals: Intervals
    posture: str | None = None
    caveat: str | None = None  # why the run may be of little use
    simulated: bool = False

    @classmethod
    def of(cls, estimator: Estimator, herd: Herd, held_out: np.ndarray) -> "MeasurementWeigher":
        """From a model of this herd, and predictions for its rows by models that never saw their animals."""
        values = estimator.build.fill(estimator.build.without_slips(herd.values))
        known = np.isfinite(held_out)
        animals = np.random.default_rng(0).permutation(np.unique(herd.animals[known]))[:CALIBRATION_ANIMALS]
        rows = np.flatnonzero(known & np.isin(herd.animals, animals))
        residuals = [Residual("", str(herd.animals[row]), np.log(held_out[row] / herd.weights[row])) for row in rows]
        ranges = np.stack([values.min(0), values.max(0)])
        return cls(estimator, herd.measurements, ranges, Intervals.calibrate(residuals), herd.posture)

    @classmethod
    def load(cls, folder: str | Path) -> "MeasurementWeigher":
        run = Run.open(folder, "measurements")
        profile = run.card.profile
        caveat = run.caveat or (f"{run.folder} was trained on simulated cattle." if run.card.simulated else None)
        try:
            parts: dict[str, dict[str, np.ndarray]] = {"build": {}, "form": {}}
            for name, array in load_file(run.folder / WEIGHTS).items():
                part, _, key = name.partition(".")
                parts[part][key] = array
            form = FORMS[profile["form"]](**parts["form"])
            estimator = Estimator(Build(**parts["build"]), form, profile["least_kg"])
            measurements = [Measurement(**each) for each in profile["measurements"]]
            ranges, intervals = np.array(profile["ranges"], float), Intervals(**profile["intervals"])
            weigher = cls(estimator, measurements, ranges, intervals, profile["posture"], caveat, run.card.simulated)
            weigher.weigh([{each.name: usual for each, usual in weigher.usual.items()}])
        except (OSError, SafetensorError, LookupError, TypeError, ValueError):
            raise UserError(f"{run.folder} is damaged.", "Restore it from a copy, or train again.") from None
        return weigher

    def save(self, folder: Path) -> dict[str, Any]:
        """Writes the arrays, and returns the rest as the profile for the run's card."""
        parts = {"build": self.estimator.build, "form": self.estimator.form}
        arrays = {f"{part}.{key}": array.copy() for part, own in parts.items() for key, array in vars(own).items()}
        with replacing(folder / WEIGHTS) as partial:
            partial.write_bytes(save(arrays))
        return {
            "needs": self.needs,
            "measurements": [asdict(each) for each in self.measurements],
            "ranges": self.ranges.tolist(),
            "posture": self.posture,
            "form": type(self.estimator.form).__name__,
            "least_kg": self.estimator.least_kg,
            "intervals": asdict(self.intervals),
        }

    @property
    def needs(self) -> tuple[str, ...]:
        return tuple(each.name for each in self.measurements)

    @property
    def usual(self) -> dict[Measurement, float]:
        return dict(zip(self.measurements, self.estimator.build.usual.tolist(), strict=True))

    def require(self, available: Collection[str], source: str) -> None:
        if absent := [name for name in self.needs if name not in available]:
            shared = ",".join(name for name in self.needs if name in available)
            raise UserError(
                f"The weight run needs {', '.join(absent)}. {source} gives only {', '.join(available)}.",
                "Add scale weights to the measurements.csv of your scans, and train on that"
                + (f"; or train on the same sheet with data.features=[{shared}]." if shared else "."),
            )

    def weigh(self, animals: Sequence[Mapping[str, Any]]) -> list[Estimate]:
        """Each maps the names in `needs` to numbers. One that is absent or None is a gap."""
        values = np.array([[each.get(name) for name in self.needs] for each in animals], float)
        values = values.reshape(-1, len(self.needs))
        return self.weigh_values(np.where((values > 0) | (self.estimator.build.dimensions == 0), values, np.nan))

    def weigh_values(self, values: np.ndarray) -> list[Estimate]:
        """(N, F) in the order of `needs`, with NaN for a gap."""
        weights, lows, highs = (each.tolist() for each in self.bounds(values))
        sound = self.estimator.build.without_slips(values)
        margin = (LEVEL_MARGIN if isinstance(self.estimator.form, Trees | Kernel) else MARGIN) * (
            self.ranges[1] - self.ranges[0]
        )
        faults = {
            "no": np.isnan(values),
            "implausible": np.isnan(sound) & ~np.isnan(values),
            "far outside the training range in": (sound < self.ranges[0] - margin) | (sound > self.ranges[1] + margin),
        }
        names, notes = np.array(self.needs), [""] * len(values)
        for row in np.flatnonzero(np.any(list(faults.values()), (0, 2))):
            notes[row] = "; ".join(
                f"{fault} {', '.join(names[at[row]])}" for fault, at in faults.items() if at[row].any()
            )
        flags = zip(enough_measured(sound), list(faults.values())[-1].any(1).tolist(), notes, strict=True)
        return [
            Estimate(None, note=note)
            if not measured
            else Estimate(weight, None, None, outside, note)
            if outside or np.isnan(low)
            else Estimate(weight, low, high, False, note)
            for weight, low, high, (measured, outside, note) in zip(weights, lows, highs, flags, strict=True)
        ]

    def bounds(self, values: np.ndarray) -> np.ndarray:
        """(3, N): each row's weight and the ends of its interval, which is wider for what had to be filled in."""
        half_width = np.nan if self.intervals.half_width is None else self.intervals.half_width
        widths = np.hypot(half_width, _DEVIATIONS * self.estimator.doubts(values))
        return self.estimator(values) * np.exp([np.zeros(len(values)), -widths, widths])
