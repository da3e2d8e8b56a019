import csv

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from livestock_weight.data.clouds import UP_AXES, read_cloud
from livestock_weight.errors import UserError
from livestock_weight.experiments.scanned_herd import measure_herd
from livestock_weight.geometry import tiles
from livestock_weight.geometry.backbone import HEIGHTS, STANDING_MEASUREMENTS
from livestock_weight.inference.cattle import Measurer
from livestock_weight.simulate.cattle_body import random_cow
from livestock_weight.simulate.pasture import SURVEY_ORIGIN, Flight, fly_over, place, scan_crop, scan_pasture

measure = Measurer()


def crop(weight_kg=225, lying=False, heading=0.0, seed=0):
    rng = np.random.default_rng(seed)
    animal = place(random_cow(weight_kg, rng), lying, np.zeros(2), heading, rng)
    return scan_crop(animal, Flight(3000), rng), animal.cow


@pytest.fixture(scope="module")
def pasture():
    return scan_pasture(12, 700_000, lying=0.5, slope=0.15, seed=1)


@pytest.fixture(scope="module")
def real(shared_data):
    with (shared_data / "cattle-uav" / "reference.csv").open() as file:
        rows = list(csv.DictReader(file))
    scans = [read_cloud(shared_data / "cattle-uav" / "scans" / f"{row['scan']}.pcd") for row in rows]
    return scans, np.array([[row[name] for name in STANDING_MEASUREMENTS] for row in rows], float)


@pytest.mark.parametrize(("weight_kg", "heading"), [(90, 1.0), (225, 2.5), (500, 4.0), (850, 5.5)])
def test_standing_cattle_of_any_size_measure_as_they_were_built(weight_kg, heading):
    points, cow = crop(weight_kg, heading=heading)
    (animal,) = measure(points + SURVEY_ORIGIN).animals
    assert (animal.posture, animal.heading_deg) == ("standing", pytest.approx(np.degrees(heading), abs=10))
    errors = np.abs([animal.measurements[name] - cow.measurements()[name] for name in STANDING_MEASUREMENTS])
    assert (errors < [0.02, 0.02, 0.02, 0.035, 0.05, 0.15]).all()  # the back is a least value, so it is biased low


def test_a_pasture_gives_every_animal_and_no_fence_or_trough(pasture):
    points, herd = pasture
    animals = measure(points).animals
    assert len(animals) == len(herd) and {each.lying for each in herd} == {True, False}
    for true in herd:
        animal = min(animals, key=lambda each: np.linalg.norm(each.position - true.position))
        assert np.linalg.norm(animal.position - true.position) < 0.25
        assert np.cos(np.radians(animal.heading_deg) - true.heading) > 0.9
        assert animal.posture == ("lying" if true.lying else "standing")
        if true.lying:  # from above, the space under its flanks and head counts too
            assert 1 < animal.measurements["raster_volume_m3"] / (true.cow.weight_kg / true.cow.kg_per_m3) < 1.45
        else:
            assert animal.measurements["waist_height_m"] == pytest.approx(true.cow.height_m, abs=0.04)


def test_an_animal_on_the_border_of_two_tiles_is_measured_once(pasture, monkeypatch):
    monkeypatch.setattr(tiles, "BLOCKS_A_TILE", 3)
    places = np.array([each.position for each in measure(pasture[0]).animals])
    assert len(places) == len(pasture[1])
    assert max(np.linalg.norm(places - each.position, axis=1).min() for each in pasture[1]) < 0.25


@pytest.mark.parametrize("lying", [False, True])
def test_wrong_units_or_up_axis_give_a_message_and_the_right_ones_the_result(lying):
    points = crop(lying=lying, heading=0.4)[0]
    stored = points[:, [0, 2, 1]] * [1000, 1000, -1000]
    expected = measure(points).animals[0].measurements
    assert measure(stored, "mm", "y").animals[0].measurements == pytest.approx(expected, abs=1e-3)
    wrong = [("mm", up) for up in UP_AXES if up != "y"] + [(units, "y") for units in ("m", "cm", "in")]
    for cloud, units, up in [(stored, *each) for each in wrong] + [(points / 0.3048, "m", "z"), (points, "ft", "z")]:
        with pytest.raises(UserError, match=r"(?s)plausible size.*units=.*up="):
            measure(cloud, units, up)


