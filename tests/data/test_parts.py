import json

import numpy as np
import pytest

from livestock_weight.data.cross_sampling import cross_sample
from livestock_weight.data.readers import read_dataset
from livestock_weight.errors import UserError
from livestock_weight.simulate.sides import write_sides

ROWS = np.column_stack([np.random.default_rng(0).normal(size=(120, 3)).round(4), np.arange(120) % 3 + 50])


def test_cross_sampling_gives_ten_separate_clouds_and_ten_that_mix_them():
    first, second = cross_sample(11_500, 1024, np.random.default_rng(0)).reshape(2, 10, 1024)
    assert len(np.unique(first)) == 10_240 and set(first.ravel()) == set(second.ravel())
    assert {len(np.intersect1d(a, b)) for a in first for b in second} == {102, 103}


def test_labels_are_numbered_alike_across_files_forms_and_splits(tmp_path):
    (tmp_path / "val").mkdir()
    np.savetxt(tmp_path / "a.txt", ROWS)
    np.savetxt(tmp_path / "val" / "b.CSV", ROWS[ROWS[:, 3] > 50].repeat(2, 0), delimiter=";", header="x;y;z;label")
    (tmp_path / "README.txt").write_text("Scans")
    (tmp_path / "weights.csv").write_text("file_name,animal_id,weight_kg\na.txt,7,410\n")
    (a,), (b,) = read_dataset("parts", tmp_path).splits.values()
    assert a.names == ("50", "51", "52") and set(b.parts) == {1, 2} and a.labels[0].animal_id == "7"
    assert a.points == pytest.approx(ROWS[:, :3] - ROWS[:, :3].mean(0), abs=1e-6)


def test_a_description_names_the_parts_and_sets_scans_upright(tmp_path):
    write_sides(tmp_path, animals=1)
    dataset = read_dataset("parts", tmp_path)
    (scan,) = dataset.splits["train"]
    assert dataset.simulated and scan.names == ("other", "torso", "centre")
    x, y, z, part = np.loadtxt(scan.path).T
    np.savetxt(scan.path, np.column_stack([1000 * x, -1000 * z, 1000 * y, part]), "%.0f")
    about = {"parts": {0: "Other", 1: "Torso", 2: "Center body"}, "units": "mm", "up": "-y"}
    (tmp_path / "parts.json").write_text(json.dumps(about))
    (again,) = read_dataset("parts", tmp_path).splits["train"]
    assert again.names == scan.names and again.points == pytest.approx(scan.points, abs=0.01)


@pytest.mark.parametrize(
    ("rows", "about", "message"),
    [
        (ROWS[:, :3], {}, "is not 4 numbers"),
        (ROWS / 7, {}, "whole numbers"),
        (ROWS[:9], {}, "fewer than 100"),
        (ROWS * [1, 1, 1, 0], {}, "different labels"),
        (ROWS, {"unit": "m"}, "Did you mean units"),
        (ROWS, {"parts": ["torso"]}, "does not describe"),
        (ROWS * 1000, {"up": "z"}, "Check units and up"),
    ],
)
def test_bad_scans_are_named(tmp_path, rows, about, message):
    np.savetxt(tmp_path / "a.txt", rows)
    (tmp_path / "parts.json").write_text(json.dumps(about))
    with pytest.raises(UserError, match=message):
        read_dataset("parts", tmp_path)
