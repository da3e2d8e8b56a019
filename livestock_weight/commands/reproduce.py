from collections.abc import Sequence
from pathlib import Path
from typing import Any

from livestock_weight.commands.config import FOLDER, as_list, given_overrides, leaves, recipe_for
from livestock_weight.errors import UserError, unknown
from livestock_weight.files import choose_folder, read_json, write_json
from livestock_weight.training import team
from livestock_weight.training.run import Run

RECORD = "reproduce.json"
FAILURES_SHOWN = 5


def run(config: dict[str, Any]) -> None:
    if config["seeds"] < 1:
        raise UserError(f"seeds={config['seeds']} is out of range.", "Give 1 or more.")
    if team.size() > 1:
        raise UserError("reproduce runs in one process.", "Start it without torchrun.")
    models = ["all", *(path.stem for path in (FOLDER / "model").glob("*.yaml"))]
    for model, keys in config["changes"].items():
        if model not in models or not isinstance(keys, dict):
            raise unknown("model in changes", model, models, "Write +changes.MODEL.KEY=VALUE.")
    from livestock_weight.experiments.figures import FIGURES
    from livestock_weight.experiments.layout import Setting
    from livestock_weight.experiments.planning import Planner
    from livestock_weight.experiments.reproduction import Reproduction
    from livestock_weight.experiments.tables import find_tables
    from livestock_weight.reports.summary import name_data
    from livestock_weight.training.devices import describe_hardware

    tables = find_tables(as_list(config["table"]), FOLDER / "tables", FIGURES)
    passed = [
        each for each in given_overrides() if each.lstrip("+").startswith(("data=", "data.", "train.", "budget="))
    ]
    contour = config["contour"] and Run.open(config["contour"], "contour")
    record = {key: config[key] for key in ("data", "budget", "train", "changes", "contour", "other_pens")}
    folder = _choose_folder(config, record)

    def compose(own: Sequence[str]) -> dict[str, Any]:
        """The command line gives the data, budget and length; a line's own keys, such as its split, go over them."""
        model = next((each.removeprefix("model=") for each in own if each.startswith("model=")), None)
        changes = [pair for name in ("all", model) if own for pair in leaves(config["changes"].get(name, {}))]
        return recipe_for([*passed, *own, *(f"{key}={'null' if value is None else value}" for key, value in changes)])

    planner = Planner(compose, Path(config["runs_dir"]).expanduser(), contour, as_list(config["other_pens"]))
    hidden = ("data=", "budget=", "data.root=", "data.weigh_sheet=")
    shown = [each for each in given_overrides() if each in passed or "changes" in each.partition("=")[0]]
    shown = [each for each in shown if not each.startswith(hidden)]
    shown += [f"contour={contour.folder.name}"] if contour else []
    as_published = (planner.data["format"], config["budget"], planner.whole.simulated) == ("lisap", "paper", False)
    data = name_data(planner.data["root"], planner.whole.simulated)
    setting = Setting(data, config["budget"], shown, describe_hardware(config["device"]), as_published)
    reproduction = Reproduction(planner, setting, folder, config["device"])
    plans = reproduction.plan(tables, config["seeds"])
    if config["plan_only"]:
        return
    write_json(folder / RECORD, record)
    try:
        for table, lines in zip(tables, plans, strict=True):
            reproduction.make(table, lines)
    except KeyboardInterrupt:
        reproduction.say("To go on, repeat the command.")
        raise
    if reproduction.written:
        print(f"The tables and figures are in {folder}")
    if failures := reproduction.failures:
        remedy = f"Parts that failed: {len(failures)}. Repeating the command tries them again, and reuses the rest."
        raise UserError("\n".join(failures[:FAILURES_SHOWN]), remedy)
    if not reproduction.written:
        raise UserError(f"Nothing of table={config['table']} can be made from {data}.", "See the reasons above.")


def _choose_folder(config: dict[str, Any], record: dict[str, Any]) -> Path:
    """A folder that the same settings wrote is gone on with: its tables can only come out the same again."""
    earlier = Path(config["output_dir"] or "outputs/reproduce").expanduser() / RECORD
    if earlier.is_file() and read_json(earlier) == record:
        return earlier.parent
    return choose_folder(config["output_dir"], Path("outputs/reproduce"), config["overwrite"])
