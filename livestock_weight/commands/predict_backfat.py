"""`predict backfat=RUN source=PHOTOS`."""

from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.progress import track

from livestock_weight.commands.sources import raise_problems
from livestock_weight.data.dates import date_in_name
from livestock_weight.data.images import read_image
from livestock_weight.data.sow_names import guess_sows, names_a_sow
from livestock_weight.data.stalls import is_video, list_footage, stills
from livestock_weight.data.targets import body_condition
from livestock_weight.errors import UserError, one_line, printable
from livestock_weight.files import choose_folder, exclusive, read_json, write_csv, write_json
from livestock_weight.inference.backfat import BackfatMeter, Reading, median_by_sow
from livestock_weight.machine import usable_cores
from livestock_weight.training.run import METRICS, Run, check_not_a_run

SOWS_SHOWN = 20
COLUMNS = (
    "animal_id",
    "date",
    "backfat_mm",
    "low_mm",
    "high_mm",
    "body_condition",
    "photos",
    "note",
    "model_is_simulated",
)


def predict_backfat(config: dict[str, Any]) -> None:
    if others := [key for key in ("weight", "keypoints") if config[key]]:
        raise UserError(f"backfat= does not go with {others[0]}=.", "Run predict once for each.")
    meter = BackfatMeter.load(
        config["backfat"], *(config[key] for key in ("contour", "runtime", "device", "min_score"))
    )
    files = list_footage(Path(str(config["source"])).expanduser())
    folder = choose_folder(config["output_dir"], Path("outputs/predict"), config["overwrite"])
    check_not_a_run(folder)
    problems: list[str] = []
    with exclusive(folder):
        if readings := list(_read(meter, files, problems)):
            _write(readings, meter, _notes(Run.open(config["backfat"]), meter, readings), problems, folder)
    raise_problems(problems, len(readings), "summary.json")


def _read(meter: BackfatMeter, files: dict[str, Path], problems: list[str]) -> Iterator[Reading]:
    """Decoding costs more than the network, so each core takes a file."""

    def read(name: str, sow: str | None) -> Iterator[Reading]:
        path, date = files[name], date_in_name(name)
        sow = sow or (path.parent.name if names_a_sow(path.parent.name) else None)  # the source may be her folder
        try:
            if not is_video(path):
                yield Reading(name, sow, date, meter(read_image(path), name))
            for number, image in enumerate(stills(path) if is_video(path) else ()):
                yield Reading(f"{name}#{number}", sow or name.rpartition(".")[0], date, meter(image, name))
        except UserError as error:
            problems.append(one_line(error))

    with ThreadPoolExecutor(usable_cores()) as pool:
        done = pool.map(list[Reading], map(read, files, guess_sows(list(files))))
        for readings in track(done, "measuring", len(files), console=Console(stderr=True), transient=True):
            yield from readings


def _notes(run: Run, meter: BackfatMeter, readings: list[Reading]) -> list[str]:
    intervals, notes = meter.intervals, [run.caveat]
    if intervals.half_width is None:
        notes.append(f"There are no intervals: {intervals.lack}.")
    else:
        notes.append(
            f"low_mm to high_mm is a 90% interval, from single photos of {intervals.animals} sows that training never "
            "saw. It holds for the same camera and kind of stall."
        )
    scores = read_json(run.folder / METRICS) if (run.folder / METRICS).exists() else {}  # an export has none
    if errors := scores.get("per_animal_day"):
        notes.append(
            f"On the run's {scores['animal_days']} {scores['split']} sows the median was off by "
            f"{errors['model']['mae']:.2f} mm on average, and the training mean by {errors['mean']['mae']:.2f} mm."
        )
    if meter.simulated:
        notes.append("The run was trained on simulated sows, and says nothing about real ones.")
    if unnamed := sum(each.animal_id is None for each in readings):
        notes.append(
            f"Photos that name no sow are listed singly ({unnamed}). For a median, give each sow a folder, or start "
            "her photos' names with her id, as in 12_001.jpg."
        )
    return list(filter(None, notes))


def _write(readings: list[Reading], meter: BackfatMeter, notes: list[str], problems: list[str], folder: Path) -> None:
    thinnest, fattest = meter.scale.profile["backfat_range"]
    sows: list[tuple[Any, ...]] = []
    for (name, sow, date, median), count in median_by_sow(readings):
        low, high = [round(each, 1) for each in meter.intervals.around(median) or ()] or (None, None)
        note = "" if thinnest <= median <= fattest else f"outside the training sows' {thinnest:g} to {fattest:g} mm"
        sows.append(
            (
                sow or name,
                date,
                round(median, 1),
                low,
                high,
                body_condition(round(median, 1)),
                count,
                note,
                meter.simulated,
            )
        )
    photos = ((*each[:3], round(each.backfat_mm, 2)) for each in readings)
    write_csv(folder / "photos.csv", Reading._fields, photos)
    write_csv(folder / "animals.csv", COLUMNS, sows)
    classes = dict(sorted(Counter(sow[5] for sow in sows).items()))
    summary = {"photos": len(readings), "sows": len(sows), "body_condition": classes}
    write_json(folder / "summary.json", summary | {"notes": notes, "problems": sorted(problems)})
    for sow, date, median, low, high, condition, _, note, _ in sows[:SOWS_SHOWN]:
        interval = f" ({low} to {high})" * (low is not None)
        print(
            printable(f"{sow}{f' on {date}' * bool(date)}: {median} mm{interval}, condition {condition} {note}".strip())
        )
    print(f"Photos: {len(readings)}. Sows: {len(sows)}.", *notes, f"All are in {folder / 'animals.csv'}", sep="\n")
