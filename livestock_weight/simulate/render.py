"""Turns placed animals into a photograph: floor, shadows, shaded bodies, uneven light and sensor noise."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np

from livestock_weight.geometry.camera import Camera
from livestock_weight.simulate import textures
from livestock_weight.simulate.body import Figure
from livestock_weight.simulate.mesh import Mesh
from livestock_weight.simulate.raster import draw_plain, draw_textured

_LIGHT_MAP_WIDTH = 128  # light and shadow are smooth, so they are worked out small
_LEVEL_STEP = 4  # 6-bit colour, for smaller PNGs; the noise hides the steps
_NOISE_SLACK = 64
_PNG = (cv2.IMWRITE_PNG_STRATEGY, cv2.IMWRITE_PNG_STRATEGY_HUFFMAN_ONLY)  # noise has no repeats worth seeking


@dataclass(frozen=True, slots=True, eq=False)
class Subject:
    figure: Figure
    outline: np.ndarray  # (N, 2) pixels, the silhouette of `figure.back`
    coat_seed: int
    layer: int = 0  # a higher one hides a lower; within one, the nearer animal hides the further


def render(
    subjects: Sequence[Subject],
    camera: Camera,
    rng: np.random.Generator,
    furnish: Callable[[np.ndarray], None] | None = None,
) -> np.ndarray:
    """An RGB uint8 (H, W, 3) frame. `rng` picks the floor, the light and the dirt; `furnish` paints on that floor."""
    lamp = np.append(rng.uniform(-0.55, 0.55, 2), 1)
    lamp /= np.linalg.norm(lamp)
    diffuse = rng.uniform(0.3, 0.6)
    image = _lit(_floor(camera, rng), _shadows(subjects, camera, lamp, diffuse))
    if furnish:
        furnish(image)

    coats = [textures.coat(subject.coat_seed, rng) for subject in subjects]
    for subject, coat in zip(subjects, coats, strict=True):
        limbs = subject.figure.limbs
        in_shade = 0.7 * np.array(cv2.mean(coat)[:3])
        draw_plain(image, limbs, camera, _shading(limbs, lamp, diffuse)[..., None] * in_shade)
    distances = [np.linalg.norm(subject.figure.discs[:, :3].mean(0) - camera.position) for subject in subjects]
    for index in sorted(range(len(subjects)), key=lambda index: (subjects[index].layer, -distances[index])):
        back = subjects[index].figure.back
        skin = _lit(coats[index], _shading(back, lamp, diffuse))
        draw_textured(image, back, camera, skin, subjects[index].outline)
    return _sensor(_lit(image, _exposure(rng)), rng)


def save_frame(path: Path, image: np.ndarray) -> None:
    """Unlike imwrite, this raises on a full disk and takes any path."""
    path.write_bytes(cv2.imencode(".png", cv2.cvtColor(image, cv2.COLOR_RGB2BGR), _PNG)[1].tobytes())


def _lit(image: np.ndarray, gain: np.ndarray) -> np.ndarray:
    """The image times a coarse grey or colour gain of 0 to 2."""
    coarse = cv2.convertScaleAbs(gain, alpha=128)
    if coarse.ndim == 2:
        coarse = cv2.cvtColor(coarse, cv2.COLOR_GRAY2RGB)
    return cv2.multiply(image, cv2.resize(coarse, image.shape[1::-1]), scale=1 / 128)


def _shading(mesh: Mesh, lamp: np.ndarray, diffuse: float) -> np.ndarray:
    normals = mesh.normals()
    direct = np.clip(normals @ lamp, 0, 1)
    sky = 0.65 + 0.35 * np.maximum(normals[..., 2], 0)
    return (1 - diffuse) * sky + diffuse * direct + 0.06 * direct**16


def _floor(camera: Camera, rng: np.random.Generator) -> np.ndarray:
    # About a texel to a pixel, so that slats do not alias in small frames.
    size = min(1000, round(textures.FLOOR_TILE_M * camera.focal_px / camera.height_m))
    tile = textures.floor(int(rng.integers(textures.FLOOR_COUNT)), size)
    angle = rng.integers(4) * np.pi / 2 + rng.normal(0, 0.05)
    x, y = textures.FLOOR_TILE_M / 2 + rng.uniform(-0.4, 0.4, 2)
    turn = np.array([[np.cos(angle), -np.sin(angle), x], [np.sin(angle), np.cos(angle), y], [0, 0, 1]])
    texels = size / textures.FLOOR_TILE_M
    to_tile = np.array([[texels, 0, -0.5], [0, texels, -0.5], [0, 0, 1]]) @ turn
    from_centres = np.array([[1, 0, 0.5], [0, 1, 0.5], [0, 0, 1]])
    return cv2.warpPerspective(
        tile,
        to_tile @ np.linalg.inv(camera.plane_homography()) @ from_centres,
        (camera.width, camera.height),
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REFLECT,
    )


def _shadows(subjects: Sequence[Subject], camera: Camera, lamp: np.ndarray, diffuse: float) -> np.ndarray:
    """The floor's gain: a shadow cast by the lamp, and a softer one straight down where the sky is hidden."""
    small = camera.resized(_LIGHT_MAP_WIDTH)
    pixels_per_m = small.focal_px / np.linalg.norm(small.position)
    gain = np.ones((small.height, small.width), np.float32)
    for source, strength, blur_m in ((lamp, 0.7 * diffuse, 0.035), (np.array([0, 0, 1.0]), 0.35, 0.08)):
        shadow = np.zeros_like(gain)
        for subject in subjects:
            centres, radii = subject.figure.discs[:, :3], subject.figure.discs[:, 3]
            spots = small.project(centres - centres[:, 2:] / source[2] * source).astype(int)
            for spot, radius in zip(spots.tolist(), radii * pixels_per_m, strict=True):
                cv2.circle(shadow, spot, round(radius), 1, -1)
        gain *= 1 - strength * cv2.GaussianBlur(shadow, (0, 0), float(blur_m * pixels_per_m))
    return gain


def _exposure(rng: np.random.Generator) -> np.ndarray:
    y, x = np.ogrid[-0.6:0.6:24j, -0.8:0.8:32j]
    vignette = 1 - rng.uniform(0.05, 0.45) * (x**2 + y**2)
    patches = 1 + 0.06 * textures.clouds(rng, (24, 32), 3)
    warmth, green = rng.normal(0, 0.04), rng.normal(0, 0.015)
    return (rng.uniform(0.7, 1.25) * vignette * patches)[..., None] * [1 + warmth, 1 + green, 1 - warmth]


@lru_cache(maxsize=1)
def _grain(height: int, width: int) -> np.ndarray:
    """One sheet of noise that frames take at random offsets, because fresh noise is slow."""
    grey = np.random.default_rng(0).integers(_LEVEL_STEP, size=(height, width), dtype=np.uint8)
    return cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB)


def _sensor(image: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    height, width = image.shape[:2]
    y, x = rng.integers(_NOISE_SLACK, size=2)
    noisy = cv2.add(image, _grain(height + _NOISE_SLACK, width + _NOISE_SLACK)[y : y + height, x : x + width])
    return np.bitwise_and(noisy, 256 - _LEVEL_STEP)
