"""A folder of mask images, one animal in each: its body in red, or the animal in white on black."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from livestock_weight.data.dates import date_in_name
from livestock_weight.data.images import list_images, read_mask
from livestock_weight.data.outlines import mask_parts
from livestock_weight.data.readers.weights import add_weights, find_sheet
from livestock_weight.data.records import Dataset, Frame, Label
from livestock_weight.errors import UserError

_CLASS_NUMBERS = 32  # grey levels below this number classes or animals; they are not soft edges


def read_masks(root: Path, weigh_sheet: Path | None, date_order: str | None) -> Dataset:
    folder = root / "masks" if (root / "masks").is_dir() else root
    repairs: Counter[str] = Counter()
    frames = [_frame(path, folder, repairs) for path in list_images(folder)]
    if not any(frame.labels for frame in frames):
        raise UserError(f"No mask in {folder} shows an animal.", "Draw the body in red or white, on black.")
    dataset = Dataset({"train": frames}, repairs, has_photos=False)
    if sheet := weigh_sheet or find_sheet(root, "weights"):
        add_weights(dataset, sheet, date_order)
        frames[:] = [replace(frame, labels=tuple(map(_identified, frame.labels))) for frame in frames]
    return dataset


def _frame(path: Path, folder: Path, repairs: Counter[str]) -> Frame:
    name = path.relative_to(folder).as_posix()
    pixels = read_mask(path)
    try:
        parts = mask_parts(_body(pixels, repairs), repairs)
    except UserError as error:
        raise UserError(f"{path}: {error}") from None
    if not parts and pixels.any():
        repairs["masks with no red or white body read as empty"] += 1
    labels = (Label(parts, date=date_in_name(path.name) or date_in_name(name)),) if parts else ()
    return Frame(path, name, pixels.shape[1], pixels.shape[0], labels)


def _body(pixels: np.ndarray, repairs: Counter[str]) -> np.ndarray:
    """(H, W) bool. Thresholds are at half the brightest level, which halves soft edges and ignores JPEG noise."""
    brightest = pixels.max()
    if pixels.ndim == 3:
        red, green, blue = cv2.split(pixels)
        body = red > brightest / 2
        others = np.maximum(green, blue) > brightest / 2
        if (body != others).mean() > 0.1 * body.mean():  # coloured, not grey saved as RGB
            return body & ~others
        pixels = red
    if brightest < _CLASS_NUMBERS and len(np.unique(pixels)) > 2:
        raise UserError("The mask numbers several classes or animals.", "Save one animal a mask, in white on black.")
    body = pixels > brightest / 2
    if body[[0, 0, -1, -1], [0, -1, 0, -1]].all():
        repairs["masks drawn black on white inverted"] += 1
        return ~body
    return body


def _identified(label: Label) -> Label:
    """Without ids, masks of one day and one weight are taken for one animal, so that a split keeps them together."""
    if label.animal_id or label.weight_kg is None:
        return label
    return replace(label, animal_id=f"{label.date or 'undated'}/{label.weight_kg:g}")
