import datetime

import pytest

from livestock_weight.data.readers import read_dataset
from livestock_weight.errors import UserError

NAMES = ["2001_01_01_2022_03_08_7.png", "a_b_c_2022_03_11_8.png"]


@pytest.mark.parametrize(("info", "simulated"), [("EISeg", False), ({}, False), ({"simulated": True}, True)])
def test_ids_dates_and_weights(write_coco, info, simulated):
    pigs = [{"category_id": pig, "image_id": day} for day in (0, 1) for pig in (27, 40, 41)]
    for name in ("Train", "Val", "Test"):
        root = write_coco(pigs, NAMES, f"{name}_annotations.json", name, info=info)
    (root / "weight_data.csv").write_text(",2022/03/08,2022/03/11\n27,33.0,35.0\n41,30.5,0\n")
    dataset = read_dataset("lisap", root)
    assert (list(dataset.splits), dataset.split_by, dataset.simulated) == (["train", "val", "test"], "paper", simulated)
    first, second = dataset.splits["val"]
    assert first.path == root / "Val" / NAMES[0]
    assert [(label.animal_id, label.weight_kg) for label in first.labels] == [("27", 33), (None, None), ("41", 30.5)]
    assert [label.weight_kg for label in second.labels] == [35, None, None]
    assert {label.date for label in first.labels} == {datetime.date(2022, 3, 8)}


def test_the_mini_subset_has_outlines_only(write_coco):
    root = write_coco([{}], NAMES, "mini_Train_Class_agnostic_annotations.json", "mini_Train")
    (label,) = read_dataset("lisap", root).splits["train"][0].labels
    assert (label.animal_id, label.weight_kg) == (None, None)


def test_another_layout_is_refused(write_coco):
    with pytest.raises(UserError, match=r"no Train_annotations\.json"):
        read_dataset("lisap", write_coco())