def test_a_neighbour_that_the_crop_cuts_is_not_measured():
    rng = np.random.default_rng(0)
    pair = [place(random_cow(225, rng), False, np.array(at), 0, rng).mesh for at in ([0, 0], [0.5, 0.8])]
    points = fly_over(pair, np.array([-1.2, -1]), np.array([1.2, 1.2]), Flight(3000), rng)
    scan = measure(points[points[:, 0] < 1.2])
    assert len(scan.animals) == len(scan.cut) == 1 and abs(scan.animals[0].position[1]) < 0.1


def test_a_gap_empties_only_the_measurements_that_need_it():
    points = crop()[0]
    (animal,) = measure(points[points[:, 0] < 0.35]).animals
    assert "does not show the withers" in animal.causes["withers_height_m"]
    assert animal.measurements.keys() == set(STANDING_MEASUREMENTS) - animal.causes.keys() >= {"waist_height_m"}


def test_without_its_ground_a_scan_has_heights_only_if_that_level_is_given():
    points, herd = scan_pasture(3, 300_000, lying=0, slope=0)
    band = points[points[:, 2] > 0.6] + SURVEY_ORIGIN
    assert [set(each.causes) for each in measure(band).animals] == [set(HEIGHTS)] * 3
    heights = [each.measurements["waist_height_m"] for each in measure(band, ground_z=SURVEY_ORIGIN[2]).animals]
    assert heights == pytest.approx(
        [each.cow.height_m for each in sorted(herd, key=lambda each: each.position[0])], abs=0.02
    )
    seen = [each.measurements["waist_height_m"] for each in measure(points, ground_z=0.3).animals]
    assert seen == pytest.approx(heights, abs=0.03)  # a ground that the scan shows goes before the given one


@pytest.mark.parametrize("points", [np.zeros((500, 3)), np.outer(np.arange(500) / 99, [1, 1, 1]), np.ones((1, 3))])
def test_degenerate_clouds_hold_no_animal(points):
    with pytest.raises(UserError, match="plausible size"):
        measure(points)


def test_a_simulated_herd_repeats_its_animals():
    rows = measure_herd("lying", 2, 4, slices_cm=[1, 10])
    assert [row["animal_id"] for row in rows] == ["001", "002"] * 2 and rows[0]["weight_kg"] == rows[2]["weight_kg"]
    assert all(row["slice_volume_m3"] == row["slice_volume_1cm_m3"] < row["slice_volume_10cm_m3"] for row in rows)


@pytest.mark.parametrize(("turn", "tilt", "scale"), [(0, 0, 1), (130, 10, 1), (250, 0, 1.3)])
def test_real_scans_agree_with_their_authors(real, turn, tilt, scale):
    rotation, values = Rotation.from_euler("zx", [turn, tilt], degrees=True), []
    for points in real[0]:
        (animal,) = measure(rotation.apply(points) * scale + SURVEY_ORIGIN).animals
        values.append([animal.measurements[name] / scale for name in STANDING_MEASUREMENTS])
    errors = np.abs(values - real[1]).mean(0)
    assert errors[:4].mean() < 0.015 and errors[4] < 0.04


def test_the_real_scene_gives_its_animals_and_no_fence(shared_data, real):
    points = read_cloud(shared_data / "cattle-uav" / "scene.pcd")
    places = np.array([each.position for each in measure(points).animals])
    assert 15 <= len(places) <= 21  # the authors' 15, and those that they left undecided
    assert (places[:, 1] > 4.3).all() and (places[:, 1] < 11.8).all()  # the long fences
    assert np.abs(places[:, :1] - [-97.7, -81.4, -61.0, -41.0]).min() > 0.3  # those across
    for scan in real[0][5:]:  # cropped from this flight
        assert np.linalg.norm(places - measure(scan).animals[0].position, axis=1).min() < 0.15
    for units, up in [("m", "-z"), ("m", "y"), ("m", "x"), ("ft", "z")]:
        with pytest.raises(UserError, match="plausible size"):
            measure(points, units, up)
