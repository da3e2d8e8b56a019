import itertools

import numpy as np
import pytest
import shapely

from livestock_weight.geometry.camera import Camera
from livestock_weight.simulate.body import STATIONS, Body, pose_body, random_pose
from livestock_weight.simulate.scene import place


@pytest.mark.parametrize("tilt", [0, 30])
def test_pigs_are_whole_or_clearly_cut_and_touch_without_passing_through(tilt):
    camera, frame, rng = Camera(768, 576, 700, 2.72, tilt), shapely.box(0, 0, 768, 576), np.random.default_rng(0)
    outside, gaps = [], []
    for _ in range(6):
        scene = []
        for whole in (True, True, False, True):
            figure = pose_body(Body(1.1, 0.28, 0.35), random_pose(rng))
            if placed := place(figure, scene, camera, rng, whole=whole):
                scene.append(placed)
        outside += [(pig.whole, pig.outline.difference(frame).area / pig.outline.area) for pig in scene]
        # A ring's quarter points are its widest, so these are the trunks' plans on the floor.
        flanks = [pig.figure.back.points[: len(STATIONS), [6, 18], :2] for pig in scene]
        plans = [shapely.Polygon([*sides[:, 0], *sides[::-1, 1]]) for sides in flanks]
        for one, other in itertools.combinations(plans, 2):
            assert one.intersection(other).area < 0.005 * one.area
            gaps.append(one.distance(other))
    assert max(share for whole, share in outside if whole) == 0
    assert min(share for whole, share in outside if not whole) >= 0.15
    assert min(gaps) < 0.02
