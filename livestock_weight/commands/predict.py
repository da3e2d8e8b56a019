from pathlib import Path
from typing import Any

from livestock_weight.commands.sources import open_source, raise_problems
from livestock_weight.errors import UserError
from livestock_weight.files import choose_folder, exclusive
from livestock_weight.inference.watching import Watch
from livestock_weight.inference.weigher import Weigher
from livestock_weight.reports.predictions import write_predictions
from livestock_weight.signals import deferred_stop
from livestock_weight.training.run import Run

WEIGHER_KEYS = ("contour", "weight", "keypoints", "min_score", "reject", "runtime", "device")
DAYS_SHOWN = 10


def run(config: dict[str, Any]) -> None:
    if config["backfat"]:
        from livestock_weight.commands.predict_backfat import predict_backfat

        return predict_backfat(config)
    if not config["contour"]:
        if not (config["weight"] and Run.open(config["weight"]).card.task == "tabular"):
            raise UserError("predict needs contour=...", "`livestock-weight predict --help` lists the keys.")
        from livestock_weight.commands.predict_table import predict_table

        return predict_table(config)
    clips, log = open_source(config, reconnect_seconds=config["reconnect_seconds"])
    folder = choose_folder(config["output_dir"], Path("outputs/predict"), config["overwrite"])
    watch = Watch(
        Weigher.load(**{key: config[key] for key in WEIGHER_KEYS}), clips, log, config["max_fps"], pictures=True
    )
    with exclusive(folder), deferred_stop() as watch.stop:
        if summary := write_predictions(watch, folder, config["overlays"]):
            _print(summary, folder)
    raise_problems(watch.problems, summary["frames"] if summary else 0, "summary.json")


def _print(summary: dict[str, Any], folder: Path) -> None:
    tracks = f" Tracks: {summary['tracks']}." * bool(summary["tracks"])
    print(f"Frames: {summary['frames']}, in {summary['seconds']:.1f} s. Outlines: {summary['outlines']}.{tracks}")
    if summary["rejected"]:
        print(f"Rejected: {', '.join(f'{count} {cause}' for cause, count in summary['rejected'].items())}.")
    for day in summary["pen"][-DAYS_SHOWN:]:
        basis = f"{day['animals']} identified animals" if day["animals"] else "the animals in view"
        print(f"Pen mean{f' on {date}' if (date := day['date']) else ''}: {day['mean_kg']:.1f} kg, of {basis}.")
    if summary["daily_gain_kg"] is not None:
        basis = f"{count} identified animals" if (count := summary["daily_gain_animals"]) else "the pen's mean"
        print(f"Daily gain: {summary['daily_gain_kg']:.2f} kg, of {basis}.")
    print(*summary["notes"], f"The results are in {folder}; open report.html there.", sep="\n")
