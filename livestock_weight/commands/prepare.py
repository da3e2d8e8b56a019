from collections import Counter
from pathlib import Path
from typing import Any

from livestock_weight.commands.sources import open_source, raise_problems
from livestock_weight.data.video import is_stream
from livestock_weight.data.weigh_sheets import read_weigh_sheet
from livestock_weight.errors import UserError
from livestock_weight.experiments.datasets import filling
from livestock_weight.experiments.preparing import Preparation
from livestock_weight.files import new_folder
from livestock_weight.inference.weigher import Weigher
from livestock_weight.reports.summary import repair_notes


def run(config: dict[str, Any]) -> None:
    if is_stream(str(config["source"])):
        raise UserError("prepare reads each video twice, which a stream does not allow.", "Record it to a file.")
    if config["identities"] and not config["contour"]:
        raise UserError("identities= needs contour=...", "The log's ids are given to tracked outlines.")
    if not 0 <= config["blur_tolerance"] < 1:
        raise UserError(
            f"blur_tolerance={config['blur_tolerance']} is out of range.", "Give a number from 0 to below 1."
        )
    folder, (clips, log) = new_folder(config["output_dir"], Path("outputs/prepare")), open_source(config)
    sheet, repairs = config["data"]["weigh_sheet"], Counter[str]()
    weighings = read_weigh_sheet(Path(sheet).expanduser(), config["date_order"], repairs) if sheet else []
    weigher = config["contour"] and Weigher.load(
        config["contour"], min_score=config["min_score"], device=config["device"]
    )
    tolerance = config["blur_tolerance"] if config["drop_blurred"] else None
    with filling(folder, "choosing frames", sum(clip.frames or 0 for clip in clips) or None) as (partial, advance):
        preparation = Preparation(
            partial, config["duplicates"], config["threshold"], tolerance, weighings, weigher, log, advance
        )
        report = preparation.run(clips, config["seed"])
    kept = ", ".join(
        f"{count} in {split} ({report['weighed_by_split'][split]} weighed)" for split, count in report["kept"].items()
    )
    print("Frames: {frames}. Blurred: {blurred}. Near-duplicates: {duplicates}.".format(**report), f"Kept: {kept}.")
    print(f"Model-labelled outlines: {report['outlines']}. Weighed: {report['weighed']}.")
    print(
        f"The split is by {report['split_by']}."
        if report["split_by"]
        else "There are too few separate animals and days to split by."
    )
    for note in repair_notes(repairs + (log.repairs if log else Counter())):
        print(note)
    print(f"The data set is in {folder}. Once it is labelled, use it with: data=coco data.root={folder}")
    raise_problems(report["problems"], report["frames"], "prepare.json")
