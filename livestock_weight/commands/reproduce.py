import importlib
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from livestock_weight.commands.config import FOLDER, as_list, given_overrides, leaves, recipe_for
from livestock_weight.errors import UserError, one_line, unknown
from livestock_weight.files import choose_folder, read_json, write_json
from livestock_weight.simulate import LAYOUTS
from livestock_weight.training import team
from livestock_weight.training.run import Run

if TYPE_CHECKING:
    from livestock_weight.experiments.reproduction import Reproduction
    from livestock_weight.experiments.tables import Table

RECORD = "reproduce.json"
FAILURES_SHOWN = 5


def run(config: dict[str, Any]) -> None:
    for count in ("seeds", "repeats"):
        if config[count] == 0:
            raise UserError(f"{count}=0 is out of range.", "Give 1 or more.")
    if team.size() > 1:
        raise UserError("reproduce runs in one process.", "Start it without torchrun.")
    models = ["all", *(path.stem for path in (FOLDER / "model").glob("*.yaml"))]
    for model, keys in config["changes"].items():
        if model not in models or not isinstance(keys, dict):
            raise unknown("model in changes", model, models, "Write +changes.MODEL.KEY=VALUE.")
    from livestock_weight.experiments.figures import FIGURES
    from livestock_weight.experiments.tables import find_tables

    tables = find_tables(as_list(config["table"]), FOLDER / "tables", FIGURES)
    record = {key: config[key] for key in ("data", "budget", "train", "changes", "contour", "other_pens")}
    record |= {key: config[key] for key in ("seeds", "repeats")}
    request = _Request(config, given_overrides(), _choose_folder(config, record))
    groups: dict[tuple[str, str], list[Table]] = {}
    for table in (table for table in tables if not table.study):
        groups.setdefault((table.data, table.published_on), []).append(table)
    reproductions = {key: request.reproduction(*key) for key in groups}
    plans = {key: reproductions[key].plan(group, config["seeds"], request.repeats) for key, group in groups.items()}
    studies = [table for table in tables if table.study]
    if studies:
        print(f"Computed without a plan of runs: {', '.join(table.name for table in studies)}.", file=sys.stderr)
    if config["plan_only"]:
        return
    write_json(request.folder / RECORD, record)
    try:
        for key, group in groups.items():
            for table, lines in zip(group, plans[key], strict=True):
                reproductions[key].make(table, lines)
        failures = [failure for each in reproductions.values() for failure in each.failures]
        written = [request.study(table, failures) for table in studies]
    except KeyboardInterrupt:
        print("To go on, repeat the command.", file=sys.stderr)
        raise
    if made := any(written) or any(each.written for each in reproductions.values()):
        print(f"The tables and figures are in {request.folder}")
    if failures:
        remedy = f"Parts that failed: {len(failures)}. Repeating the command tries them again, and reuses the rest."
        raise UserError("\n".join(failures[:FAILURES_SHOWN]), remedy)
    if not made:
        raise UserError(f"Nothing of table={config['table']} can be made from this data.", "See the reasons above.")


@dataclass(frozen=True)
class _Request:
    config: dict[str, Any]
    given: list[str]
    folder: Path

    @property
    def names_data(self) -> bool:
        return bool(self.config["data"]["root"]) or self.config["data"]["format"] != "simulated"

    @property
    def repeats(self) -> int | None:
        return self.config["repeats"] or (1 if self.config["budget"] == "smoke" else None)

    def passed(self, stand_in: str) -> list[str]:
        """The command line's data, budget and length. Unless it names data, a table's own simulator stands in."""
        passed = [each for each in self.given if each.lstrip("+").startswith(("data=", "data.", "train.", "budget="))]
        if self.names_data or stand_in == "simulated":
            return passed
        others = ("data=", *(f"data.{name}." for name in LAYOUTS if name != stand_in))
        return [each for each in passed if not each.lstrip("+").startswith(others)]

    def compose(self, stand_in: str, own: Sequence[str]) -> dict[str, Any]:
        """A line's own keys, such as its split, go over the command line's."""
        model = next((each.removeprefix("model=") for each in own if each.startswith("model=")), None)
        changes = [pair for name in ("all", model) if own for pair in leaves(self.config["changes"].get(name, {}))]
        changed = (f"{key}={'null' if value is None else value}" for key, value in changes)
        return recipe_for([f"data={stand_in}", *self.passed(stand_in), *own, *changed])

    def reproduction(self, stand_in: str, published_on: str) -> "Reproduction":
        from livestock_weight.experiments.layout import Setting
        from livestock_weight.experiments.planning import Planner
        from livestock_weight.experiments.reproduction import Reproduction
        from livestock_weight.reports.summary import name_data, source_name
        from livestock_weight.training.devices import describe_hardware

        config, passed = self.config, self.passed(stand_in)
        contour = config["contour"] and Run.open(config["contour"], "contour")
        runs_dir, other_pens = Path(config["runs_dir"]).expanduser(), as_list(config["other_pens"])
        planner = Planner(lambda own: self.compose(stand_in, own), runs_dir, contour, other_pens)
        shown = [each for each in self.given if each in passed or "changes" in each.partition("=")[0]]
        shown = [each for each in shown if not each.startswith(("data=", "budget=", "data.root=", "data.weigh_sheet="))]
        shown += [f"contour={contour.folder.name}"] if contour else []
        facts = published_on, planner.data["format"], config["budget"], planner.whole.simulated
        lacks = None if facts == ("LISAP", "lisap", "paper", False) else published_on
        data = name_data(source_name(planner.data), planner.whole.simulated)
        setting = Setting(data, config["budget"], shown, describe_hardware(config["device"]), lacks)
        return Reproduction(planner, setting, self.folder, config["device"])

    def study(self, table: "Table", failures: list[str]) -> bool:
        """Whether it was written."""
        from livestock_weight.experiments.datasets import locate
        from livestock_weight.experiments.planning import NotApplicable
        from livestock_weight.experiments.studies import Study

        config = self.config
        study = Study(
            lambda own: self.compose(table.data, own),
            locate(config["data"]) if self.names_data else None,
            config["budget"],
            config["seeds"],
            config["device"],
            self.folder,
            Path(config["runs_dir"]).expanduser(),
            self.repeats,
        )
        try:
            importlib.import_module(f"livestock_weight.experiments.studies.{table.study}").run_study(table, study)
        except NotApplicable as lack:
            print(f"{table.name} is left out: {lack}.", file=sys.stderr)
        except UserError as error:
            failures.append(f"{table.name}: {one_line(error)}")
        else:
            return True
        return False


def _choose_folder(config: dict[str, Any], record: dict[str, Any]) -> Path:
    """A folder that the same settings wrote is gone on with: its tables can only come out the same again."""
    earlier = Path(config["output_dir"] or "outputs/reproduce").expanduser() / RECORD
    if earlier.is_file() and read_json(earlier) == record:
        return earlier.parent
    return choose_folder(config["output_dir"], Path("outputs/reproduce"), config["overwrite"])
