"""Random versions of labelled outlines, for training weight networks."""

from dataclasses import dataclass

import numpy as np

from livestock_weight.geometry.contours import area

DENSE_POINTS = 512
WOBBLE_CYCLES = slice(4, 24)  # around the outline; slower ones would change the body's build
NOISE_FRAME_WIDTH = 768  # the paper's, so that its 2 px mean the same at any resolution


@dataclass(frozen=True)
class OutlineSettings:
    rotation: float  # degrees, about the centre of the frame, either way
    flip: bool
    points: int  # how many of the 512 are kept
    random_points: bool  # at random, not evenly spaced
    noise: float  # width of the uniform noise on each coordinate, in pixels
    blur: float = 0.0  # the widest smoothing, as a share of the perimeter
    wobble: float = 0.0  # the largest slow error along the edge, as a share of the square root of the area


def augment_outlines(
    outlines: np.ndarray, frame_size: np.ndarray, settings: OutlineSettings, random: np.random.Generator
) -> np.ndarray:
    """(B, 512, 2) evenly spaced outlines to (B, points, 2), still in order.

    The authors' release clips turned outlines to the frame and keeps their weight; here they stay whole. Its noise runs
    from 0 up; here it is centred.
    """
    count = len(outlines)
    if settings.blur or settings.wobble:
        outlines = _as_if_predicted(outlines, settings, random)
    if settings.random_points:
        kept = np.sort(random.random((count, DENSE_POINTS)).argpartition(settings.points)[:, : settings.points])
    else:
        step = DENSE_POINTS // settings.points
        kept = np.arange(settings.points) * DENSE_POINTS // settings.points + random.integers(step, size=(count, 1))
    points = outlines[np.arange(count)[:, None], kept] - frame_size / 2
    if settings.flip:
        points[..., 0] *= random.choice([-1, 1], (count, 1))
    angle = np.radians(random.uniform(-settings.rotation, settings.rotation, count))
    points = points @ np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]]).transpose(2, 0, 1)
    points += random.uniform(-0.5, 0.5, points.shape) * settings.noise * frame_size[0] / NOISE_FRAME_WIDTH
    return (points + frame_size / 2).astype(np.float32)


def _as_if_predicted(outlines: np.ndarray, settings: OutlineSettings, random: np.random.Generator) -> np.ndarray:
    """A contour model rounds off ears and wanders about the edge, but keeps the area. Weight should follow neither."""
    count, areas = len(outlines), area(outlines)[:, None, None]
    cycles = np.arange(DENSE_POINTS // 2 + 1)[:, None]
    spectrum = np.fft.rfft(outlines, axis=1, norm="forward")
    spectrum *= np.exp(-2 * (np.pi * cycles * random.uniform(0, settings.blur, (count, 1, 1))) ** 2)
    slow = spectrum[:, WOBBLE_CYCLES]
    size = random.uniform(0, settings.wobble, (count, 1, 1)) * np.sqrt(areas / slow.shape[1]) / 2
    slow += size * (random.normal(size=slow.shape) + 1j * random.normal(size=slow.shape))
    changed, centres = np.fft.irfft(spectrum, axis=1, norm="forward"), spectrum[:, :1].real
    return centres + (changed - centres) * np.sqrt(areas / np.maximum(area(changed), 1e-6)[:, None, None])
