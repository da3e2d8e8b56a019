"""Places animals so that each is either wholly in view or clearly cut by the frame's edge."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import shapely

from livestock_weight.geometry.camera import Camera
from livestock_weight.simulate.body import Figure
from livestock_weight.simulate.mesh import silhouette

CUT_RANGE = (0.15, 0.85)  # share of a cut animal's outline that lies outside the frame
MAX_HIDDEN = 0.01  # share of an outline that one neighbour may overlap
_CANDIDATES = 160
_EXACT_TRIES = 4


@dataclass(frozen=True, slots=True, eq=False)
class Placed:
    figure: Figure
    outline: shapely.Polygon  # pixels of the camera that it was placed for
    whole: bool


def place(
    figure: Figure, others: Sequence[Placed], camera: Camera, rng: np.random.Generator, *, whole: bool
) -> Placed | None:
    """A free spot for a figure that stands at the origin, or None if none is found."""
    size = np.array([camera.width, camera.height])
    headings = rng.uniform(0, 2 * np.pi, _CANDIDATES)
    reach = (0.1, 0.9) if whole else (-0.1, 1.1)
    positions = camera.unproject(rng.uniform(*reach, (_CANDIDATES, 2)) * size, figure.discs[0, 2])
    huddle = bool(others) and rng.random() < 0.55
    if huddle:
        half = _CANDIDATES // 2
        headings[:half], positions[:half] = _alongside(figure, others, half, rng)

    # Discs sift the candidates, because a true silhouette costs milliseconds.
    x, y, z, radii = figure.discs.T
    plan = (x + 1j * y) * np.exp(1j * headings)[:, None] + (positions @ [1, 1j])[:, None]
    centres = np.stack(np.broadcast_arrays(plan.real, plan.imag, z), axis=-1)
    pixels = camera.project(centres)
    radii_px = radii * camera.focal_px / np.linalg.norm(centres - camera.position, axis=-1)
    margins = np.minimum(pixels, size - pixels).min(-1)
    if whole:
        fits = (margins > radii_px + 0.01 * camera.width).all(1)
    else:
        outside = np.clip(0.5 - margins / (2 * radii_px), 0, 1) @ radii / radii.sum()
        fits = (outside > CUT_RANGE[0] + 0.07) & (outside < CUT_RANGE[1] - 0.1)
    order = np.flatnonzero(fits)
    if others:
        taken = np.concatenate([other.figure.discs for other in others])
        gaps = (np.abs(plan[order, :, None] - taken[:, :2] @ [1, 1j]) - radii[:, None] - taken[:, 3]).min((1, 2))
        order, gaps = order[gaps >= 0], gaps[gaps >= 0]
        if huddle:
            order = order[np.argsort(gaps, kind="stable")]

    for index in order[:_EXACT_TRIES]:
        moved = figure.moved(headings[index], positions[index])
        placed = Placed(moved, silhouette(moved.back, camera), whole)
        if _unambiguous(placed, others, camera):
            return placed
    return None


def _alongside(
    figure: Figure, others: Sequence[Placed], count: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Headings and positions flank to flank with a neighbour, which chance alone seldom gives."""
    discs = np.stack([other.figure.discs for other in others])[rng.integers(len(others), size=count)]
    spines = discs[..., :2] @ [1, 1j]
    ahead = np.angle(spines[:, -4] - spines[:, 0])
    apart = (discs[..., 3].max(1) + figure.discs[:, 3].max()) * rng.uniform(0.85, 1.35, count)
    spots = spines.mean(1) + np.exp(1j * ahead) * (rng.normal(0, 0.2, count) + 1j * rng.choice([-1, 1], count) * apart)
    headings = ahead + np.pi * rng.integers(2, size=count) + rng.normal(0, 0.15, count)
    return headings, np.column_stack([spots.real, spots.imag])


def _unambiguous(placed: Placed, others: Sequence[Placed], camera: Camera) -> bool:
    outline, frame = placed.outline, shapely.box(0, 0, camera.width, camera.height)
    if placed.whole:
        if not frame.contains(outline):
            return False
    elif not CUT_RANGE[0] <= outline.difference(frame).area / outline.area <= CUT_RANGE[1]:
        return False
    return all(
        outline.intersection(other.outline).area <= MAX_HIDDEN * min(outline.area, other.outline.area)
        for other in others
    )
