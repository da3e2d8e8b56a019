from pathlib import Path
from typing import Any

from livestock_weight.errors import UserError
from livestock_weight.files import choose_folder
from livestock_weight.training.run import Run, check_not_a_run


def run(config: dict[str, Any]) -> None:
    trained = Run.open(config["run"])
    if trained.card.task == "tabular":
        raise UserError(
            f"{trained.folder} is a model of measurements, which needs no export: it is plain arrays that NumPy runs.",
            "Copy the run folder, and give it to `measure` or `predict` as weight=RUN.",
        )
    folder = choose_folder(config["output_dir"], Path("outputs/export"), config["overwrite"])
    if folder.resolve() != trained.folder.resolve():
        check_not_a_run(folder)
    from livestock_weight.inference.export import export_run

    export_run(trained, folder)
    print(f"Wrote {folder}, which agrees with torch. Use it wherever a run folder is asked for.")
