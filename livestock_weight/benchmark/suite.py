"""The benchmark's sections, and the machine that they ran on."""

import importlib.metadata
import platform
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import psutil
import torch
from rich.console import Console

from livestock_weight.benchmark.aisle import time_aisle
from livestock_weight.benchmark.clouds import time_clouds
from livestock_weight.benchmark.commands import time_commands
from livestock_weight.benchmark.inputs import StandIns
from livestock_weight.benchmark.parts import time_mask_rcnn, time_parts
from livestock_weight.benchmark.stages import time_animals, time_stages
from livestock_weight.benchmark.timing import Result, Stopwatch
from livestock_weight.benchmark.trained import time_trained
from livestock_weight.benchmark.video import time_video
from livestock_weight.data.records import Dataset
from livestock_weight.errors import unknown
from livestock_weight.inference.weigher import Weigher
from livestock_weight.machine import processor_name, usable_cores
from livestock_weight.training.devices import choose_device, has_bfloat16, keep_freed_memory
from livestock_weight.training.run import Run

SECTIONS: dict[str, Callable[[Stopwatch, StandIns], list[Result]]] = {
    "parts": time_parts,
    "stages": time_stages,
    "animals": time_animals,
    "mask_rcnn": time_mask_rcnn,
    "commands": time_commands,
    "clouds": time_clouds,
}


def run_benchmark(
    sections: Sequence[str],
    recipes: dict[str, dict[str, Any]],
    runs: Sequence[tuple[Run, Dataset]],
    weight: Run | None,
    peers: list[Result],
    video: Path | None,
    pmem: Weigher | None,
    seconds: float,
    device: str,
) -> dict[str, Any]:
    """`recipes` are the configs of the models to time untrained; `runs` are trained contour runs with their data."""
    for name in sections:
        if name not in SECTIONS:
            raise unknown("section", name, SECTIONS)
    keep_freed_memory()
    watch = Stopwatch(seconds, choose_device(device))
    results: dict[str, Any] = {"machine": describe_machine(watch.device), "seconds": seconds, "peers": peers}
    with TemporaryDirectory() as scratch, Console(stderr=True).status("runs", refresh_per_second=1) as status:
        results["runs"] = [time_trained(watch, run, dataset, weight, peers) for run, dataset in runs]
        if video and weight:
            status.update("video")
            results["video"] = time_video(video, runs[0][0], weight, Path(scratch), device)
        if pmem and weight:
            status.update("aisle")
            ours = Weigher.load(runs[0][0].folder, weight.folder, device=device)
            results["aisle"] = time_aisle(watch, ours, pmem, runs[0][1])
        stand_ins = StandIns(recipes, Path(scratch))
        for name in sections:
            status.update(name)
            results[name] = SECTIONS[name](watch, stand_ins)
    return results


def describe_machine(device: torch.device) -> dict[str, Any]:
    return {
        "cpu": processor_name(),
        "instructions": torch.backends.cpu.get_cpu_capability(),
        "bfloat16": has_bfloat16(device),
        "cores": usable_cores(),
        "torch_threads": torch.get_num_threads(),
        "memory_gb": round(psutil.virtual_memory().total / 1e9, 1),
        "gpu": torch.cuda.get_device_name(device) if device.type == "cuda" else None,
        "system": f"{platform.system()} {platform.machine()}",
        "python": platform.python_version(),
        **{package: importlib.metadata.version(package) for package in ("torch", "onnxruntime")},
    }
