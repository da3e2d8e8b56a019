from pathlib import Path
from typing import Any

from livestock_weight.errors import UserError
from livestock_weight.experiments.datasets import simulate_pen
from livestock_weight.files import choose_folder


def run(config: dict[str, Any]) -> None:
    folder = choose_folder(config["output_dir"], Path("outputs/simulate"), overwrite=True).resolve()
    if folder.exists() and any(folder.iterdir()):
        raise UserError(f"output_dir={folder} already holds files.", "Name a new folder: two pens cannot share one.")
    simulate_pen(folder, config["pen"])
    print(f"Wrote a simulated pen in LISAP's layout. Train on it with: data=simulated data.root={folder}")
