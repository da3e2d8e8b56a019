"""Image files to pixels."""

import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np
from PIL import ExifTags, Image

from livestock_weight.data.records import Frame
from livestock_weight.errors import UserError

IMAGE_SUFFIXES = (".bmp", ".jpeg", ".jpg", ".png", ".tif", ".tiff", ".webp")
MAX_PIXELS = 80_000_000
MAX_IMAGE_BYTES = 500_000_000
_QUARTER_TURNS = (5, 6, 7, 8)  # the EXIF orientations that swap width and height


def read_image(path: str | Path) -> np.ndarray:
    """(H, W, 3) uint8 RGB, turned upright as its EXIF tag says."""
    return _to_rgb(_decode(Path(path).expanduser(), cv2.IMREAD_COLOR))


def read_mask(path: Path) -> np.ndarray:
    """(H, W) grey or (H, W, 3) RGB at the file's own depth: 8 bits would turn a 16-bit mask of 0 and 1 black."""
    pixels = _decode(path, cv2.IMREAD_ANYCOLOR | cv2.IMREAD_ANYDEPTH)
    return pixels if pixels.ndim == 2 else _to_rgb(pixels)


def read_frame(frame: Frame) -> np.ndarray:
    """(frame.height, frame.width, 3) uint8 RGB: the pixels that the frame's labels were drawn on."""
    image = read_image(frame.path)
    size = (frame.width, frame.height)
    if image.shape[1::-1] == size:
        return image
    if _is_rescaled(image.shape[1::-1], size):
        return cv2.resize(image, size, interpolation=cv2.INTER_AREA if image.shape[1] > size[0] else cv2.INTER_LINEAR)
    size_repair(frame.path, size)  # raises unless the labelling tool ignored the EXIF tag
    return _to_rgb(_decode(frame.path, cv2.IMREAD_COLOR | cv2.IMREAD_IGNORE_ORIENTATION))


def image_size(path: Path) -> tuple[int, int]:
    """Upright width and height, from the header alone."""
    (width, height), turned = _stored_size(path)
    return (height, width) if turned else (width, height)


def size_repair(path: Path, labelled: tuple[int, int]) -> str | None:
    """What `read_frame` has to do to bring this image to its labels' width and height, from the header alone."""
    stored, turned = _stored_size(path)
    upright = stored[::-1] if turned else stored
    if upright == labelled:
        return None
    if _is_rescaled(upright, labelled):
        return "images scaled to their labels' size"
    if stored == labelled:
        return "EXIF rotations ignored, as the labels ignore them"
    raise UserError(
        f"{path} is {upright[0]}x{upright[1]}, but its labels were drawn on {labelled[0]}x{labelled[1]}.",
        "Use the image that was labelled, neither cropped nor turned, or correct its width and height.",
    )


def list_files(source: Path) -> list[Path]:
    """`source` itself if it is a file, or else every file in and below it that is not hidden, sorted."""
    if source.is_file():
        return [source]
    if not source.is_dir():
        raise UserError(f"{source} does not exist.", "Check the path.")
    files, visited = [], set()
    for folder, folders, names in os.walk(source, followlinks=True):  # data sets often link to their images
        visited.add(os.path.realpath(folder))
        folders[:] = [
            name for name in sorted(folders) if name[0] != "." and str(Path(folder, name).resolve()) not in visited
        ]
        files += [Path(folder, name) for name in names if name[0] != "."]
    return sorted(files)


def list_images(source: Path) -> list[Path]:
    if not (images := [path for path in list_files(source) if path.suffix.lower() in IMAGE_SUFFIXES]):
        raise UserError(f"{source} holds no images.", f"Give a folder with {', '.join(IMAGE_SUFFIXES)} files.")
    return images


def check_pixel_limit(width: int, height: int, name: object) -> None:
    if width * height > MAX_PIXELS:
        raise _too_large(name)


def _is_rescaled(size: tuple[int, ...], other: tuple[int, ...]) -> bool:
    """Whether one size is the other, scaled and rounded to whole pixels."""
    return abs(size[0] * other[1] - size[1] * other[0]) <= max(*size, *other)


def _to_rgb(bgr: np.ndarray) -> np.ndarray:
    return cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB, dst=bgr)


def _decode(path: Path, flags: int) -> np.ndarray:
    # From memory, because cv2.imread pads a truncated JPEG with grey and cannot open non-ASCII paths on Windows.
    with _checked_header(path):
        pixels = cv2.imdecode(np.fromfile(path, np.uint8), flags)
    if pixels is None:
        raise _unreadable(path)
    return pixels


def _stored_size(path: Path) -> tuple[tuple[int, int], bool]:
    """Width and height as stored, and whether the EXIF tag swaps them."""
    with _checked_header(path) as header:
        # Asking a PNG for EXIF that its header lacks would decode it. A TIFF's size is upright already.
        turned = "exif" in header.info and header.getexif().get(ExifTags.Base.Orientation) in _QUARTER_TURNS
        return header.size, turned


@contextmanager
def _checked_header(path: Path) -> Iterator[Image.Image]:
    try:
        if path.stat().st_size > MAX_IMAGE_BYTES:
            raise _too_large(path)
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            header = Image.open(path)
        with header:
            check_pixel_limit(*header.size, path)
            yield header
    except UserError:
        raise
    except FileNotFoundError:
        raise UserError(f"The image {path} does not exist.", "Restore it, or correct the path.") from None
    except PermissionError:
        raise UserError(f"The image {path} may not be read.", "Check its permissions.") from None
    except Image.DecompressionBombError:
        raise _too_large(path) from None
    except (OSError, ValueError, SyntaxError, cv2.error):
        raise _unreadable(path) from None


def _unreadable(path: Path) -> UserError:
    return UserError(
        f"{path} cannot be read: it is truncated, damaged or not an image.", "Copy it again, or save it as JPEG or PNG."
    )


def _too_large(name: object) -> UserError:
    limit = f"{MAX_PIXELS // 10**6} megapixels and {MAX_IMAGE_BYTES // 10**6} MB"
    return UserError(f"{name} is over the limit of {limit} an image.", "Scale it down.")
