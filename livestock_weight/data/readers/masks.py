"""Mask images, alone or beside their photos: one animal a mask, or each animal in a number or colour of its own."""

import functools
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from livestock_weight.data.dates import date_in_name
from livestock_weight.data.images import list_images, read_mask, size_repair
from livestock_weight.data.outlines import mask_parts
from livestock_weight.data.readers.coco import split_in
from livestock_weight.data.readers.coco_file import MAX_ANIMALS
from livestock_weight.data.readers.weights import add_weights, sheet_named, without_mask_suffix
from livestock_weight.data.records import Dataset, Frame, Label
from livestock_weight.errors import UserError

_CLASS_NUMBERS = 32  # grey levels below this number classes or animals; they are not soft edges
_SPECK = 16  # pixels
_MASK_FOLDERS = {"masks", "mask", "labels", "label", "annotations", "segmentationobject"}
_PHOTO_FOLDERS = {"images", "jpegimages"}
_VOID_COLOUR = (224, 224, 192)  # Pascal VOC's, between objects; in a grey mask it is 255

Bodies = Callable[[np.ndarray, Counter[str]], Iterator[np.ndarray]]  # a mask's pixels to each animal's (H, W) bool


def _read(bodies: Bodies, root: Path, weigh_sheet: Path | None, date_order: str | None) -> Dataset:
    paths, repairs = list_images(root), Counter[str]()
    masks = [path for path in paths if _MASK_FOLDERS.intersection(_folders(path, root))]
    photos = {_key(path, root): path for path in paths if masks and _MASK_FOLDERS.isdisjoint(_folders(path, root))}
    dataset = Dataset({}, repairs, has_photos=any(_key(path, root) in photos for path in masks))
    for path in masks or paths:
        if dataset.has_photos and _key(path, root) not in photos:
            raise UserError(f"{path} has no photo, though other masks have.", "Put one of its name in images/.")
        frame = _frame(path, photos.get(_key(path, root), path), root, bodies, repairs)
        dataset.splits.setdefault(split_in(path.relative_to(root)), []).append(frame)
    if dataset.has_photos and len(photos) > len(masks):
        repairs["images with no label file ignored"] += len(photos) - len(masks)
    if not any(frame.labels for frames in dataset.splits.values() for frame in frames):
        raise UserError(f"No mask in {root} shows an animal.", "Draw the body in red or white, on black.")
    if sheet := weigh_sheet or sheet_named(root, "weights"):
        add_weights(dataset, sheet, date_order)
        for frames in dataset.splits.values():
            frames[:] = [replace(frame, labels=tuple(map(_identified, frame.labels))) for frame in frames]
    return dataset


def _folders(path: Path, root: Path) -> list[str]:
    return [part.casefold() for part in path.relative_to(root).parts[:-1]]


def _key(path: Path, root: Path) -> tuple[str, ...]:
    """The same for a photo and its mask."""
    folders = (folder for folder in _folders(path, root) if folder not in _MASK_FOLDERS | _PHOTO_FOLDERS)
    return *folders, without_mask_suffix(path.stem.casefold())


def _frame(path: Path, photo: Path, root: Path, bodies: Bodies, repairs: Counter[str]) -> Frame:
    name = "/".join(
        part for part in photo.relative_to(root).parts if part.casefold() not in _MASK_FOLDERS | _PHOTO_FOLDERS
    )
    pixels = read_mask(path)
    try:
        animals = [parts for body in bodies(pixels, repairs) if (parts := mask_parts(body, repairs))]
    except UserError as error:
        raise UserError(f"{path}: {error}") from None
    if not animals and pixels.any():
        repairs["masks with no red or white body read as empty"] += 1
    if photo != path:
        repairs.update(filter(None, [size_repair(photo, (pixels.shape[1], pixels.shape[0]))]))
    date = date_in_name(path.name) or date_in_name(name)
    return Frame(photo, name, pixels.shape[1], pixels.shape[0], tuple(Label(parts, date=date) for parts in animals))


def _one_body(pixels: np.ndarray, repairs: Counter[str]) -> Iterator[np.ndarray]:
    """Thresholds are at half the brightest level, which halves soft edges and ignores JPEG noise."""
    brightest = pixels.max()
    if pixels.ndim == 3:
        red, green, blue = cv2.split(pixels)
        body = red > brightest / 2
        others = np.maximum(green, blue) > brightest / 2
        if np.count_nonzero((green > brightest // 7) & (green < brightest // 5 * 2)) > 0.1 * green.size:  # shading
            raise _not_one_body()
        if (body != others).mean() > 0.1 * body.mean():  # coloured, not grey saved as RGB
            if brightest == 128 and 2 * others.sum() > body.sum():  # a palette of numbered animals
                raise _not_one_body()
            yield body & ~others
            return
        pixels = red
    grey = ((pixels > 0.2 * brightest) & (pixels < 0.8 * brightest)).sum()
    if (brightest < _CLASS_NUMBERS and len(np.unique(pixels)) > 2) or 2 * grey > (pixels >= 0.8 * brightest).sum():
        raise _not_one_body()
    body = pixels > brightest / 2
    if body[[0, 0, -1, -1], [0, -1, 0, -1]].all():
        repairs["masks drawn black on white inverted"] += 1
        body = ~body
    yield body


def _not_one_body() -> UserError:
    return UserError(
        "This is a photo, or a mask that numbers several classes or animals.",
        "Keep photos in images/ and masks in masks/. If each number is an animal, use data=instance_masks; otherwise "
        "save the body alone, in white on black.",
    )


def _each_value(pixels: np.ndarray, repairs: Counter[str]) -> Iterator[np.ndarray]:
    """The floor is black, or whatever fills all four corners."""
    packing = np.array([1, 1 << 16, 1 << 32])
    values = pixels if pixels.ndim == 2 else pixels.astype(np.int64) @ packing
    corners = values[[0, 0, -1, -1], [0, -1, 0, -1]]
    found, counts = np.unique(values[values != (corners[0] if np.ptp(corners) == 0 else 0)], return_counts=True)
    void = 255 if len(found) > 1 and found[-2] < _CLASS_NUMBERS else packing @ _VOID_COLOUR
    found, counts = found[found != void], counts[found != void]
    if len(found) == 1:  # one colour does not say which piece is whose
        _, values, statistics, _ = cv2.connectedComponentsWithStats((values == found[0]).view(np.uint8))
        found, counts = np.arange(1, len(statistics)), statistics[1:, cv2.CC_STAT_AREA]
        if (counts >= _SPECK).sum() > 1:
            repairs["masks of one colour read as an animal for each piece"] += 1
    if len(found) > MAX_ANIMALS or 2 * (counts < _SPECK).sum() > len(found) > 1:
        raise UserError(
            f"The mask has {len(found):,} values: soft edges, or over the limit of {MAX_ANIMALS:,} animals.",
            "Save it as PNG without smoothing, with one number or colour for each animal.",
        )
    if specks := int((counts < _SPECK).sum()):
        repairs["specks in masks dropped"] += specks
    return (values == value for value in found[counts >= _SPECK])


def _identified(label: Label) -> Label:
    """Without ids, masks of one day and one weight are taken for one animal, so that a split keeps them together."""
    if label.animal_id or label.weight_kg is None:
        return label
    return replace(label, animal_id=f"{label.date or 'undated'}/{label.weight_kg:g}")


read_masks, read_instance_masks = functools.partial(_read, _one_body), functools.partial(_read, _each_value)
