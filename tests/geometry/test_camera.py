import numpy as np
import pytest

from livestock_weight.geometry.camera import Camera


def test_a_level_camera_projects_by_similar_triangles():
    camera = Camera(800, 600, focal_px=500, height_m=2.5)
    points = np.array([[0, 0, 0], [1, 0.5, 0], [1, 0.5, 0.5]])
    np.testing.assert_allclose(camera.project(points), [[400, 300], [600, 200], [650, 175]])


def test_a_tilted_camera_sees_its_aim_at_the_centre_and_its_foot_below():
    camera = Camera(800, 600, focal_px=500, height_m=2, tilt_deg=45)
    points = np.array([[0, 0, 0], [0, -2, 0], [1, 0, 0]])
    np.testing.assert_allclose(camera.position, [0, -2, 2])
    np.testing.assert_allclose(camera.project(points), [[400, 300], [400, 800], [400 + 500 / 8**0.5, 300]])


@pytest.mark.parametrize("tilt", [0, -20, 35])
def test_unproject_returns_to_the_plane(tilt):
    camera = Camera(800, 600, 500, 2.72, tilt)
    points = np.random.default_rng(0).uniform([-1, -1, 0.4], [1, 1, 0.4], (2, 5, 3))
    np.testing.assert_allclose(camera.unproject(camera.project(points), 0.4), points[..., :2], atol=1e-9)


def test_resizing_keeps_the_view():
    camera, point = Camera(800, 600, 500, 2.72, 10), np.array([0.7, -0.3, 0.5])
    assert camera.resized(200).height == 150
    np.testing.assert_allclose(camera.resized(200).project(point), camera.project(point) / 4)
