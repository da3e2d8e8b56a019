import itertools

import numpy as np
import pytest

from livestock_weight.errors import UserError
from livestock_weight.regressors import fit_regressor
from livestock_weight.regressors.examples import Examples, deal_folds
from livestock_weight.regressors.forms import Trees, multiply_out
from livestock_weight.regressors.terms import Terms

KINDS = ("height", "length", "girth", "width")
NAMES = ("withers_height_m", "body_length_m", "chest_girth_m", "chest_width_m")
EXPONENTS = np.array([0.2, 0.8, 1.7, 0.3])


def herd(count, seed=0, noise=0.03, own=0.04):
    random = np.random.default_rng(seed)
    values = [1.2, 1.5, 1.8, 0.45] * np.exp(random.normal(0, 0.07, (count, 1)) + random.normal(0, own, (count, 4)))
    weights = 150 * (values**EXPONENTS).prod(1) * np.exp(random.normal(0, noise, count))
    return Examples(values.round(2), weights, np.arange(count), KINDS, NAMES)


TRAINING, NEW = herd(80), herd(300, 1)


def library_model(name):
    if name == "catboost":
        from catboost import CatBoostRegressor

        return CatBoostRegressor(iterations=20, depth=4, silent=True, thread_count=1, allow_writing_files=False)
    if name == "lightgbm":
        from lightgbm import LGBMRegressor

        return LGBMRegressor(n_estimators=20, num_leaves=7, min_child_samples=5, verbosity=-1, n_jobs=1)
    if name == "xgboost":
        from xgboost import XGBRegressor

        return XGBRegressor(n_estimators=20, max_depth=4, n_jobs=1)
    from sklearn.ensemble import RandomForestRegressor

    return RandomForestRegressor(20, min_samples_leaf=2, random_state=0)


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("random_forest", {"leaf_rows": 2, "share": 1.0}),
        ("catboost", {"depth": 4}),
        ("lightgbm", {"leaves": 7, "leaf_rows": 5, "learning_rate": 0.1}),
        ("xgboost", {"depth": 4, "learning_rate": 0.3}),
    ],
)
def test_copied_trees_predict_as_their_library_does(name, settings):
    """Measurements are rounded, so many lie exactly on a threshold."""
    model = library_model(name).fit(TRAINING.values.astype(np.float32), TRAINING.weights)
    ours = fit_regressor(TRAINING, name, trees=20, **settings)
    assert ours(NEW.values) == pytest.approx(model.predict(NEW.values.astype(np.float32)), abs=2e-3)


def test_the_other_models_agree_with_scikit_learn():
    from sklearn import compose, linear_model, pipeline, preprocessing, svm

    def scaled(model):
        return pipeline.make_pipeline(preprocessing.StandardScaler(), model)

    def boxes(model):
        powers = Terms.named(TRAINING, "boxes").powers
        return pipeline.make_pipeline(
            preprocessing.FunctionTransformer(lambda x: multiply_out(x, powers)), scaled(model)
        )

    machine = scaled(svm.SVR(C=2, gamma=0.2 / 4, epsilon=0.1))
    cases = {
        "ridge": ({"terms": "boxes", "penalty": 0.05}, boxes(linear_model.Ridge(0.05 * 80))),
        "lasso": ({"terms": "boxes", "penalty": 2.0}, boxes(linear_model.Lasso(2.0, tol=1e-10, max_iter=10**6))),
        "polynomial": (
            {"degree": 2},
            pipeline.make_pipeline(preprocessing.PolynomialFeatures(2), linear_model.LinearRegression()),
        ),
        "svm": (
            {"epsilon": 0.1, "cost": 2.0, "gamma": 0.2},
            compose.TransformedTargetRegressor(machine, transformer=preprocessing.StandardScaler()),
        ),
    }
    for name, (settings, model) in cases.items():
        expected = model.fit(TRAINING.values, TRAINING.weights).predict(NEW.values)
        assert fit_regressor(TRAINING, name, **settings)(NEW.values) == pytest.approx(expected, rel=2e-3), name


@pytest.mark.parametrize(
    ("seed", "criterion", "terms"), list(itertools.product([0, 1, 2], ["aic", "bic"], ["boxes", "pairs"]))
)
def test_stepwise_selection_agrees_with_refitting_every_candidate(seed, criterion, terms):
    examples = herd(60, seed)
    powers = Terms.named(examples, terms).powers
    columns, cost = multiply_out(examples.values, powers), 2 if criterion == "aic" else np.log(60)

    def score(kept):
        factors = [np.eye(4)[column] for term in kept for column in np.flatnonzero(powers[term])]
        if terms == "pairs" and not all((powers[sorted(kept)] == factor).all(1).any() for factor in factors):
            return np.inf
        design = np.column_stack([np.ones(60), columns[:, sorted(kept)]])
        return 60 * np.log(np.linalg.lstsq(design, examples.weights)[1][0]) + cost * len(kept)

    kept = set(range(len(powers)))
    while score(best := min((kept ^ {term} for term in range(len(powers))), key=score)) < score(kept):
        kept = best
    assert (
        fit_regressor(examples, "stepwise", criterion=criterion, terms=terms).powers.tolist()
        == powers[sorted(kept)].tolist()
    )


def test_the_uav_paper_has_22_variables():
    kinds = ("height",) * 4 + ("width", "length") + ("other",) * 3
    examples = Examples(np.random.default_rng(0).random((30, 9)), np.ones(30), np.arange(30), kinds, kinds)
    assert len(Terms.named(examples, "boxes").powers) == 22


def test_the_allometric_law_is_found_through_mistyped_weights():
    examples = herd(3000)
    examples.weights[::25] /= 10
    assert fit_regressor(examples, "allometric").slopes == pytest.approx(EXPONENTS, abs=0.06)


def test_on_a_small_herd_the_allometric_law_beats_least_squares():
    ours, plain = [], []
    for seed in range(30):
        small = herd(12, seed + 2, noise=0.05)
        slopes = np.linalg.lstsq(np.column_stack([np.ones(12), np.log(small.values)]), np.log(small.weights))[0]
        plain.append(np.abs(np.exp(slopes[0] + np.log(NEW.values) @ slopes[1:]) - NEW.weights).mean())
        ours.append(np.abs(fit_regressor(small, "allometric")(NEW.values) - NEW.weights).mean())
    assert np.mean(ours) < 0.9 * np.mean(plain)


def test_folds_are_even_and_keep_an_animal_whole():
    animals = np.random.default_rng(0).integers(0, 23, 400)
    folds = deal_folds(animals, 5, 3)
    assert len(set(zip(animals, folds, strict=True))) == 23
    assert sorted(len(set(animals[folds == fold])) for fold in range(5)) == [4, 4, 5, 5, 5]


def test_a_tree_with_a_loop_is_refused():
    with pytest.raises(ValueError, match="follow its parent"):
        Trees(np.array([0]), np.array([0, -1]), np.zeros(2), np.array([[0, 1], [0, 0]]), np.array(0.0))


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("os.system", {}, "Unknown architecture"),
        ("ridge", {"terms": "box"}, "Did you mean boxes"),
        ("polynomial", {"degree": 0}, "out of range"),
        ("allometric", {"depth": 2}, "do not suit"),
    ],
)
def test_wrong_settings_are_named(name, settings, message):
    with pytest.raises(UserError, match=message):
        fit_regressor(TRAINING, name, **settings)
