from pathlib import Path
from typing import Any

from livestock_weight.commands.config import as_list, recipe_for
from livestock_weight.errors import UserError
from livestock_weight.experiments.datasets import open_dataset
from livestock_weight.files import choose_folder, write_json
from livestock_weight.inference.weigher import Weigher
from livestock_weight.training.run import Run


def run(config: dict[str, Any]) -> None:
    if not config["seconds"] > 0:
        raise UserError(f"seconds={config['seconds']} is out of range.", "Give a number above 0.")
    contours = [Run.open(path, "contour") for path in as_list(config["contour"])]
    weight = None if config["weight"] is None else Run.open(str(config["weight"]), "weight")
    if not contours and (weight or config["peer"]):
        raise UserError("weight= and peer= need contour=...", "Name the trained run to set them beside.")
    for key in ("video", "pmem"):
        if config[key] and not weight:
            raise UserError(f"{key}= needs contour= and weight=.", "Name the runs to set beside it.")
    if len(pmem := as_list(config["pmem"])) not in (0, 3):
        raise UserError("pmem= needs three runs.", "Give pmem=[MASK,KEYPOINTS,WEIGHT].")
    rival = Weigher.load(pmem[0], pmem[2], keypoints=pmem[1], device=config["device"]) if pmem else None
    video = config["video"] and Path(config["video"]).expanduser()
    recipes = {name: recipe_for([f"model={name}"]) for name in config["models"]}
    for name in (name for name, recipe in recipes.items() if recipe["task"]["kind"] in ("parts", "tabular")):
        raise UserError(f"models= is for images and outlines, not {name}.", "The section `parts` has PointNet.")
    folder = choose_folder(config["output_dir"], Path("outputs/benchmark"), config["overwrite"])
    from livestock_weight.benchmark.report import plot_accuracy_and_speed, print_benchmark
    from livestock_weight.benchmark.suite import run_benchmark
    from livestock_weight.benchmark.trained import read_peer

    peers = [read_peer(Path(path).expanduser()) for path in as_list(config["peer"])]
    runs = [(contour, open_dataset(contour.card.data, weighed=False, split=None)) for contour in contours]
    results = run_benchmark(
        config["sections"], recipes, runs, weight, peers, video, rival, config["seconds"], config["device"]
    )
    write_json(folder / "benchmark.json", results)
    if runs:
        plot_accuracy_and_speed(results, folder / "accuracy-speed.png")
    print_benchmark(results)
    print(f"The results are in {folder}")
