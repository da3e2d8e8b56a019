"""A sweep's runs leave their results in its folder, from any process or machine, and are ranked at its end."""

import datetime
import statistics
from collections import defaultdict
from pathlib import Path
from typing import Any

from livestock_weight.data.targets import target_of
from livestock_weight.errors import UserError
from livestock_weight.files import read_json, write_json
from livestock_weight.reports.sheets import Cell, Number, Sheet
from livestock_weight.reports.summary import data_of

RESULTS = ".results"
SCORES = {"mask_ap": ("contour", "Mask AP"), "keypoint_ap": ("keypoints", "Keypoint AP"), "miou": ("parts", "Mean IoU")}


def new_folder(verb: str) -> Path:
    return Path("runs" if verb == "train" else "outputs") / f"sweep-{datetime.datetime.now():%Y%m%d-%H%M%S-%f}"


def record(folder: Path, number: int, overrides: list[str], metrics: dict[str, Any] | None, error: str) -> None:
    write_json(folder / RESULTS / f"{number}.json", {"overrides": overrides, "metrics": metrics, "error": error})


def conclude(folder: Path) -> None:
    """Prints and writes the ranking, then reports every run that failed."""
    jobs = [read_json(path) for path in sorted(folder.glob(f"{RESULTS}/*.json"), key=lambda path: int(path.stem))]
    for job in jobs:
        varied = [each for each in job["overrides"] if not all(each in other["overrides"] for other in jobs)]
        job["varied"] = varied or job["overrides"][:1]
    kinds = defaultdict(list)
    for job in (job for job in jobs if job["metrics"]):
        kinds[_score(job["metrics"])[0]].append(job)
    for name, alike in kinds.items():
        sheet = _rank(alike)
        sheet.write(folder, f"summary-{name}" if len(kinds) > 1 else "summary")
        print(f"\n{sheet.markdown()}\nThe summary is in {folder}")
    if failed := [f"{' '.join(job['varied'])}: {job['error']}" for job in jobs if job["error"]]:
        raise UserError("\n".join(failed), f"{len(failed)} of {len(jobs)} runs failed.")


def _score(metrics: dict[str, Any]) -> tuple[str, str, float]:
    """The kind of run, which is ranked apart from other kinds, and its score's heading and value."""
    if key := next((key for key in SCORES if key in metrics), None):
        return *SCORES[key], metrics[key]
    target = target_of(metrics)
    return target.name, f"MAE {target.unit} a frame", metrics["per_frame"]["model"]["mae"]


def _rank(jobs: list[dict[str, Any]]) -> Sheet:
    """By the validation score: choosing by the test score would spend the test split."""
    groups = defaultdict(list)
    for job in jobs:
        keys = " ".join(each for each in job["varied"] if not each.startswith("seed="))
        groups[keys or f"model={job['metrics']['model']}"].append(job["metrics"])
    ranked = sorted(groups.items(), key=lambda item: -statistics.fmean(each["best_merit"] for each in item[1]))
    rows: list[list[Cell]] = [
        [
            Number(rank, 0),
            keys,
            Number(len(runs), 0),
            _mean([abs(each["best_merit"]) for each in runs]),
            _mean([_score(each)[2] for each in runs]),
            ", ".join(each["folder"] for each in runs),
        ]
        for rank, (keys, runs) in enumerate(ranked, 1)
    ]
    everything = [job["metrics"] for job in jobs]
    score, split = _score(everything[0])[1], everything[0]["split"]
    settings = (
        f"{data_of(each)}, split by {each['split_by']}, {each['budget']} budget, {each['hardware']}"
        for each in everything
    )
    caption = f"On {'; '.join(dict.fromkeys(settings))}. Mean ± standard deviation over seeds."
    header = ["Rank", "Settings", "Seeds", f"{score}, in validation", f"{score}, on {split}", "Runs"]
    return Sheet("The sweep, ranked by validation", caption, header, rows)


def _mean(values: list[float]) -> Number:
    return Number(statistics.fmean(values), 2, statistics.stdev(values) if len(values) > 1 else None)
