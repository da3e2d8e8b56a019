"""The papers' ways to keep only the frames of a video that are worth labelling."""

from collections import deque
from collections.abc import Callable

import cv2
import numpy as np

from livestock_weight.data.network_input import to_input
from livestock_weight.errors import UserError, unknown

THRESHOLDS = {"phash": 15, "ssim": 0.85}  # CIEN-LWEN's and PMEM's
SSIM_SIDE, SSIM_MEMORY = 160, 300  # pixels; kept frames, so that time grows in step with the video


def perceptual_hash(image: np.ndarray) -> np.ndarray:
    """64 bits, as Eq. 1 of CIEN-LWEN: the lowest frequencies against their mean."""
    grey = cv2.resize(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY), (32, 32), interpolation=cv2.INTER_AREA)
    low = cv2.dct(grey.astype(np.float32))[:8, :8]
    return (low > low.mean()).ravel()


def ssim(first: np.ndarray, second: np.ndarray) -> float:
    """Of grey float32 images from 0 to 255, over 7x7 windows (Wang et al., 2004)."""

    def local(values: np.ndarray) -> np.ndarray:
        return cv2.blur(values, (7, 7))[3:-3, 3:-3]

    product, squares = local(first) * local(second), local(first) ** 2 + local(second) ** 2
    covariance, variances = local(first * second) - product, local(first * first + second * second) - squares
    light, contrast = (0.01 * 255) ** 2, (0.03 * 255) ** 2
    return float(
        ((2 * product + light) * (2 * covariance + contrast) / ((squares + light) * (variances + contrast))).mean()
    )


def novelty_test(method: str, threshold: float | None = None) -> Callable[[np.ndarray], bool]:
    """Called with each frame of one video in turn, it says whether that differs enough from those it passed before.

    The hash is compared with the last kept frame's, not the neighbour's, or slow movement would never count.
    """
    if method == "none":
        return lambda _: True
    if method not in THRESHOLDS:
        raise unknown("way to find duplicates", method, [*THRESHOLDS, "none"])
    limit = THRESHOLDS[method] if threshold is None else threshold
    if not 0 <= limit <= (highest := 64 if method == "phash" else 1):
        raise UserError(f"threshold={limit} is out of range for {method}.", f"Give a number from 0 to {highest}.")
    kept: deque[np.ndarray] = deque(maxlen=1 if method == "phash" else SSIM_MEMORY)

    def is_new(image: np.ndarray) -> bool:
        if method == "phash":
            mark = perceptual_hash(image)
            new = all((mark != other).sum() > limit for other in kept)
        else:
            mark = cv2.cvtColor(to_input(image, SSIM_SIDE, 8), cv2.COLOR_RGB2GRAY).astype(np.float32)
            new = all(other.shape != mark.shape or ssim(mark, other) <= limit for other in reversed(kept))
        if new:
            kept.append(mark)
        return new

    return is_new


def sharpness(image: np.ndarray) -> float:
    """Eq. 2 of PMEM, for a pixel: the mean size of the Laplacian."""
    grey = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)
    return cv2.norm(cv2.Laplacian(grey, cv2.CV_16S), cv2.NORM_L1) / grey.size


def least_sharpness(values: np.ndarray, tolerance: float) -> float:
    """Eq. 3 of PMEM: the cut that gives the most of log(frames kept) x their mean sharpness, scaled from 0 to 1.

    As printed, the logarithm spans both factors, and keeping every frame would always win. The cut drops most frames
    even of a sharp video, so those within `tolerance` of its sharpest tenth are kept as well.
    """
    ordered = np.sort(values)[::-1]
    scaled, counts = (ordered - ordered[-1]) / max(np.ptp(ordered), 1e-9), np.arange(1, len(ordered) + 1)
    cut = ordered[(np.log(counts) * scaled.cumsum() / counts).argmax()]
    return float(min(cut, (1 - tolerance) * np.quantile(values, 0.9)))
