"""The backfat paper's plots, and its table of the split."""

from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from livestock_weight.data.images import read_frame
from livestock_weight.data.network_input import stall_picture
from livestock_weight.data.records import Frame
from livestock_weight.data.targets import body_condition
from livestock_weight.experiments.figures.canvas import Canvas, name_of, show
from livestock_weight.experiments.measuring import Outcome
from livestock_weight.experiments.planning import NotApplicable
from livestock_weight.reports.sheets import Cell, Number

NO_STAGE = "not given"
PLOTS_A_ROW = 4


def draw_preprocessing(canvas: Canvas) -> None:
    """Figures 2 and 3."""
    outcome = canvas.outcomes[0]
    if (profile := outcome.run.card.profile)["input"] != "photo":
        raise NotApplicable("the data has outlines, and no stalls to cut out")
    photo = read_frame(outcome.frames[0])
    left, top, right, bottom = np.tile(photo.shape[1::-1], 2) * profile["crop"]
    stall = stall_picture(photo, profile | {"input_shape": [round(right - left), round(bottom - top)]})
    with canvas.panels([], 1, 3, (3.6, 2.6)) as (axes,):
        show(axes[0], photo, "the photo, and its stall")
        axes[0].plot([left, right, right, left, left], [top, top, bottom, bottom, top], "y", scalex=False, scaley=False)
        show(axes[1], stall, "cut out, in grey")
        show(axes[2], stall_picture(photo, profile), "as the network sees it")


def draw_conditions(canvas: Canvas) -> None:
    """Figure 4."""
    counts, classes = _count_sows(canvas.frames), np.arange(1, 6)
    stages = sorted({stage for stage, _ in counts})
    with canvas.panels([], 1, 1, (6.4, 4.2)) as ((axes,),):
        for number, stage in enumerate(stages):
            places = classes - 0.4 + 0.8 * (number + 0.5) / len(stages)
            bars = axes.bar(places, [counts[stage, each] for each in classes.tolist()], 0.8 / len(stages), label=stage)
            axes.bar_label(bars)
        axes.set(xlabel="body condition score", ylabel="sows", xticks=classes)
        axes.legend(title="gestation")


def tabulate_split(canvas: Canvas) -> None:
    """Table 2, for the first split."""
    outcome = canvas.outcomes[0]
    trained, tested = set(outcome.run.card.seen["animals"]), {frame.path for frame in outcome.frames}
    parts: dict[str, list[Frame]] = {"Train": [], "Validation": [], "Test": []}
    for frame in canvas.frames:
        seen = any(label.animal_id in trained for label in frame.labels)
        parts["Test" if frame.path in tested else "Train" if seen else "Validation"].append(frame)
    stages, classes = (sorted(set(each)) for each in zip(*_count_sows(canvas.frames), strict=True))
    rows: list[list[Cell]] = []
    for part, frames in parts.items():
        counts, paper = _count_sows(frames), canvas.figure.paper.get(part, {})
        rows += [
            [part, stage, *(Number(counts[stage, each], 0) for each in classes), paper.get(stage, "")]
            for stage in stages
        ]
    header = ["Split", "Gestation", *(f"BCS {each}" for each in classes), "BCS 2, 3, 4 (paper)"]
    canvas.table([], header, rows, "Numbers of sows in the first of the random splits.")


def draw_test_sets(canvas: Canvas) -> None:
    """Figure 7."""
    outcomes = canvas.repeats[0]
    columns = min(len(outcomes), PLOTS_A_ROW)
    with canvas.panels(outcomes, -(-len(outcomes) // columns), columns, (3.0, 2.7)) as grid:
        everything = np.concatenate([_sows(outcome) for outcome in outcomes], axis=1)
        for number, (axes, outcome) in enumerate(zip(grid.flat, outcomes, strict=False), 1):
            true, predicted = _sows(outcome)
            order, places = np.argsort(true), np.arange(1, len(true) + 1)
            axes.plot(places, true[order], "k.-", label="true")
            axes.plot(places, predicted[order], "o", label="predicted")
            title = f"test set {number}: MAE {np.abs(predicted - true).mean():.2f} mm"
            axes.set(title=title, xlabel="sows, thinnest first", ylabel="backfat (mm)", xticks=[])
            axes.set_ylim(everything.min() - 0.5, everything.max() + 0.5)
        grid[0, 0].legend()
        for axes in grid.flat[len(outcomes) :]:
            axes.set_axis_off()


def draw_errors(canvas: Canvas) -> None:
    """Figures 8 and 9."""
    lines, key = canvas.repeats, "Each box spans the middle half of a test set's sows."
    with canvas.panels(canvas.outcomes, 1, 1, (9.0, 4.4), key) as ((axes,),):
        for number, outcomes in enumerate(lines):
            axes.boxplot(
                [predicted - true for true, predicted in map(_sows, outcomes)],
                positions=np.arange(len(outcomes)) + 0.6 + 0.8 * (number + 0.5) / len(lines),
                widths=0.65 / len(lines),
                patch_artist=True,
                boxprops={"facecolor": f"C{number}"},
                medianprops={"color": "black"},
                manage_ticks=False,
                label=name_of(outcomes[0], canvas.outcomes),
            )
        axes.axhline(0, color="black", linewidth=0.6)
        axes.set(xlabel="test set", ylabel="predicted less true backfat (mm)")
        axes.set_xticks(range(1, 1 + max(map(len, lines))))
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1))


def _sows(outcome: Outcome) -> Any:
    """(2, sows): the true backfat, and the median of the estimates."""
    if "sows" not in outcome.metrics:
        raise NotApplicable("its runs do not estimate backfat")
    return np.array([[sow[key] for sow in outcome.metrics["sows"]] for key in ("true", "predicted")])


def _count_sows(frames: Iterable[Frame]) -> Counter[tuple[str, int]]:
    """By gestation stage and body condition. A sow counts once for each day on which she was measured."""
    sows = {
        (label.animal_id or frame.file_name, label.date): (label.stage or NO_STAGE, body_condition(label.backfat_mm))
        for frame in frames
        for label in frame.labels
        if label.backfat_mm
    }
    return Counter(sows.values())


FIGURES: dict[str, Callable[[Canvas], None]] = {
    "preprocessing": draw_preprocessing,
    "conditions": draw_conditions,
    "split_of_sows": tabulate_split,
    "test_sets": draw_test_sets,
    "backfat_errors": draw_errors,
}
