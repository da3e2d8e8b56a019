"""A search of settings on Optuna. Trials are given train and val alone, and all state is one SQLite file."""

import functools
import shutil
import sqlite3
import sys
import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import optuna
from optuna.trial import FrozenTrial, TrialState

from livestock_weight.data.leaks import fingerprint
from livestock_weight.errors import UserError, one_line, printable
from livestock_weight.experiments.datasets import read_data
from livestock_weight.experiments.planning import digest
from livestock_weight.experiments.search_space import Space, allows, suggest
from livestock_weight.experiments.training import Recipe, check_suits, split_for

STUDY, TRIAL = "study.sqlite3", ".trial"
RANDOM_TRIALS, UNPRUNED_TRIALS = 5, 3  # before the sampler and the pruner have something to go by
FAILED_FROM_THE_START = 5  # the cause is then not in the settings that are searched

Report = Callable[[int, float], None]  # a validation's number, and the best merit so far


@dataclass(frozen=True)
class Judge:
    merit: Callable[[Recipe, Path, Report], float]  # higher is better; an error counts as its negative
    data: str  # changes with what the trials see
    simulated: bool


def judge_for(recipe: Recipe, device: str) -> Judge:
    if recipe["task"]["kind"] == "tabular":
        from livestock_weight.experiments.tabular import open_herd, validation_error

        herd = open_herd(recipe["data"])
        return Judge(lambda own, *_: -validation_error(own), digest(herd.seen()), herd.simulated)
    from livestock_weight.training.session import train_run

    if recipe["data"]["folds"] and recipe["data"]["fold"] is None:
        raise UserError(
            "With data.folds, every animal is in some fold's test, so a search would see it.",
            "Leave data.folds out, or add data.fold=0 to search without that fold's test.",
        )
    check_suits(whole := read_data(recipe["data"]), recipe)
    split = split_for(recipe, whole)
    dataset = replace(split, splits={name: split.splits[name] for name in ("train", "val")})

    def merit(own: Recipe, folder: Path, report: Report) -> float:
        def validated(at: Any) -> None:
            if len(at.history) < own["train"]["validations"]:  # after the last, pruning would save nothing
                report(len(at.history), at.best_merit)

        position: Any = train_run(own, dataset, folder, device, True, folder, validated)[1]
        return position.best_merit

    return Judge(merit, fingerprint(dataset, dataset.splits), dataset.simulated)


@dataclass
class Search:
    recipe: Recipe  # what the trials share
    recipe_with: Callable[[dict[str, Any]], Recipe]  # a trial's settings to its recipe
    space: Space
    judge: Judge
    folder: Path
    prune: bool

    def run(self, trials: int) -> list[FrozenTrial]:
        """Goes on with the folder's study until it has this many trials, and gives them all."""
        optuna.logging.set_verbosity(optuna.logging.ERROR)
        storage = self._storage()
        try:
            study = self._study(storage)
            while len(ended := [each for each in study.trials if each.state.is_finished()]) < trials:
                if len(ended) >= FAILED_FROM_THE_START and all(each.state == TrialState.FAIL for each in ended):
                    break
                # Each trial's draw depends on the results so far alone, so a resumed search is the unbroken one.
                seed = hash((self.recipe["seed"], len(ended))) % 2**32
                study.sampler = optuna.samplers.TPESampler(n_startup_trials=RANDOM_TRIALS, seed=seed)
                self._try(study, self._next_trial(study, storage))
            return ended
        finally:
            storage.remove_session()
            storage.engine.dispose()

    def _storage(self) -> optuna.storages.RDBStorage:
        connect = functools.partial(sqlite3.connect, self.folder / STUDY)  # a URL could not hold every path
        try:
            return optuna.storages.RDBStorage(f"sqlite:///{STUDY}", engine_kwargs={"creator": connect})
        except Exception:  # SQLAlchemy, Alembic and Optuna each raise their own
            raise UserError(f"{self.folder / STUDY} is damaged.", "Search again in a new output_dir.") from None

    def _study(self, storage: optuna.storages.RDBStorage) -> optuna.Study:
        pruner = optuna.pruners.MedianPruner(UNPRUNED_TRIALS) if self.prune else optuna.pruners.NopPruner()
        study = optuna.create_study(
            storage=storage, study_name="tune", direction="maximize", pruner=pruner, load_if_exists=True
        )
        shared = {key: value for key, value in self.recipe.items() if key != "data"}
        terms = {"settings": repr(shared), "search": repr(sorted(self.space.items())), "data": self.judge.data}
        stored = study.user_attrs.get("terms", terms)
        if changed := [key for key in terms if stored[key] != terms[key]]:
            raise UserError(
                f"{self.folder} cannot be resumed, because it was started with other {' and '.join(changed)}.",
                "Repeat the first command with resume=true; only trials= may change.",
            )
        study.set_user_attr("terms", terms)
        own = {key: functools.reduce(_part, key.split("."), self.recipe) for key in self.space}
        if not study.trials and all(allows(self.space[key], value) for key, value in own.items()):
            study.enqueue_trial(own, {"own": True})
        return study

    def _next_trial(self, study: optuna.Study, storage: optuna.storages.RDBStorage) -> optuna.Trial:
        """One that was cut off goes on from its checkpoint."""
        if cut_off := study.get_trials(states=[TrialState.RUNNING]):
            study_id = storage.get_study_id_from_name(study.study_name)
            trial = optuna.Trial(study, storage.get_trial_id_from_study_id_trial_number(study_id, cut_off[0].number))
        else:
            shutil.rmtree(self.folder / TRIAL, ignore_errors=True)
            trial = study.ask()
        for key, distribution in self.space.items():
            suggest(trial, key, distribution)
        return trial

    def _try(self, study: optuna.Study, trial: optuna.Trial) -> None:
        def report(step: int, merit: float) -> None:
            with warnings.catch_warnings(action="ignore"):  # a resumed trial may repeat its last report
                trial.report(merit, step)
            if trial.should_prune():
                raise optuna.TrialPruned

        try:
            study.tell(trial, merit := self._merit(study, trial, report))
            result = f"{abs(merit):.3f}"
        except optuna.TrialPruned:
            study.tell(trial, state=TrialState.PRUNED)
            result = "pruned"
        except OSError:  # a full disk says nothing about these settings
            raise
        except Exception as error:  # it diverged, ran out of memory, or has sizes that do not fit together
            trial.set_user_attr("error", result := one_line(error))
            study.tell(trial, state=TrialState.FAIL)
        shutil.rmtree(self.folder / TRIAL, ignore_errors=True)
        print(printable(f"Trial {trial.number}, {' '.join(overrides_of(trial.params))}: {result}"), file=sys.stderr)

    def _merit(self, study: optuna.Study, trial: optuna.Trial, report: Report) -> float:
        for earlier in study.get_trials(states=[TrialState.COMPLETE]):
            if earlier.params == trial.params and earlier.value is not None:  # a small space repeats itself
                return earlier.value
        return self.judge.merit(self.recipe_with(trial.params), self.folder / TRIAL, report)


def overrides_of(settings: dict[str, Any]) -> list[str]:
    """As on the command line."""
    words = {None: "null", True: "true", False: "false"}
    return [
        f"{key}={words[value] if value is None or type(value) is bool else value}" for key, value in settings.items()
    ]


def _part(tree: Any, name: str) -> Any:
    return tree.get(name) if isinstance(tree, dict) else None
