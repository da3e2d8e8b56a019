"""Tracks against labelled individuals. Only what touches a label counts, so unlabelled animals do no harm."""

import functools
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment

from livestock_weight.data.clips import numbered_clips
from livestock_weight.data.images import read_frame
from livestock_weight.data.records import Frame, Label
from livestock_weight.errors import UserError
from livestock_weight.inference.tracks import Track
from livestock_weight.inference.watching import Watch
from livestock_weight.inference.weigher import Weigher
from livestock_weight.tasks.mask_scores import match_labels


def score_tracks(weigher: Weigher, frames: Sequence[Frame], fps: float) -> dict[str, Any]:
    """Each folder's frames are a clip, in the order of the numbers in their names."""
    if not any(label.animal_id for frame in frames for label in frame.labels):
        raise UserError("track=true needs labels that say which animal is which.", "Give each an animal_id.")
    by_name = {frame.path.as_posix(): frame for frame in frames}
    watch = Watch(
        weigher, numbered_clips({name: functools.partial(read_frame, frame) for name, frame in by_name.items()}, fps)
    )
    pairs: Counter[tuple[int, tuple[str, str]]] = Counter()
    labels, labelled = dict[tuple[str, str], Label](), 0
    for moment in watch:
        frame = by_name[moment.file_name]
        matches = match_labels(frame, [animal for animal in moment.animals if animal.track_id])
        for label, animal in zip(frame.labels, matches, strict=True):
            if label.animal_id:
                labelled, labels[moment.clip, label.animal_id] = labelled + 1, label
                pairs.update([(animal.track_id, (moment.clip, label.animal_id))] if animal and animal.track_id else [])
    if watch.problems:
        raise UserError(watch.problems[0])
    tracks = {track.track_id: track for track in watch.tracks}
    touching, animals = sorted({number for number, _ in pairs}), list(labels)
    table = np.array([[pairs[number, animal] for animal in animals] for number in touching]).reshape(-1, len(animals))
    scores = identity_scores(table, labelled, sum(tracks[number].frames for number in touching))
    truths = [
        (tracks[number], labels[animals[row.argmax()]].weight_kg) for number, row in zip(touching, table, strict=True)
    ]
    return scores | _weight_scores([(track, true) for track, true in truths if true and track.weight_kg])


def identity_scores(table: np.ndarray, labelled: int, tracked: int) -> dict[str, Any]:
    """`table` counts the matches of each track with each animal; `tracked` is all outlines of those tracks."""
    paired = table[linear_sum_assignment(table, maximize=True)].sum()
    return {
        "recall": float(100 * table.sum() / labelled),
        "purity": float(100 * table.max(1).sum() / max(table.sum(), 1)),
        "tracks": len(table),
        "idf1": float(200 * paired / (labelled + tracked)),
    }


def _weight_scores(weighed: list[tuple[Track, float]]) -> dict[str, Any]:
    if not weighed:
        return {}
    errors = [abs((track.weight_kg or 0) / true - 1) for track, true in weighed]
    covered = [track.interval_kg[0] <= true <= track.interval_kg[1] for track, true in weighed if track.interval_kg]
    coverage = 100 * float(np.mean(covered)) if covered else None
    return {"weighed_tracks": len(weighed), "mape": 100 * float(np.mean(errors)), "coverage": coverage}
