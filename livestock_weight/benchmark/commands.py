"""What a user feels: whole commands, each in a process of its own, with its peak memory."""

import sys
import time
from contextlib import suppress
from pathlib import Path
from subprocess import DEVNULL
from tempfile import TemporaryFile, mkdtemp

import psutil

from livestock_weight.benchmark.inputs import StandIns
from livestock_weight.benchmark.timing import ROUNDS, Result, Stopwatch, summarise
from livestock_weight.errors import UserError
from livestock_weight.files import read_json
from livestock_weight.simulate import simulator_of
from livestock_weight.training.run import METRICS

TRAINING_FACTOR = 10


def time_commands(watch: Stopwatch, stand_ins: StandIns) -> list[Result]:
    rows, device = [_repeat("train --help", "train", "--help")], f"device={watch.device}"
    for name in stand_ins.contour_models:
        paths = {"contour": stand_ins.run(name).folder, "source": stand_ins.photo(1920, 1080)}
        paths["output_dir"] = stand_ins.folder / "predicted"
        keys = [f"{key}={path}" for key, path in paths.items()]
        rows.append(_repeat(f"predict, one 1920x1080 photo, {name}", "predict", *keys, device, "overwrite=true"))
    for name, recipe in stand_ins.recipes.items():
        folder = Path(mkdtemp(dir=stand_ins.folder))
        keys = [f"model={name}", f"output_dir={folder}", "train.pretrained=false"]
        keys.append(f"data.root={stand_ins.simulated(simulator_of(recipe['data']))}")
        minutes = f"train.max_minutes={TRAINING_FACTOR * watch.seconds / 60}"
        _, peak = measure_command("train", *keys, device, minutes, "train.validations=1")
        metrics = read_json(folder / METRICS)
        rows.append(
            {
                "command": f"train, {name}",
                "peak_memory_mb": peak,
                "images_a_second": metrics["step"] * recipe["train"]["batch_size"] / metrics["seconds"],
                "percent_making_batches": 100 * metrics["data_seconds"] / metrics["seconds"],
            }
        )
    return rows


def _repeat(title: str, *arguments: str) -> Result:
    seconds, peaks = zip(*(measure_command(*arguments) for _ in range(1 + ROUNDS)), strict=True)
    return {"command": title, "time": summarise(list(seconds[1:])), "peak_memory_mb": max(peaks)}


def measure_command(*arguments: str) -> tuple[float, float]:
    """Seconds, and resident megabytes. Memory is polled, since a child's own peak counter starts at its parent's."""
    start, peak = time.perf_counter(), 0
    with TemporaryFile() as errors:
        process = psutil.Popen([sys.executable, "-m", "livestock_weight", *arguments], stdout=DEVNULL, stderr=errors)
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, process.memory_info().rss)
            time.sleep(0.01)
        if process.returncode:
            errors.seek(0)
            raise UserError(f"The timed command `{arguments[0]}` failed:", errors.read().decode(errors="replace"))
    return time.perf_counter() - start, peak / 1e6
