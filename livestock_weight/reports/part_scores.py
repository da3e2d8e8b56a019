"""The scores and pictures of a run that labels points."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from livestock_weight.data.readers.parts import Scan, scans_of
from livestock_weight.data.records import Dataset, Frame
from livestock_weight.data.sampling import evenly
from livestock_weight.errors import UserError
from livestock_weight.files import remove
from livestock_weight.reports.pictures import panels
from livestock_weight.reports.side_pictures import draw_parts
from livestock_weight.reports.summary import caption, repair_notes
from livestock_weight.tasks.decoding import Network
from livestock_weight.tasks.point_labels import confusion, label_by_position, label_points, part_scores
from livestock_weight.training.run import SCORE_FILES

SHOWN = 4


def score_parts(
    network: Network, profile: dict[str, Any], frames: list[Frame], metrics: dict[str, Any], folder: Path
) -> dict[str, Any]:
    """Beside the network's scores stand those of the commonest part at each position in the training scans."""
    scans, names = scans_of(frames), profile["parts"]
    true = _true_parts(scans, profile)
    found = [label_points(network, scan.points, profile["points"]) for scan in scans]
    guessed = (label_by_position(scan.points, profile) for scan in scans)
    counts = confusion(zip(true, found, strict=True), len(names))
    baseline = part_scores(confusion(zip(true, guessed, strict=True), len(names)), names)
    metrics = metrics | part_scores(counts, names)
    metrics |= {f"baseline_{key}": baseline[key] for key in ("miou", "accuracy")}
    metrics["commonest_part_percent"] = float(100 * counts.sum(1).max() / counts.sum())
    remove(folder, SCORE_FILES)
    shown = evenly(range(len(scans)), SHOWN)
    with panels(folder / "figures" / "outlines-1.jpg", caption(metrics), len(shown), 2, (4.5, 2.8)) as grid:
        for (left, right), index in zip(grid, shown, strict=True):
            scan, view = scans[index], from_the_side(scans[index])
            draw_parts(left, view, true[index], names, f"{scan.file_name}: labels")
            draw_parts(right, view, found[index], names, f"predicted: {np.mean(true[index] == found[index]):.1%} right")
        grid[0, 0].legend(fontsize=7, markerscale=4)
    return metrics


def check_scans(dataset: Dataset) -> tuple[dict[str, Any], None]:
    """The contents of `check.json`. Reading the scans has refused any that cannot be used."""
    scans = scans_of([frame for frames in dataset.splits.values() for frame in frames])
    names = scans[0].names
    counts = np.array([np.bincount(scan.parts, minlength=len(names)) for scan in scans])
    problems = [
        f"{scan.file_name} has no point of {', '.join(np.array(names)[own == 0])}."
        for scan, own in zip(scans, counts, strict=True)
        if not own.all()
    ]
    problems += repair_notes(dataset.repairs)
    totals = {"images": len(scans), "instances": len(scans)}
    totals["weighed"] = sum(bool(scan.labels[0].weight_kg) for scan in scans)
    points = dict(zip(names, counts.sum(0).tolist(), strict=True))
    return {**totals, "points": points, "simulated": dataset.simulated, "problems": problems}, None


def _true_parts(scans: Sequence[Scan], profile: dict[str, Any]) -> list[np.ndarray]:
    """Each scan's labels, numbered as the run numbers its parts."""
    names, own = profile["parts"], scans[0].names
    if not set(own) <= set(names):
        raise UserError(
            f"The data's parts are {', '.join(own)}, but the run knows {', '.join(names)}.",
            "Score it on scans that are labelled as its training scans were.",
        )
    if scans[0].upright != profile["upright"]:
        raise UserError(
            f"Only the {'data' if scans[0].upright else 'training data'} has a parts.json that names the up axis.",
            "Give both one, or neither.",
        )
    return [np.array([names.index(name) for name in own])[scan.parts] for scan in scans]


def from_the_side(scan: Scan) -> np.ndarray:
    """Where up is unknown, it is taken to be where the named parts are, as against the rest and the ground."""
    if scan.upright:
        return scan.points[:, [0, 2]]
    along, named = scan.points.var(0).argmax(), scan.parts != np.bincount(scan.parts).argmax()
    offset = scan.points[named].sum(0) * (np.arange(3) != along)
    up = np.abs(offset).argmax() if offset.any() else (along + 1) % 3
    return scan.points[:, [along, up]] * [1, np.copysign(1, offset[up])]
