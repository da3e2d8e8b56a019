"""A cloud in tiles, so that memory follows its points and not the distance between them.

A tile is float32 from an origin of its own, which keeps a survey's precision at half the size.
"""

from collections.abc import Iterator

import numpy as np

BLOCK_M, BLOCKS_A_TILE = 3.0, 24  # a tile has a rim one block wide, which holds any animal on its border
FEWEST_IN_A_BLOCK = 100  # points; with fewer, no animal can be in it
_HALF = 2**20  # blocks from the middle, beyond which a point is a stray
_CHUNK = 16_384


def tiles(points: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray, int]]:
    """For each: its points, their origin, the (2, 2) corners of the tile without its rim, and the count within."""
    side = BLOCK_M * BLOCKS_A_TILE
    whole, origin = _from_a_corner(points)
    if whole[:, :2].max() < side + BLOCK_M:
        if len(points) >= FEWEST_IN_A_BLOCK:
            yield whole, origin, np.array([[0, 0], [np.inf, np.inf]]), len(points)
        return
    del whole
    middle, keys = _middle(points), np.zeros(len(points), np.int64)
    for axis in (0, 1):
        keys *= 4 * _HALF
        keys += np.clip((points[:, axis] - middle[axis]) / BLOCK_M + _HALF, 1, 2 * _HALF).astype(np.int64)
    order = np.argsort(keys)
    keys = keys[order]
    starts = np.flatnonzero(np.diff(keys, prepend=-1))
    busy = keys[starts[np.diff(starts, append=len(keys)) >= FEWEST_IN_A_BLOCK]]
    for x, y in np.unique(np.column_stack(np.divmod(busy, 4 * _HALF)) // BLOCKS_A_TILE, axis=0) * BLOCKS_A_TILE:
        rows = np.arange(x - 1, x + BLOCKS_A_TILE + 1)[:, None] * 4 * _HALF
        spans = np.searchsorted(keys, rows + y + np.array([-1, 0, BLOCKS_A_TILE, BLOCKS_A_TILE + 1]))
        tile, origin = _from_a_corner(points.take(np.concatenate([order[span[0] : span[3]] for span in spans]), 0))
        if tile[:, :2].max() < 2 * side:  # or these are the strays
            corner = middle[:2] + (np.array([x, y]) - _HALF) * BLOCK_M - origin[:2]
            yield tile, origin, corner + np.array([[0], [side]]), int((spans[1:-1, 2] - spans[1:-1, 1]).sum())


def _middle(points: np.ndarray) -> np.ndarray:
    return np.median(points[:: 1 + len(points) // 2000], axis=0)


def _from_a_corner(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The origin is at the least x and y, but at the middle z, where a stray far below costs no precision."""
    origin, columns = _middle(points), np.empty((3, len(points)), np.float32)
    for start in range(0, len(points), _CHUNK):  # a chunk stays in the cache while its columns are drawn out
        chunk = slice(start, start + _CHUNK)
        for axis in range(3):
            columns[axis, chunk] = points[chunk, axis] - origin[axis]
    low = columns[:2].min(1)
    columns[:2] -= low[:, None]
    return columns.T, origin + np.append(low, 0)
