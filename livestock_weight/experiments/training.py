"""A recipe to a trained and scored run, or to one for each fold."""

import sys
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from livestock_weight.data.groups import keep_labels
from livestock_weight.data.records import Dataset, Frame
from livestock_weight.data.sampling import evenly
from livestock_weight.data.targets import BACKFAT, TARGETS
from livestock_weight.errors import UserError
from livestock_weight.experiments.datasets import split_data
from livestock_weight.files import read_json, write_json
from livestock_weight.inference.calibration import measure_residuals
from livestock_weight.inference.evaluation import match_outlines
from livestock_weight.inference.held_out import LABELS, backfat_residuals, save_outlines, save_weights
from livestock_weight.inference.runtimes import load_outliner, load_scale
from livestock_weight.reports.scores import Scores, pool_folds, score_run
from livestock_weight.training import team
from livestock_weight.training.run import METRICS, Run

Recipe = dict[str, Any]  # the keys of a run's config.yaml
HELD_OUT_FRAMES = 500  # that a contour run outlines for intervals
REMEDIES = {  # for what data lacks
    "labelled clouds": "Give data=parts with clouds whose points are labelled, or data=sides.",
    "outlines": "Give outlined animals. For photos of sows, use model=cnn_vit or an image model's task.input=photo.",
    **{target.plural: target.remedy for target in TARGETS.values()},
    "keypoints": "Give COCO labels whose annotations have `keypoints`, or data=aisle.",
    "photos": "It has masks alone. Use a model of outlines, or an image model with task.input=mask.",
}


def folds_of(recipe: Recipe, folder: Path) -> dict[Path, Recipe]:
    """The runs that a recipe asks for, by folder."""
    data = recipe["data"]
    if not data["folds"] or data["fold"] is not None:
        return {folder: recipe}
    return {folder / f"fold-{fold}": recipe | {"data": data | {"fold": fold}} for fold in range(data["folds"])}


def split_for(recipe: Recipe, whole: Dataset) -> Dataset:
    return split_data(whole, recipe["data"], weighed=recipe["task"]["kind"] == "regression")


def lacking(whole: Dataset, task: dict[str, Any]) -> str | None:
    """What this task learns from and the data has not."""
    labels = [label for frames in whole.splits.values() for frame in frames for label in frame.labels]
    if (task["kind"] == "parts") != bool(labels and not labels[0].parts):
        return "labelled clouds" if task["kind"] == "parts" else "outlines"
    if task["kind"] == "regression" and not any(label.truth for label in labels):
        return whole.target.plural
    of_photos = whole.target == BACKFAT and task.get("input") in ("auto", "segmented", "photo")
    if task["kind"] in ("segmentation", "regression") and not (whole.has_outlines or of_photos):
        return "outlines"
    if task["kind"] == "keypoints" and not whole.keypoint_names:
        return "keypoints"
    if not whole.has_photos and (task["kind"] in ("segmentation", "keypoints") or task.get("input") == "segmented"):
        return "photos"
    return None


def check_suits(whole: Dataset, recipe: Recipe) -> None:
    if lack := lacking(whole, recipe["task"]):
        raise UserError(f"The data has no {lack}, which model={recipe['model']['name']} needs.", REMEDIES[lack])


def train_and_score(
    recipe: Recipe, whole: Dataset, folder: Path, device: str, resume: bool, export: bool
) -> dict[str, Any]:
    """The contents of `metrics.json`. Without `resume`, a run already in the folder is replaced."""
    check_suits(whole, recipe)
    parts = folds_of(recipe, folder)
    pooled = resume and folder not in parts and (folder / METRICS).exists()
    datasets = [split_for(part, whole) for part in parts.values()]
    scores: list[Scores] = []
    for (place, part), dataset in zip(parts.items(), datasets, strict=True):
        replaced = place if resume or scores else folder
        scores.append(_train(part, dataset, place, replaced, device, resume, export))
    if folder in parts:
        return scores[0].metrics
    return read_json(folder / METRICS) if pooled else team.by_leader(lambda: _pool(scores, folder))


def _train(
    recipe: Recipe, dataset: Dataset, folder: Path, replaced: Path, device: str, resume: bool, export: bool
) -> Scores:
    from livestock_weight.training.devices import describe_hardware
    from livestock_weight.training.session import train_run

    trained, position = train_run(recipe, dataset, folder, device, resume, replaced)

    def score() -> Scores:
        if position is None:  # its files stay as they are; only pooling needs its predictions again
            with TemporaryDirectory() as scratch:
                again = score_run(trained, dataset, recipe["data"], None, Path(scratch), device=device)
            return again._replace(metrics=read_json(folder / METRICS))
        if export:
            _export(trained)
            _keep_held_out(trained, dataset, device)
        scores = score_run(trained, dataset, recipe["data"], None, folder, device=device)
        metrics = scores.metrics | asdict(position) | {"seed": recipe["seed"], "hardware": describe_hardware(device)}
        write_json(folder / METRICS, metrics)
        return scores._replace(metrics=metrics)

    return team.by_leader(score)


def _export(trained: Run) -> None:
    from livestock_weight.inference.export import export_run

    try:
        export_run(trained, trained.folder)
    except UserError as error:
        print(error, file=sys.stderr)


def held_out_frames(dataset: Dataset, seen: dict[str, list[str]]) -> list[Frame]:
    """Val and test, with only the animals that training never saw."""
    known, frames = set(seen["animals"]), dataset.splits["val"] + dataset.splits.get("test", [])
    return keep_labels(frames, lambda label: not label.crowd and label.animal_id not in known)


def _keep_held_out(trained: Run, dataset: Dataset, device: str) -> None:
    if trained.card.task == "segmentation":
        frames = evenly(held_out_frames(dataset, {"animals": []}), HELD_OUT_FRAMES)
        save_outlines(trained.folder, frames, match_outlines(load_outliner(trained, device=device), frames))
    elif trained.card.task == "regression":
        frames = held_out_frames(dataset, trained.card.seen)
        scale, some = load_scale(trained, device=device), evenly(frames, 4 * HELD_OUT_FRAMES)
        residuals = (
            backfat_residuals(scale, some) if dataset.target == BACKFAT else measure_residuals(scale, some, None)
        )
        save_weights(trained.folder, frames, {LABELS: residuals})


def _pool(scores: list[Scores], folder: Path) -> dict[str, Any]:
    metrics = pool_folds(scores, folder).metrics
    write_json(folder / METRICS, metrics)
    return metrics
