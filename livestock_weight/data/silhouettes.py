"""One animal alone in its frame, as image networks see it, and the CIEN-LWEN paper's changes to that at test time."""

import cv2
import numpy as np

from livestock_weight.geometry.contours import SHIFT, to_fixed_point

MOVES = ("original", "flipping", "rotation", "shifting")  # these suit outlines as well as pictures
VIEWS = (*MOVES, "crop", "flat", "erosion")
EROSION = 5 / 768  # of the frame's width; the paper gives no size
_OVERSAMPLE = 8


def turning(size: np.ndarray, angle: float, flip: bool) -> np.ndarray:
    """A (2, 3) map that mirrors and turns a frame of this width and height about its centre."""
    linear = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]]) * [1 - 2 * flip, 1]
    return np.column_stack([linear, size / 2 - linear @ size / 2])


def movement(view: str, ring: np.ndarray, size: np.ndarray) -> np.ndarray:
    """The (2, 3) map of a view. Rotation is by 90 degrees, and shifting is to the top left corner, as released."""
    matrix = turning(size, np.pi / 2 * (view == "rotation"), view == "flipping")
    if view in ("shifting", "crop"):
        matrix[:, 2] = -ring.min(0)
    return matrix


def move(rings: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """Rings keep their winding."""
    moved = (rings @ matrix[:, :2].T + matrix[:, 2]).astype(np.float32)
    mirrored = matrix[0, 0] * matrix[1, 1] < matrix[0, 1] * matrix[1, 0]
    return moved[..., ::-1, :] if mirrored else moved


def warp(image: np.ndarray, matrix: np.ndarray, size: np.ndarray) -> np.ndarray:
    # OpenCV puts a pixel's centre on whole numbers, where labels put its corner.
    shifted = np.column_stack([matrix[:, :2], matrix[:, 2] + matrix[:, :2].sum(1) / 2 - 0.5])
    return cv2.warpAffine(image, shifted, size.tolist())


def silhouette(ring: np.ndarray, size: np.ndarray, photo: np.ndarray | None, matrix: np.ndarray) -> np.ndarray:
    """RGB uint8 of this width and height: what the moved ring holds of the moved photo, or else white, on black."""
    oversample = max(min(_OVERSAMPLE, 1536 // int(size.max())), 1)
    fine = np.zeros(size[::-1] * oversample, np.uint8)
    cv2.fillPoly(fine, [to_fixed_point(move(ring, matrix) * oversample)], (255,), shift=SHIFT)
    mask = cv2.cvtColor(cv2.resize(fine, size.tolist(), interpolation=cv2.INTER_AREA), cv2.COLOR_GRAY2RGB)
    return mask if photo is None else cv2.multiply(warp(photo, matrix, size), mask, scale=1 / 255)


def silhouette_in_view(view: str, ring: np.ndarray, size: np.ndarray, photo: np.ndarray | None) -> np.ndarray:
    matrix = movement(view, ring, size)
    if view == "crop":  # not enlarged, as released
        size = np.maximum(np.ceil(np.ptp(ring, axis=0)), 1).astype(int)
    elif view == "flat" and photo is not None:
        colour = cv2.mean(photo, silhouette(ring, size, None, matrix)[..., 0] // 128)[:3]
        photo = np.full_like(photo, np.rint(colour))
    elif view == "erosion":
        import shapely  # an export runs without it

        parts = shapely.get_parts(shapely.Polygon(ring).buffer(-EROSION * size[0]))
        left = max(parts, key=shapely.area)
        ring = ring[:1] if left.is_empty else shapely.get_coordinates(left.exterior)
    return silhouette(ring, size, photo, matrix)
