import json

import av
import numpy as np
import pytest
import torch

from livestock_weight.benchmark import timing


def test_the_stopwatch_leaves_out_warm_ups(monkeypatch):
    clock, costs = [0.0], iter([9, 0.001, 0.002] * timing.ROUNDS)

    def work():
        clock[0] += next(costs)

    monkeypatch.setattr(timing.time, "perf_counter", lambda: clock[0])
    times = timing.Stopwatch(1e-6, torch.device("cpu")).race(2, work=work)["work"]
    assert times == pytest.approx({"median_ms": 1.5, "q1_ms": 1, "q3_ms": 2, "calls": 6})


def test_a_run_is_set_beside_a_peer(command, contour_run, weight_run, tmp_path):
    (tmp_path / "yolo.json").write_text('loading annotations...\n{"mask_ap": 54.0, "ms_per_frame": 16.5}\n')
    keys = {"contour": f"[{contour_run}]", "weight": weight_run, "peer": tmp_path / "yolo.json", "seconds": 0.01}
    out = command(
        "benchmark", "sections=[stages,animals]", "models=[cien_fast,lwen_plus]", **keys, output_dir=tmp_path / "out"
    )
    results = json.loads((out / "benchmark.json").read_text())
    (run,) = results["runs"]
    assert run["mask_ap"] == json.loads((contour_run / "metrics.json").read_text())["mask_ap"]
    assert run["speed_up_on_yolo"] == 16.5 / run["outlines"]["median_ms"] and (out / "accuracy-speed.png").is_file()
    assert {(row["runtime"], row.get("frame")) for row in results["stages"]} >= {("onnx", "2688x1520"), ("torch", None)}
    assert set(results["animals"][0]) == {"model", "0_animals", "10_animals", "30_animals", "60_animals"}


def test_parts_and_commands_are_measured(command, tmp_path):
    command("benchmark", "sections=[parts,commands]", "models=[lwen_plus]", seconds=0.01, output_dir=tmp_path)
    results = json.loads((tmp_path / "benchmark.json").read_text())
    assert results["parts"][0]["worst_value_error_percent"] < 2 and len(results["parts"]) == 7
    helping, training = results["commands"]
    assert helping["peak_memory_mb"] < training["peak_memory_mb"] and 0 < training["percent_making_batches"] < 100


def test_a_video_is_set_beside_the_bare_model(command, contour_run, weight_run, tmp_path):
    with av.open(tmp_path / "short.mp4", "w") as file:
        stream = file.add_stream("h264", 25, width=128, height=96)
        for _ in range(4):
            file.mux(stream.encode(av.VideoFrame.from_ndarray(np.full((96, 128, 3), 90, np.uint8), "rgb24")))
        file.mux(stream.encode())
    keys = {"contour": contour_run, "weight": weight_run, "video": tmp_path / "short.mp4", "seconds": 0.01}
    out = command("benchmark", "sections=[]", **keys, output_dir=tmp_path / "out")
    bare, *others = json.loads((out / "benchmark.json").read_text())["video"]
    assert others[1]["percent_of_bare"] == pytest.approx(100 * others[1]["frames_a_second"] / bare["frames_a_second"])
    assert [row["what"] for row in others if "peak_memory_mb" in row] == [
        "the command",
        "the command, 10 times as long",
    ]
