from collections import Counter

import cv2
import numpy as np
import pytest
import shapely
from scipy import ndimage

from livestock_weight.data.outlines import MAX_VERTICES, box_ring, mask_parts, polygon_parts
from livestock_weight.errors import UserError
from livestock_weight.geometry.contours import area

SQUARE = [[10, 10], [30, 10], [30, 30], [10, 30]]
HOLE = [[15, 15], [15, 20], [20, 20], [20, 15]]


def normalise(*rings):
    repairs = Counter()
    return polygon_parts([np.array(ring, float) for ring in rings], 64, 48, repairs), repairs


@pytest.mark.parametrize("ring", [SQUARE, SQUARE[::-1]])
@pytest.mark.parametrize("closed", [False, True])
def test_a_sound_ring_keeps_its_vertices(ring, closed):
    (part,), repairs = normalise(ring + ring[:closed])
    assert part.tolist() == ring and part.dtype == np.float32 and not repairs


@pytest.mark.parametrize(
    ("rings", "areas", "repair"),
    [
        ([SQUARE[:1] + SQUARE], [400], "repeated vertices"),
        ([box_ring(-10, 38, 20, 20)], [100], "clipped"),
        ([[[54, 0], [74, 0], [54, 20]]], [150], "clipped"),
        ([[[0, 0], [20, 20], [20, 0], [0, 20]]], [100, 100], "self-crossing"),
        ([SQUARE + SQUARE[:1] + HOLE + HOLE[:1]], [400], "holes"),
        ([HOLE, SQUARE], [400], "holes"),
        ([SQUARE[:2], SQUARE], [400], "fewer than 3"),
        ([[[0, 0], [5, 5], [9, 9]]], [], "no area"),
        ([box_ring(100, 100, 5, 5)], [], "no area"),
        ([[*SQUARE, [np.nan, 3]]], [], "impossible"),
    ],
)
def test_each_repair_is_right_and_counted(rings, areas, repair):
    parts, repairs = normalise(*rings)
    assert [area(part) for part in parts] == areas
    assert [count for name, count in repairs.items() if repair in name] == [1]


def test_parts_come_largest_first():
    parts, repairs = normalise(box_ring(40, 0, 5, 5), SQUARE)
    assert [area(part) for part in parts] == [400, 25] and not repairs


@pytest.mark.parametrize("seed", range(30))
def test_any_polygon_becomes_simple_rings_over_the_same_pixels(seed, rasterise):
    rng = np.random.default_rng(seed)
    ring = rng.uniform(-10, 70, (rng.integers(3, 8), 2))
    parts, repairs = normalise(ring)
    for part in parts:
        assert shapely.Polygon(part).is_valid and (part >= 0).all() and (part <= (64, 48)).all()
    # On a larger canvas, because pycocotools rounds negative coordinates the other way.
    labelled, kept = (rasterise([r + 10 for r in rings], 90, 90)[10:58, 10:74] for rings in ([ring], parts))
    assert (labelled & ~kept).sum() <= 12  # pycocotools rounds vertices to a fifth of a pixel
    assert repairs["holes in outlines filled"] or (kept & ~labelled).sum() <= 12


@pytest.mark.parametrize("seed", range(15))
def test_a_traced_mask_has_the_same_pixels_and_area(seed, rasterise):
    noise = np.random.default_rng(seed).normal(size=(96, 128))
    mask = ndimage.binary_fill_holes(ndimage.gaussian_filter(noise, 9) > 0)
    parts = mask_parts(mask, Counter())
    assert sum(area(part) for part in parts) == pytest.approx(mask.sum(), rel=0.005)
    assert (rasterise(parts, 128, 96) != mask).sum() < 0.015 * mask.sum()


def test_a_traced_disc_has_no_staircase():
    disc = cv2.circle(np.zeros((100, 120), np.uint8), (60, 50), 40, 1, -1)
    (ring,) = mask_parts(disc, Counter())
    polygon = shapely.Polygon(ring)
    assert polygon.area == pytest.approx(disc.sum(), rel=1e-5)
    assert polygon.length == pytest.approx(2 * np.sqrt(np.pi * disc.sum()), rel=0.01)
    assert polygon.centroid.coords[0] == pytest.approx((60.5, 50.5), abs=0.05)


def test_a_masks_hole_is_filled_and_counted():
    mask, repairs = np.zeros((48, 64), bool), Counter()
    mask[10:30, 10:30] = True
    mask[15:20, 15:20] = False
    assert [area(part) for part in mask_parts(mask, repairs)] == [pytest.approx(400)]
    assert repairs == {"holes in outlines filled": 1}


@pytest.mark.parametrize(("count", "message"), [(MAX_VERTICES + 1, "20,000 vertices"), (2_000, "crosses itself")])
def test_limits(count, message):
    with pytest.raises(UserError, match=message):
        normalise(np.random.default_rng(0).uniform(0, 48, (count, 2)))
