"""What a scored split has in common with a run's training data."""

import hashlib
import os
from collections.abc import Iterable
from pathlib import Path

from livestock_weight.data.groups import name_of
from livestock_weight.data.records import Dataset, Frame

TAIL_BYTES = 4096  # a PNG ends with a checksum of its pixels; reading every image whole would take minutes


def seen_in(frames: list[Frame]) -> dict[str, list[str]]:
    """The sorted "animals", ISO "days" and "images" of these frames."""
    seen = {
        f"{by}s": sorted({name for frame in frames for label in frame.labels if (name := name_of(label, by))})
        for by in ("animal", "day")
    }
    return seen | {"images": sorted({_image_key(frame) for frame in frames})}


def merged(seen: dict[str, list[str]], earlier: dict[str, list[str]]) -> dict[str, list[str]]:
    return {kind: sorted({*names, *earlier.get(kind, ())}) for kind, names in seen.items()}


def count_leaks(seen: dict[str, list[str]], frames: list[Frame]) -> dict[str, int]:
    """How many "animals", "days" and "images" the frames hold, and how many are in `seen` ("days_seen" and so on)."""
    counts = {}
    for kind, names in seen_in(frames).items():
        counts[kind] = len(names)
        counts[f"{kind}_seen"] = len(set(names).intersection(seen.get(kind, ())))
    return counts


def unseen_images(seen: dict[str, list[str]], frames: list[Frame]) -> list[Frame]:
    known = set(seen.get("images", ()))
    return [frame for frame in frames if _image_key(frame) not in known]


def fingerprint(dataset: Dataset, splits: Iterable[str]) -> str:
    """Changes with any label of these splits, and with any image's name, size or last bytes."""
    digest = hashlib.sha256()
    for split in splits:
        for frame in dataset.splits[split]:
            size, tail = _size_and_tail(frame.path)
            digest.update(tail)
            facts = [(label.truth, label.animal_id, label.date, label.crowd) for label in frame.labels]
            digest.update(repr((split, frame.file_name, size, facts)).encode())
            for part in (part for label in frame.labels for part in label.parts):
                digest.update(part.tobytes())
            for points in (label.keypoints for label in frame.labels if label.keypoints is not None):
                digest.update(points.tobytes())
    return digest.hexdigest()


def _size_and_tail(path: Path) -> tuple[int, bytes]:
    with path.open("rb") as file:
        size = file.seek(0, os.SEEK_END)
        file.seek(max(size - TAIL_BYTES, 0))
        return size, file.read()


def _image_key(frame: Frame) -> str:
    """From name and file size, which follow an image into another folder without its being read."""
    key = f"{frame.path.name!a} {frame.path.stat().st_size}".encode()
    if any(label.backfat_mm for label in frame.labels):  # every sow's folder has an 001.jpg, of much the same size
        key += _size_and_tail(frame.path)[1]
    return hashlib.blake2b(key, digest_size=5).hexdigest()
