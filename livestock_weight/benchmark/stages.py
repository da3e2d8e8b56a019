"""Where a frame's time goes, by model, runtime, frame size and number of animals."""

import functools
from collections.abc import Callable
from pathlib import Path

import numpy as np

from livestock_weight.benchmark.inputs import ANIMALS, StandIns, bent_bodies
from livestock_weight.benchmark.timing import Result, Stopwatch, Timing
from livestock_weight.data.images import read_image
from livestock_weight.inference.runtimes import load_outliner, load_scale
from livestock_weight.tasks.decoding import FRAMES_A_GPU_CALL, Outliner
from livestock_weight.training.run import Run

FRAME_SIZES = ((640, 480), (1280, 720), (1920, 1080), (2688, 1520))
ANIMAL_COUNTS = (0, 10, 30, 60)
RUNTIMES = ("torch", "onnx")


def time_stages(watch: Stopwatch, stand_ins: StandIns) -> list[Result]:
    """A weight model's time does not depend on the frame's size, so it has one row a runtime."""
    rows = []
    for name in stand_ins.recipes:
        run = stand_ins.run(name)
        for runtime in RUNTIMES:
            row = {"model": name, "runtime": runtime, "animals": ANIMALS}
            device = str(watch.device) if runtime == "torch" else "cpu"
            if run.card.task == "regression":
                scale, outlines = load_scale(run, runtime, device), list(bent_bodies(ANIMALS))
                sizes = np.full((ANIMALS, 2), run.card.profile["frame_size"])
                photos = [read_image(stand_ins.photo(768, 576))] * ANIMALS
                rows.append(row | watch.race(weight=functools.partial(scale, outlines, sizes, photos)))
                continue
            outliner = load_outliner(run, runtime, device)
            for width, height in FRAME_SIZES:
                stages = _outline_stages(watch, outliner, stand_ins.photo(width, height))
                rows.append(row | {"frame": f"{width}x{height}"} | stages)
    return rows


def _outline_stages(watch: Stopwatch, outliner: Outliner, photo: Path) -> dict[str, Timing]:
    frame, every_peak = read_image(photo), np.array(0, np.float32)
    images = outliner.scale(frame)[None]
    outputs = outliner.network(images, every_peak)
    stages = {
        "decode": lambda: read_image(photo),
        "resize": lambda: outliner.scale(frame),
        "network": lambda: outliner.network(images, every_peak),
        "outlines": lambda: outliner.decode(outputs, images.shape, frame.shape),
    }
    if outliner.network.on_gpu:
        stages[f"batch_of_{FRAMES_A_GPU_CALL}"] = lambda: outliner([frame] * FRAMES_A_GPU_CALL, 0)
    return watch.race(**stages)


def time_animals(watch: Stopwatch, stand_ins: StandIns) -> list[Result]:
    """From a decoded 1280x720 frame to ordered outlines, on the default runtime."""
    frame, rows = read_image(stand_ins.photo(1280, 720)), []

    def outline(run: Run, count: int) -> Callable[[], object]:
        outliner = load_outliner(run, device=str(watch.device))
        return functools.partial(outliner, [frame], 0 if count else 1.1)

    for name in stand_ins.contour_models:
        calls = {f"{count}_animals": outline(stand_ins.run(name, count or ANIMALS), count) for count in ANIMAL_COUNTS}
        rows.append({"model": name} | watch.race(**calls))
    return rows
