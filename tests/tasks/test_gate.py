import json
from dataclasses import replace

import numpy as np
import pytest
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval
from sklearn.metrics import roc_curve

from livestock_weight.data.outlines import box_ring
from livestock_weight.data.readers import read_dataset
from livestock_weight.tasks.decoding import Animal
from livestock_weight.tasks.gate import best_threshold, box_of, gate_scores, with_keypoints
from livestock_weight.tasks.mask_scores import OKS_SIGMA, box_ap, keypoint_ap


def found_at(label, random, noise):
    points = label.keypoints[:, :2] + random.normal(0, noise, (5, 2))
    box = np.add(box_of(np.concatenate(label.parts)), random.normal(0, noise / 2, 4))
    return Animal(
        box_ring(*box), random.uniform(0.4, 1), keypoints=np.c_[points, np.ones(5), label.keypoints[:, 2] > 0]
    )


def test_keypoint_and_box_ap_are_those_of_pycocotools_on_the_file_itself(aisle):
    frames, random = read_dataset("coco", aisle).splits["test"], np.random.default_rng(0)
    found = [[found_at(label, random, 4) for label in frame.labels if not label.crowd] for frame in frames]
    truth = COCO(aisle / "test.json")
    ids = {image["file_name"]: image["id"] for image in truth.dataset["images"]}
    results = [
        {"image_id": ids[frame.file_name], "category_id": 1, "score": each.score, "bbox": box_of(each.contour)}
        | {"keypoints": each.keypoints[:, :3].ravel().tolist()}
        for frame, animals in zip(frames, found, strict=True)
        for each in animals
    ]
    for kind, ours in (("keypoints", keypoint_ap(frames, found, 5)), ("bbox", box_ap(frames, found))):
        evaluation = COCOeval(truth, truth.loadRes(json.loads(json.dumps(results))), kind)
        evaluation.params.kpt_oks_sigmas = np.full(5, OKS_SIGMA)
        evaluation.evaluate(), evaluation.accumulate(), evaluation.summarize()
        assert (
            list(ours.values()) == pytest.approx(100 * evaluation.stats[:3], abs=0.2)
            and 0.2 < evaluation.stats[0] < 0.9
        )
    assert gate_scores(frames, found) == {"gate_recall": 100, "gate_leak": 0}


@pytest.mark.parametrize("seed", range(5))
def test_the_threshold_has_the_best_youden_index(seed):
    random = np.random.default_rng(seed)
    whole, others = random.beta(4, 2, 40), random.beta(2, 4, 25)
    leaked, passed, _ = roc_curve([1] * 40 + [0] * 25, np.r_[whole, others])
    cut = best_threshold(whole, others)
    assert (whole >= cut).mean() - (others >= cut).mean() == pytest.approx((passed - leaked).max())
    assert (whole >= best_threshold(whole, others[:0])).mean() == 0.95


def test_a_whole_neighbours_keypoints_do_not_pass_a_hidden_animal():
    whole = Animal(box_ring(0, 0, 100, 40), 0.9, keypoints=np.ones((5, 4)))
    outlined = [Animal(box_ring(15, 0, 85, 40), 0.9), replace(whole, keypoints=None), Animal(box_ring(0, 90, 9, 9), 1)]
    assert [each.all_keypoints_found for each in with_keypoints(outlined, [whole])] == [False, True, False]
