"""Random versions of labelled outlines, for training weight networks."""

from dataclasses import dataclass

import numpy as np

DENSE_POINTS = 512
KEPT_POINTS = 128
NOISE_FRAME_WIDTH = 768  # the paper's, so that its 2 px mean the same at any resolution


@dataclass(frozen=True)
class OutlineSettings:
    rotation: float  # degrees, about the centre of the frame, either way
    flip: bool
    random_points: bool  # keep 128 of 512 points at random, not every fourth
    noise: float  # width of the uniform noise on each coordinate, in pixels
    growth: float  # an animal is scaled by up to this share, and its weight by the cube


def augment_outlines(
    outlines: np.ndarray,
    weights: np.ndarray,
    frame_size: np.ndarray,
    settings: OutlineSettings,
    random: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray]:
    """(B, 512, 2) evenly spaced outlines and (B,) kg to (B, 128, 2) points, still in order, and their kg.

    The authors' release clips turned outlines to the frame and keeps their weight; here they stay whole. Its noise runs
    from 0 up; here it is centred.
    """
    count = len(outlines)
    if settings.random_points:
        kept = np.sort(random.random((count, DENSE_POINTS)).argpartition(KEPT_POINTS)[:, :KEPT_POINTS])
    else:
        step = DENSE_POINTS // KEPT_POINTS
        kept = np.arange(0, DENSE_POINTS, step) + random.integers(step, size=(count, 1))
    points = outlines[np.arange(count)[:, None], kept] - frame_size / 2
    growth = np.exp(random.uniform(-settings.growth, settings.growth, count))
    centre = points.mean(1, keepdims=True)
    points = centre + (points - centre) * growth[:, None, None]
    if settings.flip:
        points[..., 0] *= random.choice([-1, 1], (count, 1))
    angle = np.radians(random.uniform(-settings.rotation, settings.rotation, count))
    points = points @ np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]]).transpose(2, 0, 1)
    points += random.uniform(-0.5, 0.5, points.shape) * settings.noise * frame_size[0] / NOISE_FRAME_WIDTH
    return (points + frame_size / 2).astype(np.float32), (weights * growth**3).astype(np.float32)
