import numpy as np
import pytest
import shapely

from livestock_weight.benchmark.inputs import bent_bodies
from livestock_weight.geometry.contours import area, moments, resample, signed_area, stack_rings
from livestock_weight.geometry.ordering import order_points, untangle


def same_points(first, second):
    return sorted(first.tolist()) == sorted(second.tolist())


@pytest.mark.parametrize("ring", bent_bodies(5, seed=3, points=40))
def test_area_and_centroid_are_shapelys(ring):
    polygon = shapely.Polygon(ring)
    for wound in (ring, ring[::-1]):
        assert area(wound) == pytest.approx(polygon.area)
        assert moments(wound)[0] == pytest.approx(polygon.centroid.coords[0])


def test_a_rectangles_covariance_is_its_sides_squared_over_twelve():
    assert moments(np.array([[1, 1], [7, 1], [7, 4], [1, 4]]))[1] == pytest.approx(np.diag([36, 9]) / 12)


def test_resampling_is_even_and_clockwise():
    points = resample(np.array([[0, 0], [0, 2], [4, 2], [4, 0]]), 12)
    assert signed_area(points) == pytest.approx(8)
    assert np.linalg.norm(points - np.roll(points, 1, 0), axis=1) == pytest.approx(np.ones(12))


def test_stacking_keeps_each_shape():
    rings = [bent_bodies(1, points=count)[0] for count in (9, 30)]
    assert area(stack_rings(rings)) == pytest.approx([shapely.Polygon(ring).area for ring in rings])


@pytest.mark.parametrize("noise", [0, 1, 3])
def test_shuffled_points_give_the_body_back(noise):
    random = np.random.default_rng(noise)
    for body, noisy in zip(bent_bodies(20), bent_bodies(20, noise=noise), strict=True):
        ordered = order_points(random.permutation(noisy))
        found, true = shapely.Polygon(ordered), shapely.Polygon(body)
        assert same_points(ordered, noisy) and found.is_valid
        assert (found & true).area / (found | true).area > 0.999 - 0.05 * noise


@pytest.mark.parametrize("seed", range(30))
def test_any_points_give_a_ring_that_does_not_cross_itself(seed):
    random = np.random.default_rng(seed)
    points = random.uniform(0, 500, (random.integers(4, 129), 2)).astype(np.float32)
    for ring in (order_points(points), untangle(points[None])[0]):
        assert same_points(ring, points) and shapely.LinearRing(ring).is_simple


def test_sound_rings_are_left_alone_and_coincident_points_end():
    rings = bent_bodies(4)
    assert np.array_equal(untangle(rings), rings)
    assert np.array_equal(order_points(np.ones((128, 2))), np.ones((128, 2)))
