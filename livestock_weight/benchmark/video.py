"""A video through all of `predict`, beside the bare contour model on its decoded frames."""

import itertools
import statistics
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

import numpy as np

from livestock_weight.benchmark.commands import measure_command
from livestock_weight.benchmark.timing import ROUNDS, Result
from livestock_weight.data.clips import find_clips
from livestock_weight.data.video import read_video
from livestock_weight.files import read_json
from livestock_weight.inference.calibration import with_camera
from livestock_weight.inference.runtimes import for_threads
from livestock_weight.inference.watching import Watch
from livestock_weight.inference.weigher import Weigher
from livestock_weight.reports.predictions import SUMMARY, write_predictions
from livestock_weight.training.run import Run, copy_network

HELD_FRAMES, LONGER = 200, 10


def time_video(video: Path, contour: Run, weight: Run, scratch: Path, device: str) -> list[Result]:
    """Rejection is off, so that every outline is weighed, and the weight run is told to accept the video's frames."""
    times = [seconds for seconds, _ in read_video(video)]
    frames = [image for _, image in itertools.islice(read_video(video), 0, None, -(-len(times) // HELD_FRAMES))]
    weigher = Weigher.load(contour.folder, weight.folder, device=device)
    assert weigher.scale
    copy_network(weight, scratch / "weight", with_camera(weigher.scale, frames[0].shape[1::-1], 1).profile)
    weigher = Weigher.load(contour.folder, scratch / "weight", reject=False, device=device)
    network, workers = for_threads(weigher.outliner.network)
    outliner, counts = replace(weigher.outliner, network=network), list[int]()

    def bare() -> int:
        counts[:] = [len(weigher.outliner([frame], weigher.min_score)[0]) for frame in frames]
        return len(frames)

    def bare_on_every_core() -> int:
        with ThreadPoolExecutor(workers) as pool:
            return len(list(pool.map(lambda frame: outliner([frame], weigher.min_score), frames)))

    def whole(draw: bool) -> int:
        write_predictions(Watch(weigher, find_clips(video), pictures=True), Path(mkdtemp(dir=scratch)), draw)
        return len(times)

    contenders: dict[str, Callable[[], int]] = {
        "the bare model, on decoded frames": bare,
        "the same, a frame on each core": bare_on_every_core,
        "decoded, tracked, weighed and written": lambda: whole(False),
        "the same, with the overlay": lambda: whole(True),
    }
    rates: dict[str, list[float]] = {name: [] for name in contenders}
    for _, (name, contender) in itertools.product(range(ROUNDS), contenders.items()):
        start = time.perf_counter()
        rates[name].append(contender() / (time.perf_counter() - start))
    rows: list[Result] = [{"what": name, "frames_a_second": statistics.median(each)} for name, each in rates.items()]
    keys = (
        f"contour={contour.folder}",
        f"weight={scratch / 'weight'}",
        "reject=false",
        "overlays=false",
        f"device={device}",
    )
    for name, path in (("the command", video), (f"the command, {LONGER} times as long", _repeat(video, scratch))):
        folder = Path(mkdtemp(dir=scratch))
        seconds, peak = measure_command("predict", *keys, f"source={path}", f"output_dir={folder}")
        rows.append(
            {"what": name, "frames_a_second": read_json(folder / SUMMARY)["frames"] / seconds, "peak_memory_mb": peak}
        )
    rows[0]["animals_a_frame"], playing = float(np.mean(counts)), (len(times) - 1) / max(times[-1], 1e-3)
    return [
        row
        | {
            "percent_of_bare": 100 * row["frames_a_second"] / rows[0]["frames_a_second"],
            "times_real_time": row["frames_a_second"] / playing,
        }
        for row in rows
    ]


def _repeat(video: Path, scratch: Path) -> Path:
    """The same packets over again, so that each frame costs what it did."""
    import av

    stream: Any
    path, shift = scratch / "longer.mkv", 0
    with av.open(f"file:{path}", "w") as longer:
        for number in range(LONGER):
            with av.open(f"file:{video}") as source:
                stream = longer.streams[0] if number else longer.add_stream_from_template(source.streams.video[0])
                end = 0
                packets: Any = source.demux(video=0)
                for packet in (each for each in packets if each.dts is not None and each.pts is not None):
                    end = max(end, packet.pts + (packet.duration or 1))
                    packet.pts, packet.dts, packet.stream = packet.pts + shift, packet.dts + shift, stream
                    longer.mux(packet)
                shift += end
    return path
