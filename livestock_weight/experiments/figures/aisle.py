"""PMEM's figures: frame filters, training curves, keypoints and the errors of single frames."""

import itertools

import numpy as np

from livestock_weight.data.frame_filters import THRESHOLDS, least_sharpness, novelty_test, sharpness
from livestock_weight.data.images import read_frame
from livestock_weight.data.sampling import evenly
from livestock_weight.experiments.figures.canvas import Canvas, name_of, show, trace
from livestock_weight.experiments.measuring import Outcome
from livestock_weight.experiments.planning import NotApplicable
from livestock_weight.inference.runtimes import load_outliner
from livestock_weight.reports.pictures import draw_agreement
from livestock_weight.tasks.decoding import MIN_SCORE
from livestock_weight.tasks.drawing import draw_animals
from livestock_weight.tasks.gate import pair_by_box

MERITS = {"keypoint_ap": "keypoint AP", "mask_ap": "mask AP", "rmse": "RMSE (kg)"}
FILTERED_FRAMES = 200


def draw_sharpness(canvas: Canvas) -> None:
    values = np.array([sharpness(read_frame(frame)) for frame in evenly(canvas.frames, FILTERED_FRAMES)])
    with canvas.panels([], 1, 1, (6.4, 4), "The line is the cut of Eq. 3.") as ((axes,),):
        axes.hist(values, 30)
        axes.axvline(least_sharpness(values, 0), color="black")
        axes.set(xlabel="mean size of the Laplacian", ylabel="frames")


def draw_similarity(canvas: Canvas) -> None:
    frames = sorted(canvas.frames, key=lambda frame: frame.path)[: FILTERED_FRAMES // 2]
    images, limits = [read_frame(frame) for frame in frames], np.arange(0.5, 0.96, 0.05)
    kept = [sum(map(novelty_test("ssim", limit), images)) for limit in limits]
    key = f"Of the first {len(images)} frames by name. The line is the paper's threshold."
    with canvas.panels([], 1, 1, (6.4, 4), key) as ((axes,),):
        axes.plot(limits, kept, "o-")
        axes.axvline(THRESHOLDS["ssim"], color="black")
        axes.set(xlabel="SSIM threshold", ylabel="frames kept")


def draw_curves(canvas: Canvas) -> None:
    from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

    outcomes = [outcome for outcome in canvas.outcomes if not outcome.entry.ours]
    if not outcomes:
        raise NotApplicable("none of its lines has a result")
    merit = next(key for key in MERITS if key in outcomes[0].metrics["history"][0])
    with canvas.panels(outcomes, 1, 2, (5, 3.8), "The loss is of every twentieth batch.") as ((train, val),):
        for outcome in outcomes:
            losses = EventAccumulator(str(outcome.run.folder / "tensorboard")).Reload().Scalars("train/loss")
            train.plot(
                *zip(*((each.step, each.value) for each in losses), strict=True), label=name_of(outcome, outcomes)
            )
            val.plot(*zip(*((each["step"], each[merit]) for each in outcome.metrics["history"]), strict=True), "o--")
        train.set(xlabel="step", ylabel="training loss", ylim=0)
        val.set(xlabel="step", ylabel=f"{MERITS[merit]} on val")
        train.legend()


def draw_keypoints(canvas: Canvas) -> None:
    outcome = canvas.outcomes[0]
    outliner, names = load_outliner(outcome.run), outcome.run.card.profile["keypoints"]
    labelled = [(frame, label) for frame in outcome.frames for label in frame.labels if label.keypoints is not None]
    key = "Above, pigs labelled whole; below, the others. A cross is a keypoint that was not found."
    with canvas.panels([outcome], 2, 5, (2.4, 2.6), key) as grid:
        for row, whole in zip(grid, (True, False), strict=True):
            chosen = evenly([pair for pair in labelled if pair[1].whole == whole], len(row))
            for axes, pair in itertools.zip_longest(row, chosen):
                axes.set_axis_off()
                if pair:
                    photo, label = read_frame(pair[0]), pair[1]
                    (animal,) = pair_by_box([np.concatenate(label.parts)], outliner([photo], MIN_SCORE)[0])
                    show(axes, photo, "passed" if animal and animal.all_keypoints_found else "stopped", label.outline)
                    points = [] if animal is None or animal.keypoints is None else animal.keypoints.tolist()
                    for name, (x, y, _, found) in zip(names, points, strict=False):
                        axes.plot(x, y, "o" if found else "x", color="lime" if found else "red")
                        axes.annotate(name, (x, y), (3, 3), textcoords="offset points", color="white", fontsize=7)


def draw_frame_errors(canvas: Canvas) -> None:
    true, predicted = _weights(outcome := canvas.outcomes[0])
    with canvas.panels([outcome], 1, 1, (6.4, 5), "A dot is one pig in one frame.") as ((axes,),):
        draw_agreement(axes, true, predicted, f"MAE {np.abs(predicted - true).mean():.1f} kg")


def draw_worst(canvas: Canvas) -> None:
    true, predicted = _weights(outcome := canvas.outcomes[0])
    frames = [(frame, label) for frame in outcome.frames for label in frame.labels]
    errors = np.abs(predicted - true)[: len(frames)]  # of the first fold
    with canvas.panels([outcome], 2, 3, (4, 2.6), f"{(errors > 10).sum()} of {len(errors)} exceed 10 kg.") as grid:
        for axes, index in zip(grid.flat, np.argsort(-errors), strict=False):
            frame, label = frames[index]
            show(axes, read_frame(frame), f"{predicted[index]:.1f} kg for {true[index]:.1f}")
            trace(axes, label.outline, "lime")


def draw_weighed(canvas: Canvas) -> None:
    outcome = canvas.outcomes[0]
    if not outcome.weigher:
        raise NotApplicable("its line has no gate")
    weigher = outcome.weigher()
    with canvas.panels([outcome], 2, 2, (5.6, 3.3), "As `predict` draws them.") as grid:
        for axes, photo in zip(grid.flat, map(read_frame, evenly(outcome.frames, grid.size)), strict=False):
            show(axes, draw_animals(photo, weigher(photo)))


def _weights(outcome: Outcome) -> tuple[np.ndarray, np.ndarray]:
    if not outcome.weighings:
        raise NotApplicable("its line weighs no labelled outlines")
    return np.array([label.weight_kg for label in outcome.weighings.labels]), outcome.weighings.predictions["model"]
