import csv

import numpy as np
import pytest
import yaml

from livestock_weight.commands.config import FOLDER


@pytest.fixture
def reproduce(command, tmp_path):
    """A paper's table, cut down to these rows and kinds of figure."""

    def run(name, rows, kinds, *words):
        table = yaml.safe_load((FOLDER / "tables" / f"{name}.yaml").read_text())
        table["rows"] = [table["rows"][row] for row in rows]
        table["figures"] = [figure for figure in table.get("figures", []) if figure["kind"] in kinds]
        (tmp_path / "cut.yaml").write_text(yaml.safe_dump(table, sort_keys=False))
        folder = command("reproduce", "budget=smoke", *words, table=tmp_path / "cut.yaml", output_dir=tmp_path / "out")
        assert len(list(folder.glob("*.png"))) == len(kinds)
        return list(csv.DictReader((folder / "cut.csv").open()))

    return run


def test_standing_cattle_show_training_error_under_that_name(reproduce):
    lines = {line["Score"]: line for line in reproduce("uav_cattle/standing", [5], ["spread"], "repeats=3")}
    rmse = {score: float(line["RMSE kg"]) for score, line in lines.items()}
    assert rmse["training error, best split"] < rmse["training error"] < rmse["cross-validated by animal"]
    assert lines["training error, best split"]["RMSE kg (paper)"] == "6.33"
    assert "simulated data" in lines["training error"]["Caption"]


def test_lying_cattle(reproduce):
    lines = reproduce("uav_cattle/2", [0, 19], ["thicknesses"])
    assert [line["Training RMSE kg (paper)"] for line in lines[:4]] == ["9.56", "10.27", "9.56", "11.31"]
    assert all(0 < float(line["Training RMSE kg"]) < float(line["Held-out RMSE kg"]) for line in lines)


def test_folds_by_scan_flatter_a_forest_on_a_users_sheet(reproduce, tmp_path):
    """Weight has nothing to do with size here, so only remembering an animal can help."""
    random = np.random.default_rng(0)
    animals = np.column_stack([range(20), random.uniform(300, 600, 20), random.uniform(160, 200, 20)]).round(1)
    rows = np.repeat(animals, 8, 0) + [0, 0, 0.01] * np.arange(160)[:, None] % 0.08
    np.savetxt(tmp_path / "herd.csv", rows, "%g", ",", header="id,weight,girth", comments="")
    words = "data=table", f"data.root={tmp_path / 'herd.csv'}", "data.folds=4"
    (line,) = reproduce("korean_cattle/8", [3], ["mae", "sizes", "agreement"], *words)
    assert float(line["MAE kg by scan"]) < 0.3 * float(line["MAE kg by animal"]) and "real data" in line["Caption"]


def test_the_average_is_of_the_folds(reproduce):
    *folds, average = (float(line["MAE kg by animal"]) for line in reproduce("korean_cattle/5", range(11), []))
    assert len(set(folds)) == 10 and average == pytest.approx(np.mean(folds))
