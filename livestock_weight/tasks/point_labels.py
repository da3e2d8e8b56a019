"""The NumPy steps around a network of point parts, which are the same for every runtime, and its scores."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from livestock_weight.data.cross_sampling import deal
from livestock_weight.data.readers.parts import Scan
from livestock_weight.tasks.decoding import Network

_POINTS_A_CALL = 8192
_CELLS, _REACH = 8, 1.8  # of the baseline's grid, along each axis and to each side


def normalised(points: np.ndarray) -> np.ndarray:
    """float32, centred, and with a root mean square radius of 1."""
    centred = points - points.mean(0)
    return (centred / np.sqrt(3 * np.square(centred).mean())).astype(np.float32)


def label_points(network: Network, points: np.ndarray, at_once: int) -> np.ndarray:
    """Each point's part. The scan is dealt into clouds of `at_once` points, as sparse as those of training."""
    clouds = deal(len(points), at_once, -(-len(points) // at_once), np.random.default_rng(0))
    inputs, parts = normalised(points), np.empty(len(points), np.uint8)
    for batch in np.array_split(clouds, min(-(-clouds.size // _POINTS_A_CALL), len(clouds))):
        parts[batch] = network(inputs[batch])[0].argmax(2)
    return parts


def confusion(pairs: Iterable[tuple[np.ndarray, np.ndarray]], parts: int) -> np.ndarray:
    """Counts of points, by true part and then predicted part."""
    counts = [np.bincount(true.astype(int) * parts + predicted, minlength=parts**2) for true, predicted in pairs]
    return np.sum(counts, axis=0).reshape(parts, parts)


def part_scores(counts: np.ndarray, names: Sequence[str]) -> dict[str, float]:
    """In per cent, over all points together. A part that is neither there nor predicted is left out of the mean."""
    hits = counts.diagonal()
    unions = counts.sum(0) + counts.sum(1) - hits
    ious = {
        f"iou_{name}": float(100 * hit / union) for name, hit, union in zip(names, hits, unions, strict=True) if union
    }
    return {"miou": float(np.mean(list(ious.values()))), "accuracy": float(100 * hits.sum() / counts.sum())} | ious


def label_by_position(points: np.ndarray, profile: dict[str, Any]) -> np.ndarray:
    return np.array(profile["commonest_by_cell"])[_grid_cells(points)]


def _grid_cells(points: np.ndarray) -> np.ndarray:
    cells = ((normalised(points) + _REACH) * (_CELLS / 2 / _REACH)).clip(0, _CELLS - 1).astype(int)
    return np.ravel_multi_index(tuple(cells.T), (_CELLS,) * 3)


def commonest_by_cell(scans: Sequence[Scan]) -> list[int]:
    """A baseline that sees no shape: the commonest part in each cell of a grid, or where it is empty, anywhere."""
    parts = len(scans[0].names)
    each = (np.bincount(_grid_cells(scan.points) * parts + scan.parts, minlength=_CELLS**3 * parts) for scan in scans)
    counts = sum(each, np.zeros(_CELLS**3 * parts)).reshape(-1, parts)
    return (counts + counts.sum(0) / counts.sum()).argmax(1).tolist()
