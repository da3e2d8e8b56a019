from contextlib import ExitStack
from pathlib import Path
from typing import Any

from livestock_weight.commands.config import RECIPE_KEYS
from livestock_weight.commands.resuming import choose_or_resume, say_how_to_resume
from livestock_weight.data.tables import find_sheet
from livestock_weight.errors import UserError
from livestock_weight.experiments.datasets import locate, make_data, read_data
from livestock_weight.experiments.training import folds_of, train_and_score
from livestock_weight.files import choose_folder, exclusive
from livestock_weight.reports.summary import print_scores
from livestock_weight.training import team
from livestock_weight.training.run import CARD, CONFIG, RESUME


def run(config: dict[str, Any]) -> dict[str, Any]:
    if config["data"]["format"] == "table":
        find_sheet(config["data"]["root"])
    config["data"] = locate(config["data"])
    recipe = {key: config[key] for key in RECIPE_KEYS}
    if recipe["task"]["kind"] == "tabular":
        return _fit_table(config, recipe)
    with team.joined(), ExitStack() as claims:
        folder, resume = team.by_leader(lambda: _claim_folder(config, claims))
        team.by_leader(lambda: make_data(recipe["data"]))
        whole = read_data(recipe["data"])
        try:
            metrics = train_and_score(recipe, whole, folder, config["device"], resume, config["export"])
        except KeyboardInterrupt:
            if team.leads() and any(folder.rglob(RESUME)):
                say_how_to_resume(folder)
            raise
    if team.leads():
        print_scores(metrics)
        print(f"The run is in {folder}")
    return metrics | {"folder": str(folder)}


def _fit_table(config: dict[str, Any], recipe: dict[str, Any]) -> dict[str, Any]:
    from livestock_weight.experiments.tabular import train_table
    from livestock_weight.reports.tabular_scores import print_table_scores

    if team.size() > 1 or config["resume"] or config["init_from"]:
        raise UserError(
            f"model={recipe['model']['name']} is fitted at once, in one process.",
            "Start it without torchrun, resume=true and init_from.",
        )
    folder = choose_folder(config["output_dir"], Path("runs") / recipe["model"]["name"], config["overwrite"])
    with exclusive(folder):
        metrics = train_table(recipe, folder)
    print_table_scores(metrics)
    print(f"The run is in {folder}")
    return metrics | {"folder": str(folder)}


def _claim_folder(config: dict[str, Any], claims: ExitStack) -> tuple[Path, bool]:
    """The run's folder, which no other training can then use, and whether it holds a run to resume."""
    starts = [f"{part}{name}" for part in ("", "fold-0/") for name in (CONFIG, CARD)]
    folder, resume = choose_or_resume(config, Path("runs") / config["model"]["name"], "run", starts)
    claims.enter_context(exclusive(folder))
    if resume and (folder in folds_of(config, folder)) == (folder / "fold-0" / CONFIG).exists():
        raise UserError(f"{folder} was started with other data.folds.", "Repeat the first command with resume=true.")
    return folder, resume
