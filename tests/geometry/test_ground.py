import numpy as np
import pytest

from livestock_weight.geometry.ground import cells_of, find_relief
from livestock_weight.geometry.planes import fit_plane
from livestock_weight.geometry.tiles import tiles


@pytest.mark.parametrize("seed", range(5))
def test_a_plane_is_found_among_as_many_strays(seed):
    rng = np.random.default_rng(seed)
    points, slopes = rng.uniform(-2, 2, (2000, 3)), rng.uniform(-1, 1, 2)
    points[::2, 2] = points[::2, :2] @ slopes + 0.3 + rng.normal(0, 0.005, 1000)
    plane = fit_plane(points + 5e6, 0.015)
    assert plane.normal == pytest.approx(np.append(-slopes, 1) / np.hypot(np.hypot(*slopes), 1), abs=0.002)
    assert plane.height_at(5e6, 5e6) == pytest.approx(5e6 + 0.3, abs=0.002)


def test_a_line_spans_no_plane():
    assert fit_plane(np.outer(np.arange(9.0), [1, 2, 0]), 0.01) is None


def test_the_ground_follows_hills_passes_under_a_block_and_ignores_points_beneath_it():
    rng = np.random.default_rng(0)
    x, y = rng.uniform(0, 14, (2, 150_000))
    ground, block = 0.25 * x + 0.3 * np.sin(y / 3), (np.abs(x - 6) < 1) & (np.abs(y - 7) < 1)
    points = np.column_stack([x, y, ground + block - 3 * (rng.random(len(x)) < 0.005)]).astype(np.float32)
    relief = find_relief(points)
    assert np.abs(relief.ground[cells_of(points)] - ground).max() < 0.12
    assert np.median(relief.top[cells_of(points[block])]) == pytest.approx(1, abs=0.05)
    assert (relief.top[cells_of(points[~block])] > 0).mean() < 0.005


def test_tiles_hold_every_point_once_however_far_apart():
    rng = np.random.default_rng(0)
    strip = rng.uniform([0, 0, 0], [170, 3, 1], (30_000, 3))
    points = np.concatenate([strip, strip + np.array([9e4, 0, 0])]) + np.array([7e5, 4e6, 90])
    own = []
    for tile, origin, (low, high), _ in tiles(np.concatenate([points, [[0, 0, 0]]])):
        own.append(tile[((tile[:, :2] >= low) & (tile[:, :2] < high)).all(1)] + origin)
    np.testing.assert_allclose(np.sort(np.concatenate(own), 0), np.sort(points, 0), rtol=0, atol=1e-4)
