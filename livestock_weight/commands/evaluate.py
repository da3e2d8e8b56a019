from pathlib import Path
from typing import Any

from livestock_weight.commands.datasets import locate, open_dataset
from livestock_weight.files import choose_folder, write_json
from livestock_weight.reports.scores import score_run
from livestock_weight.reports.summary import print_scores
from livestock_weight.training.run import METRICS, Run


def run(config: dict[str, Any]) -> None:
    contour = config["contour"] and Run.open(config["contour"], "contour")
    trained = Run.open(config["run"], "weight" if contour else None)
    folder = choose_folder(config["output_dir"], Path("outputs/evaluate"), config["overwrite"])
    data = config["data"]
    if data["format"] is None:
        data = trained.card.data | {key: value for key, value in data.items() if value is not None}
    data = locate(data)
    dataset = open_dataset(data, trained.card.task == "regression", config["split"])
    scores = score_run(trained, dataset, data, config["split"], folder, contour, config["runtime"], config["device"])
    write_json(folder / METRICS, scores.metrics)
    print_scores(scores.metrics)
    print(f"The scores and figures are in {folder}")
