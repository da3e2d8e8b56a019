import math
import time
from collections import Counter
from pathlib import Path
from typing import Any

from livestock_weight.commands.config import as_list
from livestock_weight.data.clouds import check_frame, find_clouds
from livestock_weight.data.images import list_files
from livestock_weight.errors import UserError, printable
from livestock_weight.extras import require_cattle
from livestock_weight.files import choose_folder, exclusive
from livestock_weight.inference.cattle import Measurer
from livestock_weight.reports.measurements import FAILED, MEASUREMENTS, Tally, write_measurements

FAILURES_SHOWN = 3
OF_SCANS = "Weights and intervals hold for a run that learned from such scans. A tape gives other measurements."
SIMULATED_PARTS = "The parts were learned on simulated cattle: check the pictures, and a few animals against a tape."


def run(config: dict[str, Any]) -> None:
    require_cattle()
    started, level = time.perf_counter(), config["ground_z"]
    frame = {"units": config["units"].lower(), "up": config["up"].lower().removeprefix("+"), "ground_z": level}
    check_frame(frame["units"], frame["up"])
    if level is not None and not (type(level) in (int, float) and math.isfinite(level)):
        raise UserError(f"ground_z={level} is not valid.", "Give a number of metres.")
    paths = find_clouds(str(config["source"]))
    folder = choose_folder(config["output_dir"], Path("outputs/measure"), config["overwrite"])
    measurer = Measurer.load(as_list(config["weight"]), config["parts"] and str(config["parts"]))
    with exclusive(folder):
        tally = write_measurements(measurer, paths, folder, config["pictures"], **frame)
    if tally.rows:
        _print(tally, measurer, len(paths) - len(tally.failures), time.perf_counter() - started)
        print(printable(f"The results are in {folder / MEASUREMENTS}."))
    others = {path.suffix.lower() for path in list_files(Path(str(config["source"])).expanduser())}
    if unread := ", ".join(sorted(others - {path.suffix.lower() for path in paths} - {""})):
        print(printable(f"Files of other kinds were not read: {unread}."))
    if tally.failures:
        shown = [line for cause in list(tally.failures.values())[:FAILURES_SHOWN] for line in cause.splitlines()]
        kept = f" (see {FAILED}). The others are kept" * bool(tally.rows)
        count = f"Scans that failed: {len(tally.failures)} of {len(paths)}{kept}." * (len(paths) > 1)
        raise UserError("\n".join(reversed(dict.fromkeys(reversed(shown)))), count)  # a shared remedy once, at the end


def _print(tally: Tally, measurer: Measurer, scans: int, seconds: float) -> None:
    postures = ", ".join(f"{count} {name}" for name, count in Counter(row["posture"] for row in tally.rows).items())
    print(f"Scans: {scans}, in {seconds:.1f} s. Animals: {postures}.")
    if tally.cut:
        print(f"Not measured, as a scan's edge cuts through them: {tally.cut}.")
    if tally.without_ground:
        print(
            f"Scans without a ground: {tally.without_ground}. Their animals are taken to be standing, and have no "
            "heights. If the ground was level, give its z in metres as ground_z=."
        )
    if faulty := sum(bool(row["problems"]) for row in tally.rows):
        print(f"Animals with an empty measurement: {faulty}. The column `problems` gives the cause.")
    if measurer.weighers:
        weights = [row["weight_kg"] for row in tally.rows if row["weight_kg"]]
        mean = f", with a mean of {sum(weights) / len(weights):.1f} kg" if weights else ""
        print(f"Weighed: {len(weights)} of {len(tally.rows)}{mean}.")
    if noted := sum(bool(row.get("weight_note")) for row in tally.rows):
        print(f"Weights that are absent or in doubt: {noted}. The column `weight_note` says why.")
    caveats: list[str | None] = [OF_SCANS * bool(measurer.weighers)]
    caveats += [each.caveat for each in measurer.weighers]
    if measurer.side:
        caveats += [measurer.side.run.caveat, SIMULATED_PARTS * measurer.side.run.card.simulated]
    for caveat in filter(None, caveats):
        print(printable(caveat))
