"""Scores in words, for the terminal and for captions."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table

from livestock_weight.data.targets import target_of
from livestock_weight.simulate import simulator_of

LINES = {  # each is printed if the scores have its key
    "mask_ap": "Mask AP {mask_ap:.1f} (at IoU 0.5: {mask_ap50:.1f}, at 0.75: {mask_ap75:.1f})",
    "keypoint_ap": "Keypoint AP {keypoint_ap:.1f} (at OKS 0.5: {keypoint_ap50:.1f}), box AP {box_ap:.1f}",
    "gate_recall": "The gate passes {gate_recall:.0f}% of whole animals.",
    "gate_leak": "It passes {gate_leak:.0f}% of the animals that are not whole.",
    "miou": "Mean IoU of the parts {miou:.1f}, accuracy {accuracy:.1f}% of points",
    "baseline_miou": "By position alone: {baseline_miou:.1f} and {baseline_accuracy:.1f}%. The commonest part is "
    "{commonest_part_percent:.1f}% of points.",
}
LEAKS = {
    "leaks": "the model",
    "contour_leaks": "the contour model",
    "keypoint_leaks": "the keypoint model",
    "whole_frame_leaks": "the model, of the frames that tracks and gates are scored on",
}


def source_name(data: dict[str, Any]) -> str:
    """From the `data.*` keys: the data's folder, or its simulator."""
    return Path(data["root"]).name if data["root"] else simulator_of(data)


def name_data(name: str, simulated: bool) -> str:
    return f"{'simulated' if simulated else 'real'} data '{name}'"


def repair_notes(repairs: Mapping[str, int]) -> list[str]:
    return [f"While reading, {repair} ({count})." for repair, count in repairs.items()]


def data_of(metrics: dict[str, Any]) -> str:
    return name_data(metrics["data"], metrics["simulated"])


def caption(metrics: dict[str, Any]) -> str:
    split = f"{metrics['folds']} folds" if "folds" in metrics else metrics["split"]
    text = f"{metrics['model']} ({metrics['budget']} budget) on {data_of(metrics)}, {split}"
    text += " images" if split == "all" else f", split by {metrics['split_by']}"
    if metrics["trained_on_simulated"] and not metrics["simulated"]:
        text += ", trained on simulated animals"
    if metrics.get("view", "original") != "original":
        text += f", with {metrics['view']} at test time"
    return text + (f", outlines from {metrics['outlines']}" if "outlines" in metrics else "")


def print_scores(metrics: dict[str, Any]) -> None:
    console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
    counted = "{images} scans" if "miou" in metrics else "{instances} outlines in {images} images"
    if "sows" in metrics:
        counted = "{animal_days} measurements of sows, in {images} images"
    console.print(f"{caption(metrics)}: {counted.format(**metrics)}")
    for key, line in LINES.items():
        if key in metrics:
            console.print(line.format(**metrics))
    if "per_frame" in metrics:
        console.print(_weight_table(metrics))
        console.print(_trust(metrics))
    if "gates" in metrics:
        console.print(_gate_table(metrics["gates"]))
    if tracking := metrics.get("tracking"):
        console.print(
            "Tracking: recall {recall:.1f}%, purity {purity:.1f}%, {tracks} tracks, IDF1 {idf1:.1f}".format(**tracking)
        )
        if "mape" in tracking:
            covered = "" if tracking["coverage"] is None else f", and intervals cover {tracking['coverage']:.0f}%"
            console.print(
                f"The {tracking['weighed_tracks']} weighed tracks have a MAPE of {tracking['mape']:.2f}%{covered}."
            )
    for note in _notes(metrics):
        console.print(note)


def _weight_table(metrics: dict[str, Any]) -> Table:
    table, target = Table("per", "method", box=box.SIMPLE_HEAD), target_of(metrics)
    for heading in (f"MAE {target.unit}", f"RMSE {target.unit}", "MAPE %", "R2"):
        table.add_column(heading, justify="right")
    names = {"model": metrics["model"], "area_law": "area law", "mean": f"mean {target.name}"}
    for key, unit in (
        ("per_frame", "frame"),
        ("per_animal_day", "sow (median)" if "sows" in metrics else "animal-day"),
    ):
        for method, errors in (metrics[key] or {}).items():
            r2 = "" if errors["r2"] is None else f"{errors['r2']:.3f}"
            table.add_row(unit, names[method], *(f"{errors[name]:.2f}" for name in ("mae", "rmse", "mape")), r2)
    return table


def _gate_table(gates: dict[str, dict[str, float | None]]) -> Table:
    table = Table("gate", box=box.SIMPLE_HEAD, title="Every animal that was found, cut and hidden ones too")
    columns = {"rmse": "RMSE kg", "mape": "MAPE %", "whole_weighed": "whole weighed %", "others_weighed": "others %"}
    for heading in columns.values():
        table.add_column(heading, justify="right")
    for gate, scores in gates.items():
        cells = ("" if scores.get(key) is None else f"{scores[key]:.2f}" for key in columns)
        table.add_row("keypoints and outline" if gate == "outline" else gate, *cells)
    return table


def _trust(metrics: dict[str, Any]) -> str:
    coverage, covered = metrics["coverage"], "those" if "kept" in metrics else "frames"
    if kept := metrics.get("kept"):
        text = f"Rejection would keep {kept['percent']:.0f}% of them"
        text += ". " if kept["mae"] is None else f", with an MAE of {kept['mae']:.2f} kg a frame. "
    else:
        accuracy = metrics["condition_accuracy"]
        text = "Body condition is right for {model:.0f}% of sows, and {mean:.0f}% by the mean. ".format(**accuracy)
    if not coverage["outlines"]:
        return text + f"There are no intervals: {coverage['lack'] or 'none is kept'}."
    return text + "90% intervals of ±{half_width_percent:.1f}% cover {percent:.1f}% of {}.".format(covered, **coverage)


def _notes(metrics: dict[str, Any]) -> list[str]:
    notes, summed = [], ", summed over the folds" * ("folds" in metrics)
    for key, model in LEAKS.items():
        if leaks := metrics.get(key):
            counts = [
                f"{leaks[f'{kind}_seen']} of {leaks[kind]} {kind}"
                for kind in ("animals", "days", "images")
                if leaks[kind]
            ]
            unknown = "" if leaks["animals"] else " The labels have no ids, so the animals may be the same."
            notes.append(f"Also in the training data of {model}{summed}: {', '.join(counts)}.{unknown}")
    if metrics["split"] == "val":
        notes.append("Val also chose the checkpoint, so these scores lean high. A test split would not.")
    if metrics.get("missed"):
        notes.append(
            f"{metrics['missed']} labelled animals were not found; each is scored as the mean training weight."
        )
    return notes + repair_notes(metrics["repairs"])
