"""PMEM's three networks beside an outline and its own gate, on the same frames."""

import itertools
from collections.abc import Callable, Sequence

import numpy as np

from livestock_weight.benchmark.timing import Result, Stopwatch
from livestock_weight.data.images import read_frame
from livestock_weight.data.leaks import unseen_images
from livestock_weight.data.records import Dataset
from livestock_weight.data.sampling import evenly
from livestock_weight.errors import UserError
from livestock_weight.inference.runtimes import OnOnnx
from livestock_weight.inference.weigher import Weigher
from livestock_weight.reports.gate_scores import score_gates
from livestock_weight.reports.scores import choose_split
from livestock_weight.reports.summary import name_data, source_name

TIMED_FRAMES = 16


def frame_after_frame(weigher: Weigher, photos: Sequence[np.ndarray]) -> Callable[[], object]:
    turns = itertools.cycle(photos)
    return lambda: weigher(next(turns))


def time_aisle(watch: Stopwatch, ours: Weigher, pmem: Weigher, dataset: Dataset) -> list[Result]:
    """Time is from a decoded frame to its weights. Errors are of the animals that each one's own gate lets through."""
    frames, data = dataset.splits[split := choose_split(dataset)], ours.contour_run.card.data
    for run in (*ours.runs, *pmem.runs):
        frames = unseen_images(run.card.seen, frames)
    if not frames:
        raise UserError(f"One of the runs was trained on all of {split}.", "Train them all on the same data and split.")
    photos = [read_frame(frame) for frame in evenly(frames, TIMED_FRAMES)]
    times = watch.race(len(photos), ours=frame_after_frame(ours, photos), pmem=frame_after_frame(pmem, photos))
    rows = []
    for name, weigher, gate in (("pmem", pmem, "keypoints"), ("ours", ours, "outline")):
        scores = score_gates(weigher, frames)
        rows.append(
            {
                "models": " + ".join(run.card.name for run in weigher.runs),
                "data": f"{name_data(source_name(data), dataset.simulated)}, {split}",
                "runtime": "onnx" if isinstance(weigher.outliner.network, OnOnnx) else "torch",
                "time": times[name],
                "speed_up": times["pmem"]["median_ms"] / times[name]["median_ms"],
                "rmse_without_gate": scores["none"].get("rmse"),
                **{key: scores[gate].get(key) for key in ("rmse", "mape", "whole_weighed", "animals_weighed")},
            }
        )
    return rows
