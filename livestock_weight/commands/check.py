from pathlib import Path
from typing import Any

from livestock_weight.data.clips import find_clips
from livestock_weight.data.tables import TABLE_SUFFIXES, find_sheet
from livestock_weight.data.video import is_stream
from livestock_weight.errors import UserError, printable
from livestock_weight.experiments.datasets import locate, read_data
from livestock_weight.files import choose_folder, remove, write_json
from livestock_weight.reports.checks import check_clips, check_dataset, check_sheet
from livestock_weight.reports.pictures import save_picture

REPORT, CONTACT_SHEET = "check.json", "contact-sheet.png"
PROBLEMS_SHOWN = 30


def run(config: dict[str, Any]) -> None:
    folder = choose_folder(config["output_dir"], Path("outputs/check"), config["overwrite"])
    data = config["data"]
    picture = None
    source = config["source"] and str(config["source"])
    if source and is_stream(source):
        raise UserError("check reads to the end, which a stream has not.", "Record it to a file.")
    if data["format"] == "table" or (data["weigh_sheet"] and not data["root"]):
        report = check_sheet(find_sheet(data["weigh_sheet"] or data["root"] or source), data)
    elif source and source.lower().endswith(TABLE_SUFFIXES):
        report = check_sheet(find_sheet(source), data)
    elif source:
        report = check_clips(find_clips(source))
    elif data["format"] == "parts" or "sides" in data:
        from livestock_weight.reports.part_scores import check_scans

        report, picture = check_scans(read_data(locate(data)))
    else:
        report, picture = check_dataset(read_data(locate(data)), data["date_order"])
    remove(folder, [CONTACT_SHEET])
    write_json(folder / REPORT, report)
    if picture is not None:
        save_picture(folder / CONTACT_SHEET, picture)
    problems = report["problems"]
    print("Images: {images}. Animals outlined or listed: {instances}, of which weighed: {weighed}.".format(**report))
    if "measurements" in report:
        print(printable(f"`train data=table` would learn from: {', '.join(report['measurements'])}."))
    for problem in problems[:PROBLEMS_SHOWN]:
        print(f"- {printable(problem)}")
    print(
        f"Problems: {len(problems)}. All are in {folder / REPORT}"
        + f"; look at {CONTACT_SHEET} too." * (picture is not None)
    )
