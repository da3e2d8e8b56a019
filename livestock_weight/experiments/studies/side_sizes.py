"""Measurements from the side against the true sizes of simulated cattle that training never saw."""

from pathlib import Path

import numpy as np

from livestock_weight.experiments.layout import Row
from livestock_weight.experiments.planning import NotApplicable
from livestock_weight.experiments.side_herd import herd_scans, with_true_parts
from livestock_weight.experiments.studies import Study
from livestock_weight.experiments.studies.side_parts import describe, open_planner, trained, write_table
from livestock_weight.experiments.tables import Table
from livestock_weight.inference.side_scans import SIDE_MEASUREMENTS, SideMeasurer, SideView
from livestock_weight.reports.pictures import panels
from livestock_weight.reports.side_pictures import draw_side
from livestock_weight.simulate.sides import SideScan

ANIMALS = {"smoke": 4, "other": 200}
TOLERANCE_PERCENT = 2.0


def run_study(table: Table, study: Study) -> None:
    if study.data:
        raise NotApplicable("it needs simulated bodies, whose sizes are known")
    planner, animals = open_planner(study), ANIMALS.get(study.budget, ANIMALS["other"])
    scans = list(herd_scans(animals, animals, planner.data["sides"]["seed"] + 1))
    true = _table([scan.cow.measurements() for scan in scans])
    rows, drawn = [], None
    for entry in table.entries:
        if entry.options.get("true_parts"):
            by_seed = [[with_true_parts(scan) for scan in scans]]
        else:
            jobs = [trained(planner, entry, seed, study.device) for seed in range(study.seeds)]
            measurers = (SideMeasurer.load(next(iter(job.parts)), device=study.device) for job in jobs)
            by_seed = [[measurer(scan.points) for scan in scans] for measurer in measurers]
            drawn = drawn or (jobs[0], by_seed[0])
        errors = np.array([100 * (_table([view.values for view in views]) / true - 1) for views in by_seed])
        for name, own in zip(SIDE_MEASUREMENTS, errors.transpose(2, 0, 1), strict=True):
            rows.append(Row(entry, entry.labels | {"Measurement": name}, [_scores(each) for each in own]))
    if drawn is None:
        raise NotApplicable("none of its lines trains PointNet")
    job, views = drawn
    text = f"{animals} new simulated cattle of 300 to 600 kg, one scan each. {describe(table, job)}"
    if closed := [view.closed for view in views if view.ellipse]:
        text += f" The median chest was {np.median(closed):.0%} closed."
    for kind, path, title in write_table(table, study, rows, text):
        if kind == "alignment":
            _draw_alignment(scans[0], views[0], path, title)
        elif kind == "measuring":
            draw_side(views[0], title, path)
        else:
            _draw_agreement(true, _table([view.values for view in views]), path, title)


def _table(rows: list[dict[str, float]]) -> np.ndarray:
    return np.array([[row.get(name, np.nan) for name in SIDE_MEASUREMENTS] for row in rows])


def _scores(errors: np.ndarray) -> dict[str, float]:
    found = errors[np.isfinite(errors)]
    shares = {"measured": 100 * len(found) / len(errors), "within": 100 * np.mean(np.abs(errors) <= TOLERANCE_PERCENT)}
    if not len(found):
        return shares
    return shares | {"bias": found.mean(), "mape": np.abs(found).mean(), "worst": np.abs(found).max()}


def _draw_alignment(scan: SideScan, view: SideView, path: Path, title: str) -> None:
    with panels(path, title, 2, 2, (4.5, 3.2)) as grid:
        for row, points, name in zip(grid, (scan.points, view.points), ("as scanned", "aligned"), strict=True):
            for axes, shown, side in zip(row, ([0, 1], [0, 2]), ("from above", "from the side"), strict=True):
                axes.plot(*points[:, shown].T, ".", color="grey", markersize=1)
                if points is view.points and "body_length_m" in view.marks:
                    axes.plot(*view.marks["body_length_m"][:, shown].T, color="crimson")
                axes.set(title=f"{name}, {side} (m)", aspect="equal")


def _draw_agreement(true: np.ndarray, measured: np.ndarray, path: Path, title: str) -> None:
    with panels(path, title, 2, 3, (3.8, 3.2)) as grid:
        for axes, name, own, found in zip(grid.ravel(), SIDE_MEASUREMENTS, true.T, measured.T, strict=True):
            axes.axhspan(-TOLERANCE_PERCENT, TOLERANCE_PERCENT, color="gainsboro")
            axes.scatter(own, 100 * (found / own - 1), 8)
            axes.set(xlabel=f"true {name}", ylabel="error (%)")
