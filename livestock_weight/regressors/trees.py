"""Random Forest, from both cattle papers, and the Korean paper's CatBoost, LightGBM and XGBoost.

Each library grows its trees, which are then copied into plain arrays. The Korean paper gives no settings, so the
configs hold the libraries' defaults. The UAV paper cross-validates its forest; what is tuned here is the share of
the measurements that a split may choose among.
"""

import json
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from livestock_weight.errors import UserError
from livestock_weight.extras import require_cattle
from livestock_weight.machine import usable_cores
from livestock_weight.regressors.examples import Examples, check_range, inner_splits
from livestock_weight.regressors.forms import Trees

SHARES, TUNING_TREES, TUNING_FOLDS = (1 / 3, 1.0), 20, 3
MAX_TREES = 10_000
MANY_ROWS = 2_000
ROWS_A_TREE = 10_000  # of a forest, whose size would otherwise grow with the sheet's

Tree = tuple[np.ndarray, np.ndarray, np.ndarray]  # the columns, numbers and children of `Trees`, with its root at 0


def fit_random_forest(examples: Examples, trees: int, leaf_rows: int, share: float | None) -> Trees:
    _check(trees, leaf_rows=leaf_rows)
    check_range(0.01, 1, share=share)

    def error(share: float) -> float:
        misses = (
            _forest(examples[rows], min(trees, TUNING_TREES), leaf_rows, share)(examples.values[held])
            - examples.weights[held]
            for rows, held in inner_splits(examples.animals, TUNING_FOLDS, examples.seed)
        )
        return sum(each @ each for each in misses)

    return _forest(examples, trees, leaf_rows, float(share or min(SHARES, key=error)))


def fit_catboost(examples: Examples, trees: int, depth: int, learning_rate: float | None = None) -> Trees:
    """With no `learning_rate`, CatBoost chooses one from the number of rows."""
    _check(trees, learning_rate)
    check_range(1, 10, depth=depth)
    from catboost import CatBoostError, CatBoostRegressor

    settings = {"random_seed": examples.seed, "thread_count": _threads(examples), "allow_writing_files": False}
    model = CatBoostRegressor(iterations=trees, depth=depth, learning_rate=learning_rate, silent=True, **settings)
    try:
        model.fit(examples.values.astype(np.float32), examples.weights)
    except CatBoostError as error:
        raise UserError(f"CatBoost cannot fit these rows: {error}", "Use another model.") from None
    with TemporaryDirectory() as scratch:
        model.save_model(str(path := Path(scratch, "model.json")), "json")
        dump = json.loads(path.read_bytes())
    _, (intercept,) = dump["scale_and_bias"]
    return _join(map(_unfold, dump["oblivious_trees"]), intercept)


def fit_lightgbm(examples: Examples, trees: int, leaves: int, leaf_rows: int, learning_rate: float) -> Trees:
    _check(trees, learning_rate, leaf_rows)
    check_range(2, 512, leaves=leaves)
    import lightgbm

    settings = {"num_leaves": leaves, "min_data_in_leaf": leaf_rows, "learning_rate": learning_rate}
    settings |= {"seed": examples.seed, "num_threads": _threads(examples), "verbosity": -1, "deterministic": True}
    booster = lightgbm.train(settings, lightgbm.Dataset(examples.values.astype(np.float32), examples.weights), trees)
    return _join((_flatten(tree["tree_structure"]) for tree in booster.dump_model()["tree_info"]), 0.0)


def fit_xgboost(examples: Examples, trees: int, depth: int, learning_rate: float) -> Trees:
    _check(trees, learning_rate)
    check_range(1, 16, depth=depth)
    import xgboost

    mean, threads = float(examples.weights.mean()), _threads(examples)
    settings = {"max_depth": depth, "eta": learning_rate, "base_score": mean, "seed": examples.seed, "nthread": threads}
    booster = xgboost.train(settings, xgboost.DMatrix(examples.values, examples.weights, nthread=threads), trees)
    grown = []
    for tree in json.loads(booster.save_raw("json"))["learner"]["gradient_booster"]["model"]["trees"]:
        children = np.column_stack([tree["left_children"], tree["right_children"]])
        leaf, numbers = children[:, 0] < 0, np.array(tree["split_conditions"], np.float32)
        below = np.nextafter(numbers, np.float32(-np.inf))  # XGBoost asks "less than", and the others "at most"
        grown.append((np.where(leaf, -1, tree["split_indices"]), np.where(leaf, numbers, below), children))
    return _join(grown, mean)


def _forest(examples: Examples, trees: int, leaf_rows: int, share: float) -> Trees:
    from sklearn.ensemble import RandomForestRegressor

    forest = RandomForestRegressor(
        trees,
        min_samples_leaf=leaf_rows,
        max_features=share,
        max_samples=ROWS_A_TREE if len(examples.weights) > ROWS_A_TREE else None,
        random_state=examples.seed,
        n_jobs=_threads(examples),
    )
    grown = []
    for tree in (each.tree_ for each in forest.fit(examples.values, examples.weights).estimators_):
        leaf, children = tree.children_left < 0, np.column_stack([tree.children_left, tree.children_right])
        numbers = np.where(leaf, tree.value.ravel() / trees, tree.threshold)
        grown.append((np.where(leaf, -1, tree.feature), numbers, children))
    return _join(grown, 0.0)


def _unfold(tree: dict[str, Any]) -> Tree:
    """CatBoost asks one question a level, and its last answer is the highest bit of a leaf's number."""
    splits, leaves = (tree["splits"] or [])[::-1], tree["leaf_values"]
    widths = 2 ** np.arange(len(splits))
    columns = np.repeat(np.array([split["float_feature_index"] for split in splits], int), widths)
    borders = np.repeat(np.array([split["border"] for split in splits], np.float32), widths)
    children = 2 * np.arange(len(columns) + len(leaves))[:, None] + [1, 2]
    return np.concatenate([columns, np.full(len(leaves), -1)]), np.concatenate([borders, leaves]), children


def _flatten(root: dict[str, Any]) -> Tree:
    nodes, children = [root], []
    for node in nodes:  # which grows as it is read
        children.append((len(nodes), len(nodes) + 1))
        nodes += [node[side] for side in ("left_child", "right_child") if side in node]
    numbers = [node.get("threshold", node.get("leaf_value")) for node in nodes]
    return np.array([node.get("split_feature", -1) for node in nodes]), np.array(numbers), np.array(children)


def _join(trees: Iterable[Tree], intercept: float) -> Trees:
    columns, numbers, children = zip(*trees, strict=True)
    roots = np.cumsum([0, *map(len, columns[:-1])], dtype=np.int32)
    linked = np.concatenate([own + root for own, root in zip(children, roots, strict=True)], dtype=np.int32)
    asked, limits = np.concatenate(columns, dtype=np.int16), np.concatenate(numbers, dtype=np.float64)
    return Trees(roots, asked, limits, linked, np.array(float(intercept)))


def _check(trees: int, learning_rate: float | None = None, leaf_rows: int = 1) -> None:
    require_cattle()
    check_range(1, MAX_TREES, trees=trees, leaf_rows=leaf_rows)
    check_range(1e-6, 1, learning_rate=learning_rate)


def _threads(examples: Examples) -> int:
    """On a small sheet, threads spend longer waiting for each other than working."""
    return usable_cores() if len(examples.weights) > MANY_ROWS else 1
