"""The backfat paper's preprocessing: a frame every 2 s, cut to the sow's stall, in grey."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import cv2
import numpy as np

from livestock_weight.data.images import IMAGE_SUFFIXES, list_files
from livestock_weight.data.network_input import WHOLE
from livestock_weight.data.video import VIDEO_SUFFIXES, read_video
from livestock_weight.errors import UserError

SECONDS_A_FRAME = 2.0
SHIFT, TURN_DEGREES, EXPOSURE = 0.03, 2.0, 0.15  # the most that `jitter` changes


def list_footage(source: Path) -> dict[str, Path]:
    """The photos and videos in a folder, by their paths from it, or else the one file."""
    files = list_files(source)
    paths = [path for path in files if path.suffix.lower() in IMAGE_SUFFIXES or is_video(path)]
    read = {path.with_suffix("") for path in paths}
    for path in (
        path for path in files if path.suffix.lower() in (".heic", ".heif") and path.with_suffix("") not in read
    ):
        raise UserError(f"{path} is a HEIC photo, which cannot be read.", "Convert such photos to JPEG.")
    if not paths:
        raise UserError(f"{source} holds no photos or videos.", "Give a folder of JPEG, PNG or MP4 files.")
    return {path.relative_to(source if source.is_dir() else source.parent).as_posix(): path for path in paths}


def is_video(path: Path) -> bool:
    return path.suffix.lower() in VIDEO_SUFFIXES


def stills(video: Path) -> Iterator[np.ndarray]:
    """RGB uint8 (H, W, 3)."""
    due = 0.0
    for seconds, image in read_video(video):
        if seconds >= due - 1e-3:
            due = ((seconds + 1e-3) // SECONDS_A_FRAME + 1) * SECONDS_A_FRAME
            yield image


def save_jpeg(path: Path, image: np.ndarray) -> None:
    path.write_bytes(cv2.imencode(".jpg", cv2.cvtColor(image, cv2.COLOR_RGB2BGR))[1].tobytes())


def crop_shares(crop: object, size: Sequence[int]) -> list[float]:
    """`data.crop` as shares of a photo of this width and height."""
    if crop is None:
        return WHOLE
    if isinstance(crop, list) and len(crop) == 4 and all(type(each) in (int, float) for each in crop):
        shares = np.array(crop) / (np.tile(size, 2) if max(crop) > 1 else 1)
        if shares.min() >= 0 and shares.max() <= 1 and ((shares[2:] - shares[:2]) * size >= 8).all():
            return shares.tolist()
    raise UserError(
        f"data.crop={crop} is not a box inside photos of {size[0]}x{size[1]}.",
        "Give the stall's [left,top,right,bottom], in pixels or in shares of the photo.",
    )


def jitter(picture: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Mirrored, moved a little and exposed otherwise. It is never scaled or stretched: shape is what tells fat."""
    size = np.array(picture.shape[1::-1])
    matrix = cv2.getRotationMatrix2D(((size - 1) / 2).tolist(), random.uniform(-TURN_DEGREES, TURN_DEGREES), 1)
    matrix[:, 2] += random.uniform(-SHIFT, SHIFT, 2) * size
    mirrored = picture[:: random.choice([-1, 1]), :: random.choice([-1, 1])]
    moved = cv2.warpAffine(np.ascontiguousarray(mirrored), matrix, size.tolist(), borderMode=cv2.BORDER_REPLICATE)
    return cv2.convertScaleAbs(moved, alpha=np.exp(random.uniform(-EXPOSURE, EXPOSURE)))
