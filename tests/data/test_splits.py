import datetime
import random
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from livestock_weight.data.leaks import count_leaks, seen_in
from livestock_weight.data.records import Dataset, Frame, Label
from livestock_weight.data.splits import split_dataset
from livestock_weight.data.weight_limit import split_at_weight
from livestock_weight.errors import UserError

PARTS = (np.array([[0, 0], [9, 0], [9, 9]], np.float32),)


def frame(name, pigs=(), day=None, ids=True, weighed=True):
    date = datetime.date(2022, 3, day) if day else None
    labels = tuple(Label(PARTS, 30.0 + pig if weighed else None, str(pig) if ids else None, date) for pig in pigs)
    return Frame(Path(f"/farm/{name}.png"), f"{name}.png", 10, 10, labels)


def alone(pigs=20, days=4, **options):
    return [frame(f"{pig}-{day}", [pig], day, **options) for pig in range(pigs) for day in range(1, days + 1)]


def in_pens(seed, pens=12, size=5):
    rng = random.Random(seed)
    frames = [frame(f"empty{index}") for index in range(10)] + [frame("stray", [900], 1, weighed=False)]
    for pen in range(pens):
        pigs = range(pen * size, (pen + 1) * size)
        frames += [frame(f"{pen}-{index}", rng.sample(pigs, 3), 1 + index % 4) for index in range(20)]
    return frames


def split(frames, by="auto", weighed=True, **options):
    return split_dataset(Dataset({"train": frames}), by, weighed=weighed, **options)


def sets(dataset, kind="animals"):
    field = {"animals": "animal_id", "days": "date"}[kind]
    values = [{getattr(label, field) for each in frames for label in each.labels} for frames in dataset.splits.values()]
    return [{str(value) for value in split if value} for split in values]


def shared_images(first, second):
    return len({each.path for each in first} & {each.path for each in second})


def names(dataset):
    return {name: [frame.file_name for frame in frames] for name, frames in dataset.splits.items()}


def disjoint(groups):
    return all(groups) and sum(map(len, groups)) == len(set().union(*groups))


def test_auto_takes_the_strictest_grouping_there_is():
    by_animal, by_day = split(alone()), split(alone(days=20, ids=False))
    by_image = split([frame(index, [1], ids=False) for index in range(20)])
    assert [dataset.split_by for dataset in (by_animal, by_day, by_image)] == ["animal", "day", "image"]
    for groups in (sets(by_animal), sets(by_day, "days"), list(map(set, names(by_image).values()))):
        assert disjoint(groups) and list(map(len, groups)) == [14, 3, 3]


@pytest.mark.parametrize("seed", range(8))
def test_both_kinds_of_model_hold_out_the_same_pens(seed):
    frames = in_pens(seed)
    weights, outlines = (split(frames, "animal", weighed, seed=seed) for weighed in (True, False))
    assert disjoint(sets(outlines)) and [len(pigs) for pigs in sets(weights)] == [40, 10, 10]
    assert [pigs - {"900"} for pigs in sets(outlines)] == sets(weights)
    assert sum(map(len, outlines.splits.values())) == len(frames)
    assert shared_images(weights.splits["train"], weights.splits["test"]) == 0


@pytest.mark.parametrize("by", ["animal", "day", "image"])
def test_only_the_seed_changes_a_split(by):
    frames = alone(days=12)
    moved = [replace(frame, path=Path("/other") / frame.file_name) for frame in frames]
    random.Random(0).shuffle(moved)
    assert names(split(frames, by)) == names(split(moved, by)) != names(split(frames, by, seed=1))


def test_a_seed_means_the_same_in_every_process_and_version():
    assert sorted(sets(split(alone()))[2]) == ["1", "16", "8"]


def test_one_pen_is_split_by_label_for_weights_and_refused_for_outlines():
    frames = in_pens(0, pens=1, size=13)
    dataset = split(frames, "animal")
    assert disjoint(sets(dataset)) and shared_images(dataset.splits["train"], dataset.splits["test"])
    assert sum(len(frame.labels) for frames in dataset.splits.values() for frame in frames) == 60
    with pytest.raises(UserError, match=r"share frames(.|\n)*data\.split_by=day"):
        split(frames, "animal", weighed=False)
    assert disjoint(sets(split(frames, "day", weighed=False), "days"))


