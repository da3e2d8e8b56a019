"""How far weights can be trusted: error against the share that rejection keeps, and the coverage of intervals."""

import itertools
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from livestock_weight.data.records import Frame
from livestock_weight.data.targets import WEIGHT
from livestock_weight.inference.evaluation import Outlines, Weighings, labelled_outlines
from livestock_weight.inference.held_out import label_key, load_intervals
from livestock_weight.reports.pictures import plotting
from livestock_weight.tasks.rejection import judge
from livestock_weight.tasks.weighing import Scale
from livestock_weight.training.run import Run


class Trust(NamedTuple):
    doubts: list[float]  # for each label; infinite for one that was not found
    causes: list[str | None]
    covered: list[bool]  # for each kept outline, if there are intervals
    half_widths: list[float]  # of those, in per cent
    lack: str

    @classmethod
    def pooled(cls, parts: Sequence["Trust"]) -> "Trust":
        joined: Any = ([item for part in parts for item in part[field]] for field in range(4))
        return cls(next(joined), next(joined), next(joined), next(joined), parts[0].lack)


def measure_trust(
    run: Run,
    contour: Run | None,
    scale: Scale,
    frames: Sequence[Frame],
    outlines: Outlines | None,
    weighings: Weighings,
) -> Trust:
    doubts, causes = list[float](), list[str | None]()
    for frame, rings in zip(frames, outlines or labelled_outlines(frames), strict=True):
        found = [ring for ring in rings if ring is not None]
        verdicts: Iterator[tuple[float, str | None]] = itertools.repeat((0.0, None))
        if run.card.role == WEIGHT.name:
            verdicts = zip(*judge(found, (frame.width, frame.height), scale.profile), strict=True)
        for doubt, cause in (next(verdicts) if ring is not None else (np.inf, "missed") for ring in rings):
            doubts.append(doubt)
            causes.append(cause)
    scored = frozenset(label_key(frame, label) for frame in frames for label in frame.labels)
    intervals, covered, widths = load_intervals(run, contour, scale, scored), [], []
    for label, weight, cause in zip(weighings.labels, weighings.predictions["model"].tolist(), causes, strict=True):
        if not cause and (interval := intervals.around(weight)):
            covered.append(interval[0] <= (label.truth or 0) <= interval[1])
            widths.append(100 * (interval[1] - interval[0]) / sum(interval))
    return Trust(doubts, causes, covered, widths, intervals.lack)


def score_trust(trust: Trust, weighings: Weighings, figure: Path, caption: str) -> dict[str, Any]:
    true, doubts = np.array([label.weight_kg for label in weighings.labels]), np.array(trust.doubts)
    order = np.argsort(doubts, kind="stable")[: np.isfinite(doubts).sum()]
    counts, kept = np.arange(1, len(order) + 1), trust.causes.count(None)
    errors = np.abs(weighings.predictions["model"] - true)[order].cumsum() / counts
    with plotting(figure, caption) as axes:
        shown = counts >= len(order) / 20  # the mean of fewer is noise
        axes.plot(100 * counts[shown] / len(true), errors[shown])
        if kept:
            axes.plot(100 * kept / len(true), errors[kept - 1], "o", color="black", label="where rejection starts")
            axes.legend()
        axes.set(xlabel="share of labelled animals kept, least doubtful first (%)", ylabel="MAE a frame (kg)", ylim=0)
    return {
        "kept": {"percent": 100 * kept / len(true), "mae": errors[kept - 1] if kept else None},
        "rejected": dict(Counter(filter(None, trust.causes))),
        "coverage": score_coverage(trust),
    }


def score_coverage(trust: Trust) -> dict[str, Any]:
    if not trust.covered:
        return {"outlines": 0, "lack": trust.lack}
    coverage = {"percent": 100 * np.mean(trust.covered), "half_width_percent": np.mean(trust.half_widths)}
    return coverage | {"outlines": len(trust.covered), "lack": ""}
