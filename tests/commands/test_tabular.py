import csv
import json
import shutil

import numpy as np
import pytest
import yaml

from livestock_weight import MeasurementWeigher, UserError
from livestock_weight.commands.config import FOLDER, recipe_for
from livestock_weight.data.measurement_sheets import Choice, read_herd
from livestock_weight.experiments.tabular import herd_folds, validation_error, with_test_animals
from livestock_weight.inference.tabular import Estimate
from livestock_weight.regressors.examples import deal_folds, splits_of
from livestock_weight.tasks.tabular import Estimator, predict_held_out

USUAL = {"withers_height_m": 1.2, "body_length_m": 1.5, "chest_girth_m": 1.8}
MODELS = [path for path in sorted(FOLDER.glob("model/*.yaml")) if "/shared/tabular" in path.read_text()]


def cattle(count, seed):
    """Rows of kg and centimetres, by Schaeffer's rule with 4% of noise."""
    random = np.random.default_rng(seed)
    sizes = [120, 150, 180] * np.exp(random.normal(0, 0.06, (count, 1)) + random.normal(0, 0.03, (count, 3)))
    weights = sizes[:, 1] * sizes[:, 2] ** 2 / 10840 * np.exp(random.normal(0, 0.04, count))
    return np.column_stack([weights, sizes]).round(1)


def save(path, rows, ids=None):
    lines = (",".join(map(str, [name, *row])) for name, row in zip(ids or range(500, 9999), rows, strict=False))
    path.write_text("\n".join(["tag,live weight,withers height,body length,heart girth", *lines]))
    return path


def table(path):
    return list(csv.DictReader(path.open()))


def metrics(folder):
    return json.loads((folder / "metrics.json").read_text())


@pytest.fixture(scope="module")
def sheet(tmp_path_factory):
    """150 animals, each measured twice."""
    rows = np.repeat(cattle(150, 0), 2, 0)
    rows[::2, 1:] += 0.5
    return save(tmp_path_factory.mktemp("sheet") / "herd.csv", rows, [f"A{n // 2}" for n in range(300)])


@pytest.fixture(scope="module")
def run(command, sheet, tmp_path_factory):
    folder = command("train", "data=table", f"data.root={sheet}", output_dir=tmp_path_factory.mktemp("run"))
    return folder.rename(folder.with_name("moved-run"))


def test_a_run_is_scored_by_animal_and_holds_no_pickle(run):
    rows, scores = table(run / "predictions.csv"), metrics(run)
    assert list(rows[0])[:5] == ["file_name", "animal_id", "date", "true", "predicted"]
    assert len(rows) == 300 and len({(row["animal_id"], row["fold"]) for row in rows}) == 150
    misses = [abs(float(row["true"]) - float(row["predicted"])) for row in rows]
    assert scores["per_frame"]["model"]["mae"] == pytest.approx(np.mean(misses), abs=1e-3)
    assert scores["training_error"]["mae"] < np.mean(misses) < 0.3 * scores["per_frame"]["mean"]["mae"]
    assert {path.suffix for path in run.rglob("*.*")} == {".json", ".yaml", ".safetensors", ".csv", ".png"}


def test_evaluate_repeats_the_folds_on_its_own_sheet_and_uses_the_saved_model_on_another(command, run, tmp_path):
    assert metrics(command("evaluate", run=run, output_dir=tmp_path / "own"))["per_frame"] == metrics(run)["per_frame"]
    other = save(tmp_path / "other.csv", cattle(1000, 1))
    scores = metrics(command("evaluate", f"data.root={other}", run=run, output_dir=tmp_path / "other"))
    assert scores["leaks"] == {"animals": 1000, "animals_seen": 0, "rows": 1000, "rows_seen": 0}
    assert 85 < scores["coverage"]["percent"] < 95 and scores["per_frame"]["model"]["mape"] < 3.6


def test_intervals_widen_to_cover_a_missing_girth(run):
    weigher, new = MeasurementWeigher.load(run), cattle(1000, 2)
    values = new[:, 1:] / 100
    _, low, high = weigher.bounds(values)
    _, lower, higher = weigher.bounds(values * [1, 1, np.nan])
    assert 0.85 < np.mean((lower < new[:, 0]) & (new[:, 0] < higher)) < 0.95
    assert np.mean(higher - lower) > 1.5 * np.mean(high - low)


