import datetime
from pathlib import Path

import numpy as np
import pytest
from pycocotools import mask
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval
from sklearn import metrics

from livestock_weight.benchmark.inputs import bent_bodies
from livestock_weight.data.records import Frame, Label
from livestock_weight.tasks.decoding import Animal
from livestock_weight.tasks.mask_scores import mask_ap, match_labels
from livestock_weight.tasks.weight_scores import errors, fit_baselines, score_weights


def frame(*rings):
    return Frame(Path("a.png"), "a.png", 768, 576, tuple(Label((ring,)) for ring in rings))


def test_mask_ap_is_that_of_pycocotools_own_route():
    random, bodies = np.random.default_rng(0), bent_bodies(12)
    frames = [frame(*bodies[start : start + 3]) for start in (0, 3, 6, 9)] + [frame()]
    found = [
        [Animal(ring + random.normal(0, 5, 2), random.random()) for ring in bodies[at : at + 4]] for at in (0, 3, 6)
    ]
    found += [[], [Animal(bodies[0], 0.8)]]
    truth, common = COCO(), {"category_id": 1, "iscrowd": 0, "area": 1e4}
    truth.dataset = {
        "info": {},
        "categories": [{"id": 1}],
        "images": [{"id": number, "width": 768, "height": 576} for number in range(5)],
        "annotations": [
            {"id": at + 1, "image_id": at // 3, "segmentation": [ring.ravel().tolist()]} | common
            for at, ring in enumerate(bodies)
        ],
    }
    truth.createIndex()
    results = [
        {"image_id": number, "category_id": 1, "score": animal.score, "segmentation": pixels}
        for number, animals in enumerate(found)
        for animal in animals
        for pixels in mask.frPyObjects([animal.contour.ravel().tolist()], 576, 768)
    ]
    evaluation = COCOeval(truth, truth.loadRes(results), "segm")
    evaluation.evaluate(), evaluation.accumulate(), evaluation.summarize()
    assert list(mask_ap(frames, found).values()) == pytest.approx(100 * evaluation.stats[:3])
    assert 0.1 < evaluation.stats[0] < 0.9


def test_images_without_detections_count():
    first, second = bent_bodies(2)
    frames = [frame(first), frame(second)]
    assert mask_ap(frames, [[Animal(first, 0.9)], []])["mask_ap"] == pytest.approx(50, abs=1)
    assert mask_ap(frames, [[], []])["mask_ap"] == 0


def test_a_label_takes_its_best_overlap_or_none():
    body = bent_bodies(1)[0]
    near, nearer = Animal(body + 6, 0.9), Animal(body + 1, 0.4)
    assert match_labels(frame(body, body + 150), [near, nearer]) == [nearer, None]


def test_weight_errors_are_scikit_learns():
    true, predicted = np.random.default_rng(0).uniform(30, 110, (2, 50))
    assert errors(true, predicted) == pytest.approx(
        {
            "mae": metrics.mean_absolute_error(true, predicted),
            "rmse": metrics.root_mean_squared_error(true, predicted),
            "mape": 100 * metrics.mean_absolute_percentage_error(true, predicted),
            "r2": metrics.r2_score(true, predicted),
        }
    )


def test_the_area_law_recovers_a_power_law():
    areas = np.array([1e3, 4e3, 9e3])
    weights = 1e-4 * areas**1.5
    assert fit_baselines(areas, weights) == pytest.approx({"mean": weights.mean(), "factor": 1e-4, "exponent": 1.5})


def test_an_animal_day_is_the_mean_of_its_frames():
    labels = [Label((), kg, "7", datetime.date(2022, 3, day)) for kg, day in ((50, 1), (50, 1), (60, 9))]
    scores = score_weights(labels, {"model": np.array([47.0, 53.0, 63.0])})
    assert (scores["per_frame"]["model"]["mae"], scores["per_animal_day"]["model"]["mae"]) == (3, 1.5)
