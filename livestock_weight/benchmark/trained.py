"""Trained runs on their own held-out frames: accuracy and speed of the same weights, beside a peer's."""

import itertools
import json
import math
from collections.abc import Callable
from pathlib import Path

import numpy as np

from livestock_weight.benchmark.timing import Result, Stopwatch
from livestock_weight.data.images import read_frame
from livestock_weight.data.records import Dataset
from livestock_weight.errors import UserError
from livestock_weight.inference.evaluation import outline_frames
from livestock_weight.inference.runtimes import OnOnnx, load_outliner, load_scale
from livestock_weight.reports.scores import choose_split
from livestock_weight.reports.summary import name_data, source_name
from livestock_weight.tasks.decoding import MIN_SCORE, SCORING_MIN_SCORE
from livestock_weight.tasks.mask_scores import mask_ap
from livestock_weight.training.run import Run

TIMED_FRAMES = 50


def read_peer(path: Path) -> Result:
    """The file's last JSON object, so that a script's whole output will do."""
    text = path.read_text(encoding="utf-8", errors="replace")
    try:
        figures = json.JSONDecoder().raw_decode(text, text.rindex("{"))[0]
        ap, milliseconds = float(figures["mask_ap"]), float(figures["ms_per_frame"])
    except (ValueError, KeyError, TypeError):
        ap = milliseconds = math.nan
    if not (0 <= ap <= 100 and 0 < milliseconds < math.inf):
        raise UserError(
            f"{path} holds no peer's figures.", 'Give JSON such as {"mask_ap": 54.0, "ms_per_frame": 16.5}.'
        )
    return {"peer": path.stem, "mask_ap": ap, "ms_per_frame": milliseconds}


def time_trained(watch: Stopwatch, run: Run, dataset: Dataset, weight: Run | None, peers: list[Result]) -> Result:
    """Time is from a decoded frame to ordered outlines at the default threshold, as a user gets them."""
    split = choose_split(dataset)
    labelled = dataset.splits[split]
    outliner = load_outliner(run, device=str(watch.device))
    accuracy = mask_ap(labelled, list(outline_frames(outliner, labelled, SCORING_MIN_SCORE)))
    frames = [read_frame(frame) for frame in labelled[:: math.ceil(len(labelled) / TIMED_FRAMES)]]
    found = [[animal.contour for animal in outliner([frame], MIN_SCORE)[0]] for frame in frames]
    next_frame, next_outlines = itertools.cycle(frames), itertools.cycle(found)
    calls: dict[str, Callable[[], object]] = {"outlines": lambda: outliner([next(next_frame)], MIN_SCORE)}
    if weight:  # only timed, so the frames need not be from its camera
        scale = load_scale(weight, device=str(watch.device))
        calls["weight"] = lambda: scale(
            rings := next(next_outlines), np.full((len(rings), 2), scale.profile["frame_size"]), frames[:1] * len(rings)
        )
    times = watch.race(len(frames), **calls)
    return {
        "run": run.folder.resolve().name,
        "model": run.card.name,
        "budget": run.card.budget,
        "data": f"{name_data(source_name(run.card.data), dataset.simulated)}, {split}",
        "runtime": "onnx" if isinstance(outliner.network, OnOnnx) else "torch",
        "animals_a_frame": float(np.mean([len(rings) for rings in found])),
        "mask_ap": accuracy["mask_ap"],
        **times,
        **{f"speed_up_on_{peer['peer']}": peer["ms_per_frame"] / times["outlines"]["median_ms"] for peer in peers},
    }
