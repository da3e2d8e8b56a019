import sys
from dataclasses import asdict
from pathlib import Path
from typing import Any

from livestock_weight.commands.datasets import locate, read_data, split_data
from livestock_weight.data.records import Dataset
from livestock_weight.errors import UserError
from livestock_weight.files import choose_folder, remove, write_json
from livestock_weight.reports.scores import Scores, pool_folds, score_run
from livestock_weight.reports.summary import print_scores
from livestock_weight.training.run import CARD, FOLD_FILES, METRICS, RESUME, RUN_FILES

RECIPE_KEYS = ("model", "task", "data", "budget", "seed", "train")


def run(config: dict[str, Any]) -> None:
    config["data"] = data = locate(config["data"])
    if config["resume"] and config["output_dir"] is None:
        raise UserError("resume=true needs output_dir=...", "Name the run folder to go on with.")
    resumable = config["resume"] and any(
        Path(config["output_dir"], part, CARD).expanduser().exists() for part in ("", "fold-0")
    )
    if config["resume"] and not resumable:
        print(f"{config['output_dir']} holds no run to resume, so a new one starts.", file=sys.stderr)
    default = Path("runs") / config["model"]["name"]
    folder = choose_folder(config["output_dir"], default, config["overwrite"] or resumable)
    every_fold = bool(data["folds"]) and data["fold"] is None
    if resumable and every_fold == (folder / CARD).exists():
        raise UserError(f"{folder} was started with other data.folds.", "Repeat the first command with resume=true.")
    whole = read_data(data)
    if every_fold:
        folds = [config | {"data": data | {"fold": fold}} for fold in range(data["folds"])]
        if config["overwrite"] and not resumable:
            _split(folds[0], whole)  # bad data loses no run
            remove(folder, RUN_FILES + FOLD_FILES)
        scores = pool_folds([_train(fold, whole, folder / f"fold-{index}") for index, fold in enumerate(folds)], folder)
        write_json(folder / METRICS, scores.metrics)
    else:
        scores = _train(config, whole, folder)
    print_scores(scores.metrics)
    print(f"The run is in {folder}")


def _split(config: dict[str, Any], whole: Dataset) -> Dataset:
    return split_data(whole, config["data"], weighed=config["task"]["kind"] == "regression")


def _train(config: dict[str, Any], whole: Dataset, folder: Path) -> Scores:
    dataset = _split(config, whole)
    from livestock_weight.inference.export import export_run
    from livestock_weight.training.session import train_run

    recipe = {key: config[key] for key in RECIPE_KEYS}
    try:
        trained, position = train_run(recipe, dataset, folder, config["device"], config["resume"])
    except KeyboardInterrupt:
        if (folder / RESUME).exists():
            print("To go on, repeat the command with resume=true and this run's output_dir.", file=sys.stderr)
        raise
    try:
        export_run(trained, folder)
    except UserError as error:
        print(error, file=sys.stderr)
    scores = score_run(trained, dataset, config["data"], None, folder, device=config["device"])
    write_json(folder / METRICS, scores.metrics | asdict(position) | {"seed": config["seed"]})
    return scores
