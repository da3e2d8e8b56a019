"""`predict weight=RUN source=SHEET`: kilograms for each row of a sheet of measurements."""

from pathlib import Path
from typing import Any

from livestock_weight.data.measurement_sheets import read_unweighed
from livestock_weight.data.tables import TABLE_SUFFIXES, find_sheet
from livestock_weight.errors import UserError, printable
from livestock_weight.files import choose_folder, write_csv
from livestock_weight.inference.tabular import MeasurementWeigher
from livestock_weight.reports.sheets import SIMULATED_COLUMN
from livestock_weight.reports.summary import repair_notes
from livestock_weight.training.run import Run, check_not_a_run

ANIMALS = "animals.csv"
HEADER = ("file_name", "animal_id", "date", "weight_kg", "low_kg", "high_kg", "note", SIMULATED_COLUMN)


def predict_table(config: dict[str, Any]) -> None:
    card, weigher = Run.open(config["weight"]).card, MeasurementWeigher.load(config["weight"])
    sheet = find_sheet(str(config["source"]))
    if sheet.suffix.lower() not in (*TABLE_SUFFIXES, ".txt"):
        raise UserError(
            f"{config['weight']} weighs from body measurements, and {sheet} is not a CSV or XLSX sheet of them.",
            "Name such a sheet. For 3D scans, use `measure`.",
        )
    folder = choose_folder(config["output_dir"], Path("outputs/predict"), config["overwrite"])
    check_not_a_run(folder)
    if (folder / ANIMALS).resolve() == sheet.resolve():
        raise UserError(f"The results would replace {sheet}.", "Name another output_dir.")
    herd = read_unweighed(sheet, weigher.usual, card.data.get("animal"))
    estimates = weigher.weigh_values(herd.values)
    rows = (
        (*labels[:3], *(kg and round(kg, 1) for kg in each[:3]), each.note, card.simulated)
        for labels, each in zip(herd.labels.tolist(), estimates, strict=True)
    )
    write_csv(folder / ANIMALS, HEADER, rows)
    weighed, noted = sum(bool(each.weight_kg) for each in estimates), sum(bool(each.note) for each in estimates)
    outside = sum(each.outside for each in estimates)
    lines = [
        f"Rows: {len(estimates)}, of which weighed: {weighed}, and with a note: {noted}.",
        outside and f"{outside} lie far outside the training range. Their weights are extrapolated, with no interval.",
        weigher.intervals.lack and f"There are no intervals: {weigher.intervals.lack}.",
        weigher.caveat,
        *herd.notes,
        *repair_notes(herd.repairs),
        f"The weights are in {folder / ANIMALS}",
    ]
    print(printable("\n".join(str(line) for line in lines if line)))
