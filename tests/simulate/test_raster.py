import numpy as np
import pytest
import shapely

from livestock_weight.geometry.camera import Camera
from livestock_weight.simulate.body import Body, Pose, pose_body
from livestock_weight.simulate.mesh import SIDES, silhouette
from livestock_weight.simulate.raster import draw_textured

BACK = pose_body(Body(1.3, 0.33, 0.41), Pose(bend=0.5)).moved(0.6, np.array([0.3, 0.1])).back


def drawn(camera, texture):
    outline = silhouette(BACK, camera)
    image = np.zeros((camera.height, camera.width, 3), np.uint8)
    draw_textured(image, BACK, camera, texture, shapely.get_coordinates(outline))
    return image, outline


@pytest.mark.parametrize("width", [128, 768])
def test_pixels_cover_the_silhouette_to_a_fraction_of_a_pixel(width):
    image, outline = drawn(Camera(768, 576, 700, 2.72, 15).resized(width), np.full((8, 8, 3), 255, np.uint8))
    cover = image[..., 0] / 255
    y, x = np.indices(cover.shape) + 0.5
    assert abs(cover.sum() - outline.area) / outline.length < 0.2
    centroid = np.array([(cover * x).sum(), (cover * y).sum()]) / cover.sum()
    np.testing.assert_allclose(centroid, outline.centroid.coords[0], atol=0.1)


def test_a_mark_lands_where_its_point_on_the_back_projects():
    camera, texture = Camera(768, 576, 700, 2.72), np.zeros((*BACK.points.shape[:2], 3), np.uint8)
    texture[20, SIDES // 2] = 255
    mark = drawn(camera, texture)[0][..., 0]
    centre = (np.indices(mark.shape)[::-1] * mark).sum((1, 2)) / mark.sum() + 0.5
    np.testing.assert_allclose(centre, camera.project(BACK.points[20, SIDES // 2]), atol=0.5)
