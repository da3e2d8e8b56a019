from pathlib import Path
from typing import Any

from livestock_weight.commands.config import given_overrides
from livestock_weight.data.leaks import count_leaks
from livestock_weight.errors import UserError
from livestock_weight.experiments.datasets import locate, open_dataset
from livestock_weight.files import choose_folder, write_json
from livestock_weight.reports.scores import choose_split, score_run
from livestock_weight.reports.summary import print_scores
from livestock_weight.training.run import METRICS, Run, check_not_a_run


def run(config: dict[str, Any]) -> None:
    contour = config["contour"] and Run.open(config["contour"], "contour")
    trained = Run.open(config["run"], "weight" if contour else None)
    if config["keypoints"]:
        Run.open(config["keypoints"], "keypoints")
        if not contour:
            raise UserError("keypoints= needs contour=...", "To score the keypoints themselves, give that run as run=.")
    if config["view"] != "original":
        Run.open(config["run"], "weight")
    folder = choose_folder(config["output_dir"], Path("outputs/evaluate"), config["overwrite"])
    check_not_a_run(folder)
    if trained.card.task == "tabular":
        return _evaluate_table(config, trained, folder)
    data = _data(config["data"], trained.card.data)
    if trained.card.task == "regression":
        data["target"] = data.get("target") or trained.card.role
    dataset = open_dataset(data, trained.card.task == "regression", config["split"], trained.card.seen)
    options = {key: config[key] for key in ("runtime", "device", "view")}
    whole_frames = _whole_frames(config, trained, data) if config["track"] or config["keypoints"] else {}
    metrics = score_run(trained, dataset, data, config["split"], folder, contour, **options).metrics | whole_frames
    write_json(folder / METRICS, metrics)
    print_scores(metrics)
    print(f"The scores and figures are in {folder}")


def _evaluate_table(config: dict[str, Any], trained: Run, folder: Path) -> None:
    from livestock_weight.experiments.tabular import evaluate_table
    from livestock_weight.reports.tabular_scores import print_table_scores

    if config["track"]:
        raise UserError("track=true is not for a model of measurements.", "Leave the key out.")
    given = config["data"]
    own = trained.card.data | ({"root": None} if given["format"] == "simulated" else {})
    metrics = evaluate_table(trained, locate(_as_trained(own, given)), config["split"], folder)
    write_json(folder / METRICS, metrics)
    print_table_scores(metrics)
    print(f"The scores and figures are in {folder}")


def _whole_frames(config: dict[str, Any], trained: Run, data: dict[str, Any]) -> dict[str, Any]:
    """The scores of tracks and of gates, which need every animal in view, weighed or not."""
    from livestock_weight.inference.weigher import Weigher
    from livestock_weight.reports.gate_scores import score_gates
    from livestock_weight.reports.track_scores import score_tracks

    if trained.card.task == "regression" and not config["contour"]:
        raise UserError("track=true needs a contour run.", "Add contour=...")
    runs = filter(None, (config["contour"], config["run"]))
    weigher = Weigher.load(*runs, **{key: config[key] for key in ("keypoints", "runtime", "device")})
    dataset = open_dataset(data, False, config["split"], trained.card.seen)
    frames, scores = dataset.splits[choose_split(dataset, config["split"])], dict[str, Any]()
    if trained.card.task == "regression":  # its own split, of weighed labels alone, may be another
        scores["whole_frame_leaks"] = count_leaks(trained.card.seen, frames)
    if config["track"]:
        scores["tracking"] = score_tracks(weigher, frames, config["fps"])
    if weigher.keypoint_run:
        scores["gates"] = score_gates(weigher, frames)
        scores["keypoint_leaks"] = count_leaks(weigher.keypoint_run.card.seen, frames)
    return scores


def _data(given: dict[str, Any], own: dict[str, Any]) -> dict[str, Any]:
    """The run's own data, named again, keeps the run's split: another would put training animals in the test."""
    if not given["format"]:
        return locate(_as_trained(own, given))
    located = locate(given)
    if given["root"] and all(located[key] == own[key] for key in ("format", "root")):
        typed = {override.partition("=")[0] for override in given_overrides()}
        return locate(own | {key: value for key, value in given.items() if f"data.{key}" in typed})
    return located


def _as_trained(own: dict[str, Any], given: dict[str, Any]) -> dict[str, Any]:
    """The run's own data keys under those given. A weigh sheet inside the old root is looked for inside the new."""
    data = own | {key: value for key, value in given.items() if value is not None}
    sheet = own["weigh_sheet"]
    if given["root"] and not given["weigh_sheet"] and sheet and own["root"] and Path(sheet).is_relative_to(own["root"]):
        moved = Path(given["root"]).expanduser() / Path(sheet).relative_to(own["root"])
        data["weigh_sheet"] = str(moved) if moved.exists() else None
    return data
