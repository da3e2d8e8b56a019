import shlex
from pathlib import Path
from typing import Any

from optuna.trial import FrozenTrial, TrialState

from livestock_weight.commands.config import PATH_KEYS, RECIPE_KEYS, given_overrides, leaves, recipe_for
from livestock_weight.commands.resuming import choose_or_resume, say_how_to_resume
from livestock_weight.errors import UserError, printable
from livestock_weight.experiments.datasets import locate
from livestock_weight.experiments.search_space import Space, extremes, parse_space, usual_space
from livestock_weight.experiments.tuning import STUDY, Search, judge_for, overrides_of
from livestock_weight.files import exclusive, remove, write_csv, write_json
from livestock_weight.reports.pictures import plotting
from livestock_weight.reports.summary import name_data, source_name
from livestock_weight.training import team
from livestock_weight.training.run import check_not_a_run

LEAST_VALIDATIONS = 4  # a trial can be pruned only at one
RESULTS = BEST, TRIALS, PLOT = "best.json", "trials.csv", "trials.png"


def run(config: dict[str, Any]) -> None:
    if config["trials"] == 0:
        raise UserError("trials=0 is out of range.", "Give 1 or more.")
    if team.size() > 1:
        raise UserError("tune runs in one process.", "Start it without torchrun.")
    shared = _shared_overrides(config)

    def recipe_with(settings: dict[str, Any]) -> dict[str, Any]:
        recipe = recipe_for([*shared, *overrides_of(settings)])
        return {key: recipe[key] for key in RECIPE_KEYS} | {"data": locate(recipe["data"])}

    space = _space(config, shared)
    recipe_with({key: extremes(each)[-1] for key, each in space.items()})  # a wrong key or type shows at once
    folder, resume = choose_or_resume(config, Path("outputs/tune"), "search", [STUDY])
    check_not_a_run(folder)
    recipe = recipe_with({})
    judge = judge_for(recipe, config["device"])
    with exclusive(folder):
        remove(folder, [] if resume else [STUDY, f"{STUDY}-journal", *RESULTS])
        try:
            trials = Search(recipe, recipe_with, space, judge, folder, config["prune"]).run(config["trials"])
        except KeyboardInterrupt:
            say_how_to_resume(folder)
            raise
        data = name_data(source_name(recipe["data"]), judge.simulated)
        _report(trials, space, shared, f"{recipe['model']['name']} ({recipe['budget']} budget) on {data}", folder)


def _shared_overrides(config: dict[str, Any]) -> list[str]:
    """Those of the command line that `train` takes too, and what a search needs besides."""
    shared = [each for each in given_overrides() if _key(each).partition(".")[0] in RECIPE_KEYS]
    if config["task"]["kind"] == "tabular":
        from livestock_weight.experiments.tabular import with_test_animals

        data = with_test_animals(config)["data"]
        needed = {f"data.{key}": data[key] for key in ("folds", "fold")}
    else:
        few = config["prune"] and config["train"]["validations"] < LEAST_VALIDATIONS
        needed = {"train.validations": LEAST_VALIDATIONS} if few else {}
    return shared + [each for each in overrides_of(needed) if _key(each) not in map(_key, shared)]


def _key(override: str) -> str:
    return override.partition("=")[0].lstrip("+~")


def _space(config: dict[str, Any], shared: list[str]) -> Space:
    """The user's, or else the model's or the usual one, less the keys that the command line sets."""
    fixed = set(map(_key, shared))
    if wanted := dict(leaves(config["search"])):
        if both := sorted(fixed & wanted.keys()):
            raise UserError(f"{both[0]} is both set and searched.", "Leave one of the two out.")
    else:
        usual = dict(leaves(config.get("search_space") or {})) or usual_space(config)
        wanted = {key: values for key, values in usual.items() if key not in fixed}
    if not (space := parse_space(wanted)):
        raise UserError(
            f"model={config['model']['name']} has nothing left to search.",
            "Name keys and their values, as in +search.train.learning_rate=1e-4..1e-2.",
        )
    return space


def _report(trials: list[FrozenTrial], space: Space, shared: list[str], subject: str, folder: Path) -> None:
    scores = {each.number: abs(each.value) for each in trials if each.value is not None}
    rows = (
        [each.number, each.state.name.lower(), scores.get(each.number), *map(each.params.get, space), _error(each)]
        for each in trials
    )
    write_csv(folder / TRIALS, ["trial", "state", "validation", *space, "error"], rows)
    complete = [each for each in trials if each.state == TrialState.COMPLETE]
    if not complete:
        raise UserError(f"Every trial failed. The first: {_error(trials[0])}", f"All are in {folder / TRIALS}.")
    best = max(complete, key=lambda each: each.value or 0)
    measure = "MAE" if (best.value or 0) < 0 else "score"
    words = [_as_typed(each) for each in shared] + overrides_of(best.params)
    command = shlex.join(["livestock-weight", "train", *words])
    summary = {"trial": best.number, "validation": scores[best.number], "settings": best.params, "command": command}
    write_json(folder / BEST, summary | {"subject": subject})
    with plotting(folder / PLOT, f"The search for {subject}. A pruned trial is shown at its last validation.") as axes:
        for state, marker in ((TrialState.COMPLETE, "o"), (TrialState.PRUNED, "x")):
            numbers = [each.number for each in trials if each.state == state and each.number in scores]
            axes.plot(numbers, [scores[number] for number in numbers], marker, label=state.name.lower())
        axes.set(xlabel="trial", ylabel=f"{measure} in validation")
        axes.locator_params("x", integer=True)
        axes.legend()
    pruned = sum(each.state == TrialState.PRUNED for each in trials)
    own = f"; the model's own settings gave {scores[0]:.3f}" if trials[0].user_attrs.get("own") and 0 in scores else ""
    lines = [
        f"{subject}: {len(trials)} trials, {pruned} pruned and {len(trials) - len(complete) - pruned} failed.",
        f"Trial {best.number} is best, with {scores[best.number]:.3f} as its {measure} in validation{own}.",
        "Choosing it flatters that figure. To train it, and score it on the test split that no trial saw:",
        f"  {command}",
        f"The trials are in {folder}",
    ]
    print(printable("\n".join(lines)))


def _error(trial: FrozenTrial) -> str:
    return trial.user_attrs.get("error", "")


def _as_typed(override: str) -> str:
    """A path without the quotes that it was given for Hydra."""
    key, _, value = override.partition("=")
    plain = key in PATH_KEYS and value.startswith("'") and not {"'", "\\"} & set(value[1:-1])
    return f"{key}={value[1:-1]}" if plain else override
