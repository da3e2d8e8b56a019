import numpy as np
import pytest
import shapely
import trimesh

from livestock_weight.simulate.cattle_body import OTHER, PLACES, Stance, pose_cow, random_cow, random_stance
from livestock_weight.simulate.mesh import limb, stack
from livestock_weight.simulate.scanner import Scanner, scan, shadow

CLEAN = Scanner(0.005, noise_m=0, gaps=0, max_incidence_deg=90)


@pytest.mark.parametrize(("weight", "lying"), [(60, False), (225, True), (450, False), (850, True)])
def test_the_weight_is_the_posed_trunks_volume_times_its_density(weight, lying):
    rng = np.random.default_rng(weight)
    cow = random_cow(weight, rng)
    rings = pose_cow(cow, random_stance(rng, lying)).mesh.points[: len(PLACES)]
    index = np.arange(rings[..., 0].size).reshape(rings.shape[:2])
    quads = np.stack([index[:-1, :-1], index[1:, :-1], index[1:, 1:], index[:-1, 1:]], axis=2).reshape(-1, 4)
    volume = trimesh.Trimesh(rings.reshape(-1, 3), quads, process=False).volume
    assert cow.weight_kg == pytest.approx(weight)
    assert volume * cow.kg_per_m3 == pytest.approx(weight, rel=0.03)


def test_the_true_sizes_are_those_of_the_scanned_skin():
    rng = np.random.default_rng(0)
    cow = random_cow(225, rng)
    posed, true = pose_cow(cow, Stance(neck_drop=0.5)), cow.measurements()
    points, rings = scan(posed.mesh, (0, 0, -1), CLEAN, rng)
    torso = points[posed.parts[rings] != OTHER]
    assert np.ptp(torso[:, :2], axis=0) == pytest.approx([true["body_length_m"], true["abdomen_width_m"]], abs=0.01)
    assert torso[:, 2].max() == pytest.approx(true["waist_height_m"], abs=0.002)
    assert torso[torso[:, 0] > 0.25, 2].max() == pytest.approx(true["withers_height_m"], abs=0.002)


def test_a_scanner_sees_the_nearest_skin_at_its_spacing_less_its_gaps():
    near, far = (limb(np.array([0, 0, z]), np.array([2, 0, z]), np.full(2, r)) for z, r in ((2, 0.3), (1, 0.2)))
    both, rng = stack([far, near]), np.random.default_rng(0)
    points, rings = scan(both, (0, 0, -1), CLEAN, rng)
    assert set(rings) == {2} and points[:, 2].min() >= 2
    assert np.hypot(points[:, 1], points[:, 2] - 2) == pytest.approx(0.3, rel=0.01)
    assert len(points) == pytest.approx(2 * 0.6 / 0.005**2, rel=0.01)
    patchy = scan(both, (0, 0, -1), Scanner(0.005, 0.01, 0.3, 0.02, max_incidence_deg=90), rng)[0]
    assert len(patchy) / len(points) == pytest.approx(0.7, abs=0.04)
    assert patchy[np.abs(patchy[:, 1]) < 0.01, 2].std() == pytest.approx(0.01, rel=0.1)
    assert shapely.bounds(shadow(near, (1, 0, -1))) == pytest.approx([1.7, -0.3, 4.3, 0.3])
