"""A benchmark's results as tables and as a plot."""

from pathlib import Path
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table

from livestock_weight.reports.pictures import plotting

TITLES = {
    "parts": "Tuned parts beside their plain forms",
    "stages": "Stages of a frame (untrained weights, simulated photo)",
    "animals": "A 1280x720 frame to outlines, by number of animals (untrained weights)",
    "mask_rcnn": "A 640x480 frame to ten animals on torch (untrained weights)",
    "commands": "Whole commands (simulated data)",
    "clouds": "Cattle scans from above (simulated)",
    "runs": "Trained runs, from a decoded frame",
    "video": "A video through `predict`",
    "aisle": "A frame to weights, by PMEM and by an outline alone",
    "peers": "Peers, as their files give them",
}
PEER_CAVEAT = "A peer trained from random weights scores lower than from the COCO weights that its users start with."


def print_benchmark(results: dict[str, Any]) -> None:
    console = Console(markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = 200
    console.print(f"{_hardware(results)}. Times are in ms: median ± half the interquartile range.")
    for section, title in TITLES.items():
        if rows := results.get(section):
            columns = list(dict.fromkeys(key for row in rows for key in row))
            table = Table(box=box.SIMPLE_HEAD, title=title, title_justify="left", min_width=len(title))
            for column in columns:
                table.add_column(column.replace("_", " "), overflow="fold")
            for row in rows:
                table.add_row(*(_cell(row.get(column, "")) for column in columns))
            console.print(table)
    if results["peers"]:
        console.print(PEER_CAVEAT)


def plot_accuracy_and_speed(results: dict[str, Any], path: Path) -> None:
    points = [
        (f"{run['run']} ({run['model']}, {run['budget']} budget)", run["outlines"]["median_ms"], run["mask_ap"], "o")
        for run in results["runs"]
    ]
    points += [(f"{peer['peer']} (peer)", peer["ms_per_frame"], peer["mask_ap"], "s") for peer in results["peers"]]
    data = "; ".join(sorted({run["data"] for run in results["runs"]}))
    with plotting(path, f"Data: {data}. {_hardware(results)}. {PEER_CAVEAT * bool(results['peers'])}") as axes:
        for label, milliseconds, accuracy, marker in points:
            axes.scatter(1000 / milliseconds, accuracy, 60, marker=marker, label=label)
        axes.set(xlabel="frames a second, from a decoded frame to outlines", ylabel="mask AP")
        axes.set_xlim(left=0)
        axes.legend(fontsize=8)


def _hardware(results: dict[str, Any]) -> str:
    machine = results["machine"]
    return f"{machine['cores']} cores of {machine['cpu']} ({machine['instructions']}), {machine['gpu'] or 'no GPU'}"


def _cell(value: Any) -> str:
    if isinstance(value, dict):
        return f"{value['median_ms']:.2f} ± {(value['q3_ms'] - value['q1_ms']) / 2:.2f}"
    return f"{value:.4g}" if isinstance(value, float) else str(value)