def test_doubtful_animals_are_flagged(run):
    weigher = MeasurementWeigher.load(run)
    calf = {name: 0.6 * metres for name, metres in USUAL.items()}
    usual, slip, small, lying = weigher.weigh([USUAL, USUAL | {"body_length_m": 4.5}, calf, {"area_m2": 1.0}])
    assert usual.low_kg < usual.weight_kg == pytest.approx(448, rel=0.02) and not usual.note
    assert slip.weight_kg == pytest.approx(448, rel=0.03) and slip.note == "implausible body_length_m"
    assert small.outside and small.low_kg is None and small.weight_kg == pytest.approx(448 * 0.6**3, rel=0.1)
    assert lying == Estimate(None, note=f"no {', '.join(USUAL)}") and weigher.weigh([]) == []
    with pytest.raises(UserError, match=r"needs body_length_m, chest_girth_m\. A scan gives only withers_height_m"):
        weigher.require(["withers_height_m"], "A scan")


def test_predict_weighs_a_sheet(command, run, tmp_path):
    (tmp_path / "new.csv").write_text("Cow;Girth (m);Length;Withers\n=1+1;1,8;150;120\nB2;;;\n")
    first, second = table(
        command("predict", weight=run, source=tmp_path / "new.csv", output_dir=tmp_path / "out") / "animals.csv"
    )
    assert first["animal_id"] == "'=1+1" and float(first["low_kg"]) < 448 < float(first["high_kg"])
    assert (second["animal_id"], second["weight_kg"]) == ("B2", "")


@pytest.mark.parametrize("path", MODELS, ids=lambda path: path.stem)
def test_every_model_learns_and_is_the_same_when_loaded(path, run, sheet, tmp_path):
    config, herd, new = (
        yaml.safe_load(path.read_text()),
        read_herd(sheet, Choice())[np.arange(0, 300, 2)],
        cattle(99, 3),
    )
    model = config["model"] | ({"trees": 30} if "trees" in config["model"] else {})
    fitted = MeasurementWeigher.of(Estimator.fit(herd, model, 0), herd, herd.weights)
    card = json.loads((run / "run.json").read_text()) | {"profile": fitted.save(tmp_path)}
    (tmp_path / "run.json").write_text(json.dumps(card))
    predicted = MeasurementWeigher.load(tmp_path).estimator(new[:, 1:] / 100)
    assert predicted.tolist() == fitted.estimator(new[:, 1:] / 100).tolist()
    assert np.abs(predicted - new[:, 0]).mean() < 0.5 * np.abs(new[:, 0] - herd.weights.mean()).mean()
    assert config["search_space"]["model"].keys() <= model.keys()


def test_validation_never_sees_the_test_animals(tmp_path):
    rows = cattle(40, 4)
    recipe = with_test_animals(recipe_for(["data=table", f"data.root={save(tmp_path / 'a.csv', rows)}"]))
    before, tested = validation_error(recipe), herd_folds(read_herd(tmp_path / "a.csv", Choice()), recipe["data"]) == 0
    rows[tested] *= 1.2
    save(tmp_path / "a.csv", rows)
    assert validation_error(recipe) == before and tested.sum() == 8


def test_the_hereford_cattle(shared_data):
    herd = read_herd(shared_data / "cattle-hereford" / "Measurements.xlsx", Choice())
    assert herd.values.shape == (103, 9) and herd.values[0, 0] == pytest.approx(1.17)
    for seed in range(5):
        predicted = predict_held_out(
            herd, {"architecture": "allometric"}, splits_of(deal_folds(herd.animals, 10, seed)), 0
        )
        assert np.abs(predicted - herd.weights).mean() <= 21.0


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("train data=table data.root={sheet} data.folds=151", "does not suit 150 animals"),
        ("train data=table data.root={sheet} data.split_by=image", "split by animal"),
        ("export run={run}", "needs no export"),
        ("predict weight={run} source={tmp}/short.csv", "needs body_length_m"),
        ("evaluate run={tmp}/damaged", "damaged"),
    ],
)
def test_a_mistake_gets_a_short_message(command, run, sheet, tmp_path, line, message):
    (tmp_path / "short.csv").write_text("id,withers height,girth\n1,120,180\n")
    (shutil.copytree(run, tmp_path / "damaged") / "model.safetensors").write_bytes(b"\x80\x04K\x01.")
    with pytest.raises(SystemExit, match=message):
        command(*line.format(sheet=sheet, run=run, tmp=tmp_path).split())
