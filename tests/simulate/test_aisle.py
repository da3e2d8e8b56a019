import numpy as np
import shapely

from livestock_weight.data.images import read_frame
from livestock_weight.data.readers import read_dataset
from livestock_weight.data.splits import split_dataset


def test_the_aisle_has_whole_cut_and_hidden_pigs_and_keeps_each_in_one_split(aisle):
    dataset = read_dataset("coco", aisle)
    assert dataset.simulated and dataset.keypoint_names == ("head", "neck", "back", "rump", "tail")
    ids, kinds = [], set()
    for frames in dataset.splits.values():
        ids.append({label.animal_id for frame in frames for label in frame.labels} - {None})
        for frame, label in ((each, label) for each in frames for label in each.labels if not label.crowd):
            body, seen = shapely.MultiPolygon(map(shapely.Polygon, label.parts)), label.keypoints[:, 2] == 2
            assert shapely.contains_xy(body.buffer(1), *label.keypoints[seen, :2].T).all()
            cut = body.bounds[0] < 0.5 or body.bounds[2] > frame.width - 0.5
            kinds.add("whole" if label.whole else "cut" if cut else "hidden")
            assert 70 <= label.weight_kg <= 160
    assert kinds == {"whole", "cut", "hidden"} and sum(map(len, ids)) == len(set().union(*ids)) == 9


def test_outlines_share_no_pixel_and_lie_on_the_drawn_pigs(aisle):
    for frame in read_dataset("coco", aisle).splits["train"]:
        bodies = [shapely.Polygon(label.outline) for label in frame.labels]
        assert shapely.union_all(bodies).area > 0.99 * sum(body.area for body in bodies)
        photo, (y, x) = read_frame(frame).astype(float), np.mgrid[: frame.height, : frame.width] + 0.5
        inside = shapely.contains_xy(shapely.union_all(bodies), x, y)
        assert photo[inside][:, 0].mean() > photo[~inside][:, 0].mean()


def test_only_whole_pigs_are_weighed_in_training(aisle):
    dataset = split_dataset(read_dataset("coco", aisle), "auto", weighed=True)
    assert all(label.whole for frames in dataset.splits.values() for frame in frames for label in frame.labels)
    assert any("keypoint out of sight" in repair for repair in dataset.repairs)
