"""A run's scores on one split, with all that is needed to judge them, and their figures."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from livestock_weight.data.leaks import count_leaks
from livestock_weight.data.records import Dataset, Frame, Label
from livestock_weight.data.stalls import crop_shares
from livestock_weight.data.targets import BACKFAT, body_condition, target_of
from livestock_weight.errors import UserError, unknown
from livestock_weight.files import remove, write_csv
from livestock_weight.inference.evaluation import Weighings, match_outlines, weigh_frames
from livestock_weight.inference.runtimes import load_network, load_outliner, load_scale
from livestock_weight.reports.outline_scores import score_outlines
from livestock_weight.reports.pictures import plotting
from livestock_weight.reports.summary import caption, source_name
from livestock_weight.reports.trust import Trust, measure_trust, score_coverage, score_trust
from livestock_weight.tasks.weight_scores import animal_days, score_weights
from livestock_weight.training.run import SCORE_FILES, Run


class Scores(NamedTuple):
    metrics: dict[str, Any]
    weighings: Weighings | None = None
    trust: Trust | None = None


def choose_split(dataset: Dataset, split: str | None = None) -> str:
    """By default test, or val where there is none."""
    split = split or next((name for name in ("all", "test") if name in dataset.splits), "val")
    if split not in dataset.splits:
        raise unknown("split", split, dataset.splits)
    return split


def score_run(
    run: Run,
    dataset: Dataset,
    data: dict[str, Any],
    split: str | None,
    folder: Path,
    contour: Run | None = None,
    runtime: str = "auto",
    device: str = "auto",
    view: str = "original",
) -> Scores:
    """Replaces the figures and `predictions.csv` in the folder."""
    split = choose_split(dataset, split)
    frames, card = dataset.splits[split], run.card
    metrics: dict[str, Any] = {
        "model": card.name,
        "budget": card.budget,
        "trained_on_simulated": card.simulated,
        "data": source_name(data),
        "simulated": dataset.simulated,
        "split": split,
        "split_by": dataset.split_by,
        "images": len(frames),
        "instances": sum(not label.crowd for frame in frames for label in frame.labels),
        "leaks": count_leaks(card.seen, frames),
        "repairs": dict(dataset.repairs),
    }
    if card.task in ("segmentation", "keypoints"):
        return Scores(score_outlines(load_outliner(run, runtime, device), dataset, frames, metrics, folder))
    if card.task == "parts":
        from livestock_weight.reports.part_scores import score_parts

        return Scores(score_parts(load_network(run, runtime, device), card.profile, frames, metrics, folder))
    _check_fit(run, dataset)
    scale = load_scale(run, runtime, device, view)
    if dataset.crop not in (None, card.data.get("crop")) and "crop" in card.profile:
        scale = replace(scale, profile=card.profile | {"crop": _moved_crop(dataset.crop, frames[0], card.profile)})
    metrics |= {key: card.profile[key] for key in ("target", "unit", "gflops") if key in card.profile}
    outlines = match_outlines(load_outliner(contour, runtime, device), frames) if contour else None
    metrics["view"] = view
    if dataset.has_outlines:
        metrics["outlines"] = contour.card.name if contour else "labels"
    if contour:
        metrics["contour_leaks"] = count_leaks(contour.card.seen, frames)
    weighings = weigh_frames(scale, frames, outlines)
    return _score_weighings(weighings, measure_trust(run, contour, scale, frames, outlines, weighings), metrics, folder)


def _check_fit(run: Run, dataset: Dataset) -> None:
    if (target := target_of(run.card.profile)) != dataset.target:
        raise UserError(
            f"{run.folder} estimates {target.name}, and the data gives {dataset.target.plural}.",
            f"If it has {target.plural} too, add data.target={target.name}.",
        )
    if (run.card.profile["input"] == "photo") == dataset.has_outlines:
        kinds = "photos of one sow each", "outlined animals"
        raise UserError(
            f"{run.folder} is a model of {kinds[not dataset.has_outlines]}, not of {kinds[dataset.has_outlines]}.",
            "Give data of the kind that it was trained on.",
        )


def _moved_crop(crop: object, frame: Frame, profile: dict[str, Any]) -> list[float]:
    """The stall may be elsewhere in other photos, but a box of another size would change how large a sow seems."""
    shares = crop_shares(crop, (frame.width, frame.height))
    own, trained = (np.subtract(box[2:], box[:2]) for box in (shares, profile["crop"]))
    if not np.allclose(own, trained, rtol=0.01):
        raise UserError(f"data.crop={crop} is not of the size that the run was trained on.", "Set data.crop=null.")
    return shares


def pool_folds(folds: Sequence[Scores], folder: Path) -> Scores:
    """Weights are scored over all folds' predictions together; any other score is the mean of the folds'."""
    each = [fold.metrics for fold in folds]
    metrics: dict[str, Any] = each[0] | {key: sum(fold[key] for fold in each) for key in ("images", "instances")}
    metrics["leaks"] = {key: sum(fold["leaks"][key] for fold in each) for key in each[0]["leaks"]}
    metrics |= {"folds": len(folds), "best_merit": np.mean([fold["best_merit"] for fold in each])}
    if weighings := [fold.weighings for fold in folds if fold.weighings]:
        return _score_weighings(
            Weighings.pooled(weighings), Trust.pooled([fold.trust for fold in folds if fold.trust]), metrics, folder
        )
    averaged = {key for fold in each for key, value in (fold | metrics).items() if isinstance(value, float)}
    pooled = {key: np.mean([fold[key] for fold in each if key in fold]) for key in sorted(averaged)}
    return Scores(metrics | pooled)


def _score_weighings(weighings: Weighings, trust: Trust, metrics: dict[str, Any], folder: Path) -> Scores:
    labels, predictions, target = weighings.labels, weighings.predictions, target_of(metrics)
    counts = {"animal_days": len(animal_days(labels)), "missed": weighings.missed}
    metrics = metrics | counts | score_weights(labels, predictions, target)
    remove(folder, SCORE_FILES)
    rows = (
        (name, label.animal_id, label.date, label.truth, round(float(predicted), 3))
        for name, label, predicted in zip(weighings.file_names, labels, predictions["model"], strict=True)
    )
    write_csv(folder / "predictions.csv", ("file_name", "animal_id", "date", "true", "predicted"), rows)
    true = np.array([label.truth for label in labels])
    with plotting(
        folder / "figures" / f"{'backfat' if target == BACKFAT else 'weights'}.png", caption(metrics)
    ) as axes:
        for method, name, colour in (("area_law", "area law", "silver"), ("model", metrics["model"], "tab:blue")):
            if method in predictions:
                legend = f"{name}: MAE {metrics['per_frame'][method]['mae']:.2f} {target.unit} a frame"
                axes.scatter(true, predictions[method], 9, colour, alpha=0.7, label=legend)
        axes.axline((true.mean(), true.mean()), slope=1, color="black", linewidth=0.8)
        axes.set(xlabel=f"true {target.name} ({target.unit})", ylabel=f"predicted {target.name} ({target.unit})")
        axes.legend()
    if target == BACKFAT:
        metrics |= _score_condition(labels, predictions) | {"coverage": score_coverage(trust)}
    else:
        metrics |= score_trust(trust, weighings, folder / "figures" / "kept.png", caption(metrics))
    return Scores(metrics, weighings, trust)


def _score_condition(labels: Sequence[Label], predictions: dict[str, np.ndarray]) -> dict[str, Any]:
    """Each sow's median, and the per cent of sows that each method puts in the right class of body condition."""
    groups = animal_days(labels) + [[index] for index, label in enumerate(labels) if label.animal_id is None]
    values = {"true": np.array([label.truth for label in labels])} | predictions
    medians = {name: [float(BACKFAT.average(each[group])) for group in groups] for name, each in values.items()}
    classes = {name: np.array([body_condition(median) for median in each]) for name, each in medians.items()}
    return {
        "condition_accuracy": {name: 100 * np.mean(classes[name] == classes["true"]) for name in predictions},
        "sows": [
            {
                "animal_id": labels[group[0]].animal_id,
                "stage": labels[group[0]].stage,
                "true": true,
                "predicted": median,
            }
            for group, true, median in zip(groups, medians["true"], medians["model"], strict=True)
        ],
    }
