import csv

import numpy as np
import pytest
import torch
from PIL import Image

from livestock_weight.benchmark import clouds
from livestock_weight.benchmark.inputs import StandIns
from livestock_weight.benchmark.timing import Stopwatch
from livestock_weight.files import write_csv
from livestock_weight.simulate.cattle_body import random_cow
from livestock_weight.simulate.pasture import SURVEY_ORIGIN, Flight, place, scan_crop, write_laz


def rows_of(path):
    with path.open() as file:
        return list(csv.DictReader(file))


@pytest.fixture(scope="module")
def scans(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("scans"), np.random.default_rng(0)
    for name, lying in [("up.laz", False), ("day 1/down.las", True), ("day 2/down.las", True)]:
        animal = place(random_cow(260, rng), lying, np.zeros(2), 1, rng)
        write_laz(folder / name, scan_crop(animal, Flight(2000), rng, slope=0) + SURVEY_ORIGIN)
    return folder


@pytest.fixture(scope="module")
def weigher(command, tmp_path_factory):
    def train(*names):
        folder, rng = tmp_path_factory.mktemp("weigher"), np.random.default_rng(0)
        cows = [random_cow(kg, rng) for kg in rng.uniform(150, 400, 40)]
        rows = [[cow.weight_kg, *map(cow.measurements().get, names)] for cow in cows]
        write_csv(folder / "sheet.csv", ["weight_kg", *names], rows)
        return command("train", "data=table", f"data.root={folder / 'sheet.csv'}", output_dir=folder / "run")

    return train


def test_a_folder_is_measured_drawn_and_weighed(command, scans, weigher, tmp_path):
    command("measure", source=scans, weight=weigher("waist_height_m", "abdomen_width_m"), output_dir=tmp_path)
    down, _, up = rows = rows_of(tmp_path / "measurements.csv")
    assert [list(row.values())[:3] for row in rows] == [
        ["day 1/down.las", "1", "lying"],
        ["day 2/down.las", "1", "lying"],
        ["up", "1", "standing"],
    ]
    assert float(up["weight_low_kg"]) < float(up["weight_kg"]) == pytest.approx(260, rel=0.2)
    assert up["weight_model_is_simulated"] == "False"
    assert float(up["y_m"]) == pytest.approx(SURVEY_ORIGIN[1], abs=0.2) and not up["area_m2"]
    assert down["area_m2"] and down["weight_note"] and not down["weight_kg"] and not down["hip_height_m"]
    assert len(list(tmp_path.glob("maps/*.png"))) == len(list(tmp_path.glob("animals/*.png"))) == 3
    assert len(Image.open(tmp_path / "animals" / "up-1.png").getcolors(10**6)) > 50


def test_overwriting_removes_only_its_own_pictures(command, scans, tmp_path):
    command("measure", source=scans / "day 1", output_dir=tmp_path)
    (tmp_path / "animals" / "mine-1.png").touch()
    command("measure", "overwrite=true", source=scans / "up.laz", output_dir=tmp_path)
    assert sorted(path.name for path in tmp_path.glob("*/*.png")) == ["mine-1.png", "up-1.png", "up.png"]


def test_a_run_that_needs_a_girth_is_refused(command, scans, weigher, tmp_path):
    with pytest.raises(SystemExit, match="needs chest_girth_m"):
        command("measure", source=scans, weight=weigher("hip_height_m", "chest_girth_m"), output_dir=tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_a_bad_scan_loses_neither_the_others_nor_earlier_results(command, scans, tmp_path):
    (tmp_path / "=good.laz").write_bytes((scans / "up.laz").read_bytes())
    (tmp_path / "bad.pcd").write_text("not a cloud")
    out = tmp_path / "out"
    with pytest.raises(SystemExit, match=r"(?s)bad\.pcd is not a readable.*1 of 2"):
        command("measure", source=tmp_path, output_dir=out)
    assert [row["scan"] for row in rows_of(out / "failed-scans.csv")] == ["bad"]
    with pytest.raises(SystemExit, match="already holds files"):
        command("measure", source=scans, output_dir=out)
    with pytest.raises(SystemExit, match=r"(?s)units=.*up="):
        command("measure", "up=-z", "overwrite=true", source=scans, output_dir=out)
    assert [row["scan"] for row in rows_of(out / "measurements.csv")] == ["'=good"]


@pytest.mark.parametrize(
    ("key", "cause"), [("units=yards", "Unknown units"), ("up=w", "up axis"), ("ground_z=low", "number")]
)
def test_mistaken_keys(command, scans, key, cause):
    with pytest.raises(SystemExit, match=cause):
        command("measure", key, source=scans)


def test_the_benchmark_finds_what_it_simulated(tmp_path, monkeypatch):
    monkeypatch.setattr(clouds, "LARGE_SCENE", (2, 200_000))
    monkeypatch.setattr(clouds, "RACED_SCENE", (3, 200_000))
    *animals, scene, race = clouds.time_clouds(Stopwatch(0, torch.device("cpu")), StandIns({}, tmp_path))
    assert all(row["time"]["median_ms"] > 0 for row in animals) and scene["peak_memory_mb"] > 50
    assert (scene["found"], race["found"]) == (2, 3)
