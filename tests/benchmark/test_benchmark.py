import json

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
    assert results["parts"][0]["worst_value_error_percent"] < 2 and len(results["parts"]) == 6
    helping, training = results["commands"]
    assert helping["peak_memory_mb"] < training["peak_memory_mb"] and 0 < training["percent_making_batches"] < 100
