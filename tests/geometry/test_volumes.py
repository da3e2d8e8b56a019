import numpy as np
import pytest

from livestock_weight.geometry.volumes import measure_lying, slice_volume

AXES = np.array([0.7, 0.35, 0.3])


def ellipsoid(seed):
    directions = np.random.default_rng(seed).normal(size=(12_000, 3))
    return directions / np.linalg.norm(directions, axis=1, keepdims=True) * AXES


def test_a_dome_has_its_closed_forms():
    points = ellipsoid(0)
    values = measure_lying(points[points[:, 2] > 0]).values
    assert values["area_m2"] == pytest.approx(np.pi * AXES[:2].prod(), rel=0.02)
    assert values["average_height_m"] == pytest.approx(AXES[2] / 2, rel=0.02)
    assert values["raster_volume_m3"] == pytest.approx(2 / 3 * np.pi * AXES.prod(), rel=0.04)
    assert values["slice_volume_m3"] == pytest.approx(2 / 3 * np.pi * AXES.prod(), rel=0.04)


def test_slices_see_under_an_overhang_which_the_raster_fills():
    points = ellipsoid(1) + AXES * [0, 0, 1]
    values = measure_lying(points).values
    assert values["slice_volume_m3"] == pytest.approx(4 / 3 * np.pi * AXES.prod(), rel=0.04)
    assert values["raster_volume_m3"] == pytest.approx(5 / 3 * np.pi * AXES.prod(), rel=0.04)
    assert values["lower_area_m2"] == pytest.approx(np.pi * AXES[:2].prod() * (1 - (2 / 3) ** 2), rel=0.05)
    assert values["slice_volume_m3"] < slice_volume(points, 0.05) < slice_volume(points, 0.2)  # as the paper found


def test_too_few_points_give_causes_and_no_values():
    found = measure_lying(ellipsoid(2)[:50])
    assert not found.values and len(found.causes) == 5
