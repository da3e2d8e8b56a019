"""The UAV paper's comparison of models for standing cattle, by its own protocol and by animal.

A line's option `score` is training or scans (the two sides of the paper's random 8:2 splits of scans) or animals
(cross-validation). With `best`, only the split of the least RMSE counts, as in the paper's headline figures.
"""

from collections import defaultdict
from dataclasses import replace
from typing import Any

import numpy as np

from livestock_weight.data.measurement_sheets import Choice, Herd
from livestock_weight.errors import unknown
from livestock_weight.experiments.herd_sheets import scanned_from_above
from livestock_weight.experiments.herd_trials import HerdTrial, agreements, labelled, model_of
from livestock_weight.experiments.layout import Row
from livestock_weight.experiments.studies import Study
from livestock_weight.experiments.tables import Entry, Table
from livestock_weight.regressors.examples import deal_folds
from livestock_weight.tasks.tabular import Estimator
from livestock_weight.tasks.weight_scores import errors

FEATURES = [f"{at}_height" for at in ("withers", "waist", "hip", "back")] + ["abdomen_width", "backbone_length"]
FEATURES += ["time_gap_days", "flight_height_m", "flight_speed_m_s"]
TEST_PARTS = 5  # one of which is held out
SCORES = {"training": "training error", "scans": "held-out scans"}

Scores = dict[str, list[dict[str, Any]]]  # for each option `score`, the errors of each split or seed


def run_study(table: Table, study: Study) -> None:
    size = study.compose(["model=allometric"])["data"]["herd"]
    trial = HerdTrial.open(
        table, study, lambda: scanned_from_above("standing", size), Choice(features=FEATURES, posture="standing")
    )
    herd, repeats = trial.read(), study.repeats or table.repeats
    scores, predictions, rows = {}, {}, []
    for name, entry in trial.progress({model_of(entry): entry for entry in table.entries}.items()):
        predicted = [each for _, each in trial.cross_validate(herd, entry)]
        scores[name] = _random_splits(trial, herd, entry, repeats)
        scores[name]["animals"] = [errors(herd.weights, each) for each in predicted]
        if entry.method == "model":
            predictions[name] = predicted[0]
    for entry in table.entries:
        own, score = scores[model_of(entry)], entry.options.get("score", "animals")
        if score not in own:
            raise unknown("score", score, own)
        best = [min(own[score], key=lambda each: each["rmse"])]
        rows.append(Row(entry, labelled(entry), best if entry.options.get("best") else own[score]))
    trial.write(herd, rows, f"Random splits of scans: {repeats}, shown as mean ± standard deviation or by the best.")
    trial.draw(
        herd, {"spread": (1, 1, lambda grid: _draw_spread(grid[0], scores)), "agreement": agreements(herd, predictions)}
    )


def _random_splits(trial: HerdTrial, herd: Herd, entry: Entry, repeats: int) -> Scores:
    """As the paper does, this takes every scan for another animal, in tuning too."""
    scans, model, scores = np.arange(len(herd.weights)), trial.recipe(entry)["model"], defaultdict(list)
    for seed in range(repeats):
        held = deal_folds(scans, TEST_PARTS, seed) == 0
        if entry.method == "mean":
            predicted = np.full(len(scans), herd.weights[~held].mean())
        else:
            predicted = Estimator.fit(replace(herd, animals=scans)[~held], model, seed)(herd.values)
        for score, side in zip(SCORES, (~held, held), strict=True):
            scores[score].append(errors(herd.weights[side], predicted[side]))
    return dict(scores)


def _draw_spread(axes: Any, scores: dict[str, Scores]) -> None:
    places = np.arange(len(scores))
    for (score, label), shift, colour in zip(SCORES.items(), (-0.25, 0), ("tab:blue", "tab:orange"), strict=True):
        spreads = [[each["rmse"] for each in own[score]] for own in scores.values()]
        style = {"patch_artist": True, "boxprops": {"facecolor": colour}, "medianprops": {"color": "black"}}
        axes.boxplot(spreads, positions=places + shift, widths=0.2, **style)["boxes"][0].set_label(label)
    by_animal = [np.mean([each["rmse"] for each in own["animals"]]) for own in scores.values()]
    axes.plot(places + 0.25, by_animal, "D", color="tab:green", label="cross-validated by animal")
    axes.set_xticks(places, list(scores))
    axes.set(ylabel="RMSE (kg)", ylim=0)
    axes.legend(loc="lower right")
