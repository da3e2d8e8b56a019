import cv2
import numpy as np
import pytest
import shapely

from livestock_weight.benchmark.inputs import bent_bodies
from livestock_weight.data.augment_crops import Cropper, CropSettings
from livestock_weight.data.augment_outlines import OutlineSettings, augment_outlines
from livestock_weight.data.network_input import to_input
from livestock_weight.data.records import Frame, Label
from livestock_weight.geometry.contours import area, signed_area


@pytest.mark.parametrize("paste", [0, 2])
def test_outlines_stay_on_their_pixels(tmp_path, rasterise, paste):
    body = bent_bodies(1)[0]
    cv2.imwrite(str(tmp_path / "a.png"), 255 * rasterise([body], 768, 576).astype(np.uint8))
    frames = [Frame(tmp_path / "a.png", "a.png", 768, 576, (Label((body,)),))]
    cropper, random = Cropper(frames, 256, 16, CropSettings(128, (0.75, 1.33), 0.7, 0, paste)), np.random.default_rng(0)
    views = [view for _ in range(30) if len((view := cropper.view(0, random)).outlines)]
    drawn = np.array([rasterise(view.outlines, 128, 128) for view in views])
    white = np.array([view.image[..., 0] > 127 for view in views])
    assert (drawn & white).sum() / (drawn | white).sum() > 0.96
    assert all(signed_area(ring) > 0 for view in views for ring in view.outlines)
    assert (max(len(view.outlines) for view in views) > 1) == bool(paste)


@pytest.mark.parametrize("random_points", [False, True])
def test_turned_outlines_keep_their_area_and_distance_from_the_centre(random_points):
    bodies, size = bent_bodies(20, points=512), np.array([768, 576])
    turned = augment_outlines(bodies, size, OutlineSettings(180, True, 128, random_points, 2), np.random.default_rng(0))
    before, after = (shapely.get_coordinates(shapely.centroid(shapely.polygons(each))) for each in (bodies, turned))
    assert area(turned) == pytest.approx(area(bodies), rel=0.02)
    assert np.hypot(*(after - size / 2).T) == pytest.approx(np.hypot(*(before - size / 2).T), abs=2)
    assert np.abs(after - before).mean() > 20


def test_blur_shortens_an_outline_and_keeps_its_area():
    jagged, settings = bent_bodies(20, points=512, noise=1), OutlineSettings(0, False, 512, False, 0, 0.03, 0.03)
    blurred = augment_outlines(jagged, np.array([768, 576]), settings, np.random.default_rng(0))
    before, after = (shapely.length(shapely.linearrings(each)).mean() for each in (jagged, blurred))
    assert area(blurred) == pytest.approx(area(jagged), rel=1e-4) and after < 0.95 * before


def test_a_large_frame_is_scaled_without_aliasing():
    stripes = np.zeros((1520, 2688, 3), np.uint8)
    stripes[:, ::2] = 200
    scaled = to_input(stripes, 448, 16)
    assert scaled.shape == (256, 448, 3) and np.all(scaled == 100)
