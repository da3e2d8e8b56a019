"""A COCO annotation's `segmentation`, in each form that tools write it."""

import re
from collections import Counter
from typing import Any

import numpy as np
import orjson

from livestock_weight.data.outlines import Parts, box_ring, mask_parts, polygon_parts
from livestock_weight.errors import UserError

_FLAT_RING = re.compile(rb'"segmentation"\s*:\s*\[\s*(\[\s*[-0-9][^]]*\])\s*\]')


class PolygonPacker:
    """Reads polygons into arrays, which take an eighth of the memory of Python's floats, and are most of a file.

    The usual kind, one flat ring, is lifted out of the text first and parsed several times faster than `json` would.
    """

    def __init__(self) -> None:
        self._rings: list[np.ndarray | None] = []

    def lift(self, text: bytes) -> bytes:
        return _FLAT_RING.sub(self._placeholder, text)

    def _placeholder(self, match: re.Match[bytes]) -> bytes:
        try:
            self._rings.append(as_ring(orjson.loads(match[1])))
        except ValueError:
            return match[0]  # for `json` to place the fault
        return b'"segmentation":"\\u0000%d"' % (len(self._rings) - 1) + b"\n" * match[0].count(b"\n")

    def hook(self, entry: dict[str, Any]) -> dict[str, Any]:
        """For each JSON object."""
        marker = entry.get("segmentation")
        if isinstance(marker, str) and marker[:1] == "\0" and marker[1:].isdecimal():
            number = int(marker[1:])
            entry["segmentation"] = self._rings[number : number + 1]
            return entry
        return _pack_others(entry)


def _pack_others(entry: dict[str, Any]) -> dict[str, Any]:
    polygons = entry.get("segmentation")
    if isinstance(polygons, list) and polygons:
        one_ring = not isinstance(polygons[0], list) or (len(polygons[0]) == 2 and all(map(_is_point, polygons)))
        entry["segmentation"] = [as_ring(polygon) for polygon in ([polygons] if one_ring else polygons)]
    return entry


def read_shape(annotation: dict[str, Any], width: int, height: int, repairs: Counter[str]) -> Parts:
    """The outline of an annotation that went through a `PolygonPacker`; empty if it has none."""
    segmentation = annotation.get("segmentation")
    if isinstance(segmentation, dict):
        return mask_parts(decode_rle(segmentation, width, height), repairs)
    if not isinstance(segmentation, list):
        return ()
    rings = [ring for ring in segmentation if ring is not None]
    if len(rings) < len(segmentation):
        repairs["polygons that are not pairs of numbers dropped"] += len(segmentation) - len(rings)
    return polygon_parts(rings, width, height, repairs)


def box_rings(annotation: dict[str, Any]) -> list[np.ndarray]:
    box = as_ring(annotation.get("bbox"))
    return [] if box is None or len(box) != 2 else [box_ring(*box.ravel().tolist())]


def read_box(annotation: dict[str, Any], width: int, height: int) -> Parts:
    rings = box_rings(annotation)
    return polygon_parts(rings, width, height, Counter()) if rings else ()


def decode_rle(rle: dict[str, Any], width: int, height: int) -> np.ndarray:
    """An (H, W) mask. Decoded here because pycocotools trusts the run lengths, and a wrong sum shears the mask."""
    runs = rle.get("counts")
    if isinstance(runs, str):
        runs = _unpack_runs(runs)
    if rle.get("size", [height, width]) != [height, width]:
        raise UserError(
            f"An RLE mask has size {rle['size']}, but its image has [{height}, {width}].", "Export the labels again."
        )
    sound = isinstance(runs, list) and all(isinstance(run, int | float) and run >= 0 and run % 1 == 0 for run in runs)
    if not runs or not sound or sum(runs) != width * height:
        raise UserError("The runs of an RLE mask do not add up to its image.", "Export the labels again.")
    return np.repeat(np.arange(len(runs)) % 2 == 1, np.array(runs, np.int64)).reshape(width, height).T


def _unpack_runs(text: str) -> list[int] | None:
    """Five bits a character, lowest first; from the fourth run on, as a difference from the run two before."""
    runs: list[int] = []
    value = shift = 0
    for character in text:
        bits = ord(character) - 48
        if not 0 <= bits < 64 or shift > 30:
            return None
        value |= (bits & 31) << shift
        shift += 5
        if not bits & 32:
            value -= (1 << shift) if bits & 16 else 0
            runs.append(value + (runs[-2] if len(runs) > 2 else 0))
            value = shift = 0
    return runs


def _is_point(member: object) -> bool:
    return isinstance(member, list) and len(member) == 2 and not isinstance(member[0], list)


def as_ring(numbers: Any) -> np.ndarray | None:
    try:
        with np.errstate(over="ignore"):
            return np.array(numbers, np.float32).reshape(-1, 2)
    except (TypeError, ValueError, OverflowError):
        return None
