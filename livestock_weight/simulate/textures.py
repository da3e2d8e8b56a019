"""Procedural floors and coats, as RGB uint8 images."""

from functools import lru_cache

import cv2
import numpy as np

FLOOR_COUNT = 10
FLOOR_TILE_M = 4.0
COAT_SHAPE = (208, 100)  # rump to snout and then the ears; belly, over the back, to belly
_PAINTS = ((40, 80, 185), (190, 45, 55), (35, 135, 95), (115, 55, 155), (50, 50, 65))


def clouds(rng: np.random.Generator, shape: tuple[int, int], cells: int) -> np.ndarray:
    """Smooth float32 noise of about unit spread, with `cells` features along each side."""
    coarse = rng.standard_normal((cells, cells), dtype=np.float32)
    return cv2.resize(coarse, shape[::-1], interpolation=cv2.INTER_CUBIC)


def _blend(image: np.ndarray, colour: tuple[int, int, int], share: np.ndarray) -> None:
    image += (np.array(colour, np.float32) - image) * share[..., None]


@lru_cache(maxsize=FLOOR_COUNT)
def floor(index: int, size: int) -> np.ndarray:
    """A square of `FLOOR_TILE_M`, `size` pixels a side: slats, concrete, plastic grid, part slats or straw."""
    rng = np.random.default_rng(index)
    side, kind = 1000, index % 5
    shape = (side, side)
    x = (np.arange(side, dtype=np.float32) + 0.5) * (FLOOR_TILE_M / side)
    y = x[:, None]

    def stripes(along: np.ndarray, period: float, width: float) -> np.ndarray:
        return np.clip((width / 2 - np.abs(along % period - period / 2)) / 0.005 + 0.5, 0, 1)

    grey = 1 + 0.06 * clouds(rng, shape, 9) + 0.035 * clouds(rng, shape, 45) + 0.02 * clouds(rng, shape, 180)
    colour = rng.uniform(95, 150) * np.array([1, 0.97, 0.91])
    if kind in (0, 3):
        slots = stripes(x, (0.1, 0.125)[index % 2], 0.02) * stripes(y, 1.0, 0.88)
        grey *= 1 - 0.72 * slots * (x < 2 if kind == 3 else 1)
    elif kind == 1:
        grey *= 1 - 0.35 * np.maximum(stripes(x, 2.0, 0.012), stripes(y, 2.0, 0.012))
    elif kind == 2:
        grey *= 1 - 0.6 * stripes(x, 0.05, 0.016) * stripes(y, 0.2, 0.15)
        colour = np.array([(70, 112, 95), (150, 92, 72)][index % 2])
    else:
        straws = np.zeros(shape, np.uint8)
        for start, step in zip(rng.integers(side, size=(3500, 2)), rng.integers(-30, 31, (3500, 2)), strict=True):
            cv2.line(straws, start.tolist(), (start + step).tolist(), int(rng.integers(60, 255)), 1, cv2.LINE_AA)
        grey *= 1 + cv2.GaussianBlur(straws, (0, 0), 0.9) / np.float32(380)
        colour = colour * [0.9, 0.78, 0.56]
    image = grey[..., None] * colour.astype(np.float32)
    _blend(image, (68, 55, 40), np.clip(0.35 * clouds(rng, shape, 8) + 0.12 * clouds(rng, shape, 50) - 0.15, 0, 0.6))
    return cv2.resize(cv2.convertScaleAbs(image), (size, size), interpolation=cv2.INTER_AREA)


def coat(seed: int, rng: np.random.Generator) -> np.ndarray:
    """Skin and paint come from `seed`, so they stay with the animal; dirt comes from `rng`."""
    own = np.random.default_rng(seed)
    skin = own.uniform(205, 235) * np.array([1, own.uniform(0.8, 0.86), own.uniform(0.75, 0.79)], np.float32)
    image = skin * (1 + 0.018 * clouds(own, COAT_SHAPE, 10) + 0.012 * clouds(own, COAT_SHAPE, 50))[..., None]
    rows = np.arange(COAT_SHAPE[0], dtype=np.float32)[:, None]
    _blend(image, (185, 125, 120), np.interp(rows, [135, 158, 164], [0, 0.7, 0.55]).astype(np.float32))  # snout, ears

    paint = np.zeros(COAT_SHAPE, np.uint8)
    for row in own.choice([34, 54, 74, 94], own.integers(1, 4), replace=False):
        stroke = own.integers([-11, -9], [12, 10], (own.integers(2, 5), 2)) + np.array([COAT_SHAPE[1] // 2, row])
        cv2.polylines(paint, [stroke.astype(np.int32)], False, 255, 3)
    fading = np.float32(rng.uniform(0.5, 0.9) / 255)
    _blend(image, _PAINTS[own.integers(len(_PAINTS))], cv2.GaussianBlur(paint, (0, 0), 1.0) * fading)

    dirt = 0.16 * clouds(rng, COAT_SHAPE, 9) + 0.07 * clouds(rng, COAT_SHAPE, 36) + rng.uniform(-0.25, 0.1)
    _blend(image, (105, 85, 65), np.clip(dirt, 0, 0.55))
    return cv2.convertScaleAbs(image)
