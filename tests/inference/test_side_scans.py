from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from livestock_weight.data.clouds import to_metres
from livestock_weight.experiments.side_herd import measured_herd, with_true_parts
from livestock_weight.geometry.alignment import stand
from livestock_weight.inference.side_scans import CHEST, HEIGHTS, SIDE_MEASUREMENTS, NoAnimal, find_animal
from livestock_weight.simulate.sides import scan_herd


@pytest.fixture(scope="module")
def scan():
    """Along x."""
    scan = next(scan_herd(1, 1, seed=3))
    points, kept = stand(scan.points)
    return replace(scan, points=points, parts=scan.parts[kept])


def cut(scan, kept):
    return with_true_parts(replace(scan, points=scan.points[kept], parts=scan.parts[kept]))


def test_sizes_are_within_two_percent_from_chests_sixty_percent_closed():
    scans = list(scan_herd(20, 20, seed=2, weights_kg=(100, 850)))
    views = [with_true_parts(scan) for scan in scans]
    assert np.median([view.closed for view in views]) == pytest.approx(0.6, abs=0.025)
    for name in SIDE_MEASUREMENTS:
        errors = [
            view.values.get(name, 0) / scan.cow.measurements()[name] - 1
            for scan, view in zip(scans, views, strict=True)
        ]
        assert (np.abs(errors) < 0.02).sum() >= 18, name


def test_a_sloping_floor_and_survey_coordinates_change_nothing(scan):
    floor = np.random.default_rng(0).uniform([-2, -2, -0.01], [2, 2, 0.01], (15_000, 3))
    points = Rotation.from_euler("zxy", [130, 5, -6], degrees=True).apply(np.vstack([scan.points, floor]))
    moved = replace(scan, points=points + np.array([4e5, 5e6, 80]), parts=np.append(scan.parts, [0] * len(floor)))
    assert with_true_parts(moved).values == pytest.approx(with_true_parts(scan).values, rel=0.01)


def test_a_tilted_scan_keeps_its_length_and_chest_and_has_no_heights(scan):
    view = with_true_parts(replace(scan, points=Rotation.from_euler("y", 8, degrees=True).apply(scan.points)))
    assert view.causes.keys() == HEIGHTS.keys()
    assert view.values == pytest.approx({name: scan.cow.measurements()[name] for name in view.values}, rel=0.02)


def test_what_was_not_scanned_is_empty_with_its_cause(scan):
    assert cut(scan, scan.points[:, 2] > 0.35).causes.keys() == HEIGHTS.keys()
    lower_chest = (scan.parts == 2) & (scan.points[:, 2] < scan.cow.height_m - 0.6 * scan.cow.depth_m)
    assert cut(scan, ~lower_chest).causes.keys() == set(CHEST)
    headless = cut(scan, (scan.parts > 0) | (scan.points[:, 2] < 0.6))
    assert not headless.values and "cut it off" in headless.causes["body_length_m"]


@pytest.mark.parametrize(("units", "up"), [("cm", "z"), ("ft", "z"), ("m", "-z"), ("m", "y"), ("m", "x")])
def test_wrong_units_or_axes_name_their_keys(scan, units, up):
    with pytest.raises(NoAnimal, match=r"units=.*up="):
        find_animal(to_metres(scan.points, units, up))


def test_a_herds_scans_are_shared_among_its_animals():
    rows = measured_herd(animals=2, scans=5, seed=0)
    assert [row["animal_id"][-1] for row in rows] == list("11122")
    assert len({row["weight_kg"] for row in rows}) == 2 and len({row["body_length_m"] for row in rows}) == 5


def test_a_chest_that_reaches_down_into_a_leg_is_left_empty(scan):
    top = scan.points[:, 2].max()
    lowered = scan.points.copy()
    lowered[scan.parts > 0, 2] = top - 1.45 * (top - lowered[scan.parts > 0, 2])
    view = with_true_parts(replace(scan, points=lowered))
    assert set(CHEST) <= set(view.causes) and not set(CHEST) & set(view.values)
