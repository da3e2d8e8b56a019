"""What a scored split has in common with a run's training data."""

import hashlib

from livestock_weight.data.groups import name_of
from livestock_weight.data.records import Frame


def seen_in(frames: list[Frame]) -> dict[str, list[str]]:
    """The sorted "animals", ISO "days" and "images" of these frames."""
    seen = {
        f"{by}s": sorted({name for frame in frames for label in frame.labels if (name := name_of(label, by))})
        for by in ("animal", "day")
    }
    return seen | {"images": sorted({_image_key(frame) for frame in frames})}


def count_leaks(seen: dict[str, list[str]], frames: list[Frame]) -> dict[str, int]:
    """How many "animals", "days" and "images" the frames hold, and how many are in `seen` ("days_seen" and so on)."""
    counts = {}
    for kind, names in seen_in(frames).items():
        counts[kind] = len(names)
        counts[f"{kind}_seen"] = len(set(names).intersection(seen.get(kind, ())))
    return counts


def _image_key(frame: Frame) -> str:
    """From name and file size, which follow an image into another folder without its being read."""
    return hashlib.blake2b(f"{frame.path.name!a} {frame.path.stat().st_size}".encode(), digest_size=5).hexdigest()