def test_a_users_split_is_kept_and_completed():
    train, other = alone(), [frame("other", [0], 1)]
    both = split_dataset(Dataset({"train": train, "val": other}), "auto", weighed=True)
    assert both.split_by == "user" and [len(frames) for frames in both.splits.values()] == [80, 1]
    carved = split_dataset(Dataset({"train": train, "test": other}), "auto", weighed=True)
    assert carved.split_by == "user" and carved.splits["test"] == other and disjoint(sets(carved)[:2])
    assert list(split(train, "user").splits) == ["train", "val"]


@pytest.mark.parametrize(
    ("by", "weighed", "result"), [("auto", True, "animal"), ("auto", False, "paper"), ("paper", True, "paper")]
)
def test_the_papers_split_is_remade_for_weights(by, weighed, result):
    frames = alone(days=3)
    given = Dataset({"train": frames[::3], "val": frames[1::3], "test": frames[2::3]}, simulated=True, split_by="paper")
    dataset = split_dataset(given, by, weighed=weighed)
    assert dataset.split_by == result and dataset.simulated and disjoint(sets(dataset)) == (result == "animal")


@pytest.mark.parametrize("fold", range(4))
def test_leaving_one_day_out_takes_val_from_every_other_day(fold):
    frames = [frame(f"{pig}-{copy}", [pig], 1 + pig % 4) for pig in range(80) for copy in range(2)]
    dataset = split([*frames, frame("unweighed", [99], 9, weighed=False)], "day", fold=fold, folds=4)
    train, val, test = sets(dataset, "days")
    assert test == {f"2022-03-0{fold + 1}"} and train == val and disjoint([train, test])
    pigs = sorted(map(int, sets(dataset)[1]))
    assert disjoint(sets(dataset)) and len(pigs) == 9 and pigs[0] < 27 and pigs[-1] > 53


@pytest.mark.parametrize("folds", [2, 3, 7, 20])
def test_folds_test_every_animal_once(folds):
    tests = [sets(split(alone(), fold=fold, folds=folds))[2] for fold in range(folds)]
    assert disjoint(tests) and sum(map(len, tests)) == 20 and max(map(len, tests)) - min(map(len, tests)) <= 1


def test_animals_without_an_id_are_never_held_out():
    dataset = split(alone() + [frame(f"unknown{index}", [1], ids=False) for index in range(20)])
    assert sum(name.startswith("unknown") for name in names(dataset)["train"]) == 20


@pytest.mark.parametrize(
    ("frames", "options", "message"),
    [
        (alone(weighed=False), {}, "No animal in the data has a weight"),
        ([frame("empty")], {"weighed": False}, "No animal in the data has an outline"),
        (alone(pigs=2), {}, "needs 3 weighed animals, but there are 2"),
        (alone(ids=False), {"by": "animal"}, "need an animal_id"),
        (alone(), {"by": "day", "fold": 0, "folds": 5}, r"there are 4.\nLower data\.folds"),
        (alone(), {"fold": 4, "folds": 4}, "name no fold"),
        (alone(), {"fold": 0}, "name no fold"),
        (alone(), {"by": "paper", "fold": 0, "folds": 2}, "keeps the files' split"),
        (alone(), {"by": "pig"}, r"data\.split_by cannot be"),
    ],
)
def test_refusals(frames, options, message):
    with pytest.raises(UserError, match=message):
        split(frames, **options)


def test_leaks_are_counted(tmp_path):
    def stored(folder, name, *labels, **options):
        path = tmp_path / folder / f"{name}.png"
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(b"pixels")
        return replace(frame(name, *labels, **options), path=path)

    seen = seen_in([stored("train", "a", [2, 1], 1), stored("train", "b", [3], ids=False)])
    assert (seen["animals"], seen["days"]) == (["1", "2"], ["2022-03-01"])
    counts = count_leaks(seen, [stored("test", "c", [2, 3, 4], 2), stored("test", "a", [2], 1)])
    assert counts == {"animals": 3, "animals_seen": 1, "days": 2, "days_seen": 1, "images": 2, "images_seen": 1}


def test_a_weight_limit_trains_below_and_tests_above():
    dataset = Dataset({name: [frame(name, [1, 5, 9])] for name in ("train", "val", "test")})
    splits = split_at_weight(dataset, 36, weighed=True).splits
    weights = {name: [label.weight_kg for label in frames[0].labels] for name, frames in splits.items()}
    assert weights == {"train": [31, 35], "val": [31, 35], "test": [39]}
    with pytest.raises(UserError, match="leaves no animal in test"):
        split_at_weight(dataset, 50, weighed=True)
