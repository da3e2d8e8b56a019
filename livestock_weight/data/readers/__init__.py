"""One reader for each format, all returning the same records."""

import gc
import importlib
from pathlib import Path

from livestock_weight.data.dates import check_date_order
from livestock_weight.data.records import Dataset
from livestock_weight.errors import UserError, unknown

# The file that holds each format's `read_FORMAT(root, weigh_sheet, date_order)`. Only the one in use is imported.
READERS = {name: name for name in ("coco", "lisap", "masks", "yolo", "labelme", "photos", "parts")}
READERS["instance_masks"] = "masks"


def read_dataset(
    format: str, root: str | Path, weigh_sheet: str | Path | None = None, date_order: str | None = None
) -> Dataset:
    """The labels under `root`, in the files' own splits. Photos stay on disk, and no file is changed."""
    if format == "table":
        raise UserError(
            "data=table is a sheet with no outlines.",
            "Train a model of measurements on it, or give it as data.weigh_sheet.",
        )
    if format not in READERS:
        raise unknown("data format", format, READERS)
    check_date_order(date_order, "data.date_order")
    root, weigh_sheet = Path(root), Path(weigh_sheet) if weigh_sheet else None
    if not root.is_dir():
        problem = "is not a folder" if root.exists() else "does not exist"
        raise UserError(f"{root} {problem}.", "Set data.root to the folder that holds the data set.")
    read = getattr(importlib.import_module(f"{__name__}.{READERS[format]}"), f"read_{format}")
    collecting = gc.isenabled()
    gc.disable()  # it would look through the records again and again, and they hold no cycles
    try:
        return read(root.absolute(), weigh_sheet, date_order)
    except OSError as error:
        raise UserError(f"{error.filename} cannot be read: {error.strerror}.", "Check it and data.root.") from None
    finally:
        if collecting:
            gc.enable()
