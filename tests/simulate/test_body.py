from dataclasses import replace

import numpy as np
import pytest

from livestock_weight.geometry.camera import Camera
from livestock_weight.simulate.body import DENSITY_KG_M3, STATIONS, Body, Pose, pose_body
from livestock_weight.simulate.herd import random_pig
from livestock_weight.simulate.mesh import silhouette, tube

CAMERA = Camera(768, 576, 700, 2.72)
BODY = Body(1.3, 0.33, 0.41, hams=0.05)


def enclosed_volume(points):
    """By the divergence theorem, which shares nothing with the integral of sections."""
    a, b, c, d = points[:-1, :-1], points[:-1, 1:], points[1:, 1:], points[1:, :-1]
    return abs((a * (np.cross(b, c) + np.cross(c, d))).sum()) / 6


def sphere(radius, height):
    angles = np.linspace(0.001, np.pi - 0.001, 60)[:, None]
    radii = radius * np.sin(angles)
    return tube(-radius * np.cos(angles) * [1, 0, 0] + [0, 0, height], radii * [0, 1, 0], radii * [0, 0, 1])


def test_a_sphere_has_its_closed_form_volume_normals_and_silhouette():
    ball = sphere(0.3, 0.72)
    assert enclosed_volume(ball.points) == pytest.approx(4 / 3 * np.pi * 0.3**3, rel=0.015)
    assert (ball.normals() * (ball.points - [0, 0, 0.72]) / 0.3).sum(-1).min() > 0.98
    radii = np.linalg.norm(np.array(silhouette(ball, CAMERA).exterior.coords) - [384, 288], axis=1)
    np.testing.assert_allclose(radii, 700 * 0.3 / np.sqrt(2**2 - 0.3**2), rtol=0.01)


@pytest.mark.parametrize("pose", [Pose(), Pose(bend=0.9, head_turn=0.45, head_drop=0.9), Pose(bend=-0.5, lying=True)])
def test_weight_is_the_posed_volume_times_density(pose):
    trunk = pose_body(BODY, pose).moved(1.0, np.array([0.3, -0.2])).back.points[: len(STATIONS)]
    # The mesh's polygons lie inside the ellipses by about 1 % of their area.
    assert DENSITY_KG_M3 * enclosed_volume(trunk) == pytest.approx(0.99 * BODY.weight_kg, rel=0.005)
    assert trunk[..., 2].min() > -1e-9


def test_depth_changes_the_weight_but_not_the_outline():
    deep = replace(BODY, depth_m=BODY.depth_m * 1.05)
    one, other = (silhouette(pose_body(body, Pose()).back, CAMERA) for body in (BODY, deep))
    assert deep.weight_kg == pytest.approx(1.05 * BODY.weight_kg)
    assert one.symmetric_difference(other).area < 0.005 * one.area


def test_a_lying_pig_is_further_from_the_camera():
    poses = (Pose(), Pose(lying=True))
    standing, lying = (silhouette(pose_body(BODY, pose).back, CAMERA).bounds for pose in poses)
    assert lying[2] - lying[0] < 0.95 * (standing[2] - standing[0])


@pytest.fixture(scope="module")
def herd():
    rng = np.random.default_rng(0)
    return [random_pig(number, np.linspace(0, 1, 3), rng).bodies for number in range(200)]


def test_pigs_grow_from_33_to_112_kg_at_a_real_size(herd):
    weights = np.array([[body.weight_kg for body in bodies] for bodies in herd])
    np.testing.assert_allclose(weights.mean(0)[[0, -1]], [33, 112], rtol=0.02)
    assert (np.diff(weights) > 0).all()
    assert weights[:, -1].std() > 3
    np.testing.assert_allclose(np.mean([(b[-1].length_m, b[-1].width_m) for b in herd], 0), [1.3, 0.33], rtol=0.03)


def test_everything_visible_leaves_over_two_percent_of_weight_unexplained(herd):
    bodies = [body for pig in herd for body in pig]
    visible = np.array([[1, np.log(b.length_m), np.log(b.width_m), b.hams, b.shoulders, b.ears] for b in bodies])
    squares = np.linalg.lstsq(visible, np.log([body.weight_kg for body in bodies]))[1]
    assert 0.02 < np.sqrt(squares[0] / len(bodies)) < 0.025
