"""Weight errors by day, view and pen."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from livestock_weight.experiments.figures.canvas import Canvas, name_of, show
from livestock_weight.experiments.figures.networks import shown_to
from livestock_weight.experiments.measuring import Outcome
from livestock_weight.experiments.planning import NotApplicable
from livestock_weight.reports.sheets import Cell, Number
from livestock_weight.reports.statistics import SIGNIFICANCE, SMALLEST_GROUP, compare_groups
from livestock_weight.tasks.weight_scores import animal_days, errors


class Means(NamedTuple):
    """One entry for each animal-day, or for each outline where animals have no ids."""

    true: np.ndarray
    predicted: np.ndarray
    frames: np.ndarray
    dates: np.ndarray

    @property
    def percent(self) -> np.ndarray:
        return 100 * (self.predicted / self.true - 1)


def draw_daily_errors(canvas: Canvas) -> None:
    outcome = canvas.outcomes[0]
    means = _means(outcome)
    if not all(means.dates):
        raise NotApplicable("some labels have no date")
    dates = sorted(set(means.dates))
    days, names = [means.dates == date for date in dates], [f"{date:%m-%d}" for date in dates]
    key = f"{', '.join(outcome.entry.labels.values())}."
    with canvas.panels([outcome], 2, 2, (6.0, 4.2), key) as ((first, second), (third, fourth)):
        _scatter(first, [outcome], [outcome.run.card.name], "a  Each animal-day")
        bars = second.twinx()
        bars.bar(range(len(days)), [means.frames[day].sum() for day in days], color="grey", alpha=0.2)
        bars.set_ylabel("outlines scored (bars)")
        for name, values, style in (("scale", means.true, "k.-"), ("predicted", means.predicted, "x")):
            second.plot([values[day].mean() for day in days], style, label=name)
        second.set(title="b  The pen's mean", ylabel="kg")
        second.legend(loc="lower right")
        _draw_by_frames(third, means)
        fourth.boxplot([means.percent[day] for day in days], positions=range(len(days)))
        fourth.axhline(0, color="grey", linewidth=0.8)
        fourth.set(title="d  Relative error by day", ylabel="%")
        for axes in (second, fourth):
            axes.set_xticks(range(len(days)), names, rotation=90)
    _tabulate_tests(canvas, outcome, {str(date): means.percent[day] for date, day in zip(dates, days, strict=True)})


def draw_views(canvas: Canvas) -> None:
    outcomes = canvas.first_block
    with canvas.panels(outcomes, 2, len(outcomes), (3.3, 3.1)) as grid:
        for (above, below), outcome in zip(grid.T, outcomes, strict=True):
            show(above, shown_to(outcome), name_of(outcome, outcomes))
            _scatter(below, [outcome], [outcome.run.card.name], "")


def draw_pens(canvas: Canvas) -> None:
    pens = {each.entry.other_pen: each for each in canvas.outcomes}
    with canvas.panels(canvas.outcomes, 2, len(pens), (4.6, 3.8)) as grid:
        for (above, below), (number, last) in zip(grid.T, pens.items(), strict=True):
            means, name = _means(last), last.entry.labels.get("Pen", "")
            above.hist(means.true, 15, color="grey")
            above.set(title=f"{name}: {means.frames.sum()} outlines", xlabel="kg", ylabel="animal-days")
            own = [each for each in canvas.outcomes if each.entry.other_pen == number and each.entry.method == "model"]
            _scatter(below, own, [name_of(each, own) for each in own], "")


def _means(outcome: Outcome) -> Means:
    assert outcome.weighings
    labels, predicted = outcome.weighings.labels, outcome.weighings.predictions[outcome.entry.method]
    groups = animal_days(labels) or [[position] for position in range(len(labels))]
    true = np.array([label.weight_kg for label in labels])
    columns = zip(
        *((true[each].mean(), predicted[each].mean(), len(each), labels[each[0]].date) for each in groups), strict=True
    )
    return Means(*map(np.array, columns))


def _scatter(axes: Any, outcomes: Sequence[Outcome], names: Sequence[str], title: str) -> None:
    for outcome, name in zip(outcomes, names, strict=True):
        means = _means(outcome)
        scores = errors(means.true, means.predicted)
        fit = "" if scores["r2"] is None else f", R2 {scores['r2']:.3f}"
        axes.scatter(means.true, means.predicted, 6, alpha=0.6, label=f"{name}: MAPE {scores['mape']:.1f}%{fit}")
    axes.axline((means.true.mean(),) * 2, slope=1, color="black", linewidth=0.8)
    axes.set(title=title, xlabel="true weight (kg)", ylabel="predicted weight (kg)")
    axes.legend(fontsize=7, loc="upper left")


def _draw_by_frames(axes: Any, means: Means) -> None:
    sizes = np.abs(means.percent)
    axes.scatter(means.frames, sizes, 6, "grey", alpha=0.4)
    edges = np.unique(np.quantile(means.frames, np.linspace(0, 1, 8), method="lower"))
    groups = [np.digitize(means.frames, edges) == number for number in range(1, len(edges) + 1)]
    axes.plot(
        [means.frames[each].mean() for each in groups], [sizes[each].mean() for each in groups], "o-", label="mean"
    )
    axes.set(title="c  Error by frames of the animal-day", xlabel="frames", ylabel="absolute error (%)")
    axes.legend()


def _tabulate_tests(canvas: Canvas, outcome: Outcome, days: dict[str, np.ndarray]) -> None:
    days = {date: values for date, values in days.items() if len(values) >= SMALLEST_GROUP and np.ptp(values)}
    if len(days) < 2:
        canvas.table([outcome], ["Day"], [], f"The tests need two days with {SMALLEST_GROUP} animals each.")
        return
    tests = compare_groups(list(days.values()))
    rows: list[list[Cell]] = [
        [
            date,
            Number(len(values), 0),
            Number(values.mean()),
            Number(values.std(ddof=1)),
            Number(normal, 3),
            Number(differs, 0),
        ]
        for (date, values), normal, differs in zip(
            days.items(), tests.shapiro, (tests.lsd < SIGNIFICANCE).sum(1), strict=True
        )
    ]
    header = ["Day", "Animals", "Mean error %", "SD", "Shapiro-Wilk p", "Days that it differs from (LSD)"]
    note = f"Levene's p = {tests.levene:.3g}; one-way ANOVA's p = {tests.anova:.3g}. As in the paper, days count as "
    note += f"independent though they share animals, and LSD is at {SIGNIFICANCE} without correction."
    canvas.table(
        [outcome], header, rows, " ".join([note, *(f"The paper's: {each}" for each in canvas.figure.paper.values())])
    )
