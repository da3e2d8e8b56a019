"""Cattle of known size and weight: one tube from rump to muzzle, with legs, ears and a tail.

A place is a share of the body length, from 0 at the pin bones to 1 at the point of the shoulder.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.interpolate import PchipInterpolator

from livestock_weight.simulate.mesh import Mesh, limb, stack, tube

OTHER, TORSO, CENTRE = 0, 1, 2  # the centre body is the part of the torso between the legs
HIP, CHEST, CENTRE_PLACES = 0.33, 0.72, (0.36, 0.75)
DENSITY_KG_M3, DENSITY_SD = 1050.0, 0.025  # of the trunk's volume, so it stands for the legs too
FILL_SD = 0.02  # gut fill and the scale's own error, which no shape shows

# Place; the top line below the rump's top and the depth, as shares of the chest's depth; width as a share of the
# chest's; and how much wider the section is below its middle than above.
_PROFILE = np.array(
    [
        [0.000, 0.36, 0.02, 0.02, 0.00],
        [0.004, 0.17, 0.42, 0.36, -0.05],
        [0.020, 0.08, 0.64, 0.62, -0.10],  # pin bones
        [0.070, 0.02, 0.82, 0.92, -0.12],
        [0.160, 0.00, 0.91, 1.10, -0.12],  # waist, the rump's top
        [0.260, 0.02, 0.94, 1.14, -0.10],  # hooks
        [0.330, 0.05, 0.97, 1.20, 0.04],
        [0.470, 0.11, 1.03, 1.37, 0.10],  # belly
        [0.590, 0.14, 1.02, 1.23, 0.06],
        [0.690, 0.13, 1.00, 1.01, 0.00],
        [0.720, 0.12, 1.00, 1.00, 0.00],  # chest, behind the elbows
        [0.750, 0.11, 1.00, 1.01, 0.00],
        [0.860, 0.07, 1.00, 1.07, 0.12],  # withers and shoulders
        [0.950, 0.11, 0.93, 0.93, 0.16],
        [0.990, 0.14, 0.84, 0.72, 0.10],  # brisket
        [1.010, 0.15, 0.70, 0.58, 0.00],
        [1.100, 0.19, 0.59, 0.46, -0.10],  # neck
        [1.220, 0.21, 0.51, 0.42, -0.10],
        [1.300, 0.20, 0.52, 0.52, -0.15],  # poll and jaw
        [1.400, 0.25, 0.42, 0.46, -0.15],
        [1.500, 0.32, 0.28, 0.32, 0.00],
        [1.560, 0.34, 0.24, 0.31, 0.00],  # muzzle
        [1.580, 0.45, 0.02, 0.02, 0.00],
    ]
)
PLACES = np.concatenate(
    [
        [0, 0.001, 0.004, 0.01, 0.02, 0.04],
        np.arange(2, 33) * 0.03,
        [0.98, 0.99, 1, 1.01, 1.03],
        np.arange(53, 79, 2) / 50,
    ]
)
PLACES = np.append(PLACES, [1.56, 1.58]).round(3)
_DROPS, _DEPTHS, _WIDTHS, _PEARS = PchipInterpolator(_PROFILE[:, 0], _PROFILE[:, 1:])(PLACES).T
_UP = np.array([0.0, 0.0, 1.0])
# A leg's rings from the hoof up: height as a share of its top's, then forward shift and radius in body lengths.
_FORE = np.array([[0, 0.01, 0.034], [0.1, 0, 0.025], [0.3, 0, 0.021], [0.42, 0.005, 0.031], [0.5, 0, 0.029],
                  [0.75, -0.005, 0.046], [1, 0, 0.055]])  # fmt: skip
_HIND = np.array([[0, -0.03, 0.034], [0.1, -0.045, 0.025], [0.3, -0.055, 0.023], [0.45, -0.065, 0.035],
                  [0.55, -0.04, 0.036], [0.75, 0.01, 0.068], [1, 0.02, 0.085]])  # fmt: skip
_TAPER = np.array([0.5, 1.0, 0.95, 0.7, 0.1])


def _bump(centre: float, spread: float) -> np.ndarray:
    return np.exp(-0.5 * ((PLACES - centre) / spread) ** 2)


def _ramp(start: float, end: float) -> np.ndarray:
    return np.clip((PLACES - start) / (end - start), 0, 1)


def _ring(place: float) -> int:
    return int(np.abs(PLACES - place).argmin())


@dataclass(frozen=True, slots=True)
class Cow:
    length_m: float  # pin bones to the point of the shoulder
    height_m: float  # at the rump's top
    depth_m: float  # of the chest
    width_m: float
    belly: float = 0.0  # extra width there, as a share
    hams: float = 0.0
    withers: float = 0.0  # extra height there, as a share of the depth
    sag: float = 0.0  # of the back, likewise
    head: float = 1.0  # relative length of neck and head
    kg_per_m3: float = DENSITY_KG_M3

    def sections(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """Metres at each of `PLACES`, standing: distance from the rear, centre's height, half width, half depth."""
        along = self.length_m * np.where(PLACES > 1, 1 + (PLACES - 1) * self.head, PLACES)
        widths = self.width_m * _WIDTHS * (1 + self.belly * _bump(0.47, 0.09) + self.hams * _bump(0.15, 0.1))
        depths = self.depth_m * _DEPTHS * (1 + 0.4 * self.belly * _bump(0.47, 0.09))
        tops = self.height_m - self.depth_m * (_DROPS - self.withers * _ramp(0.5, 0.86) + self.sag * _bump(0.56, 0.15))
        return along, tops - depths / 2, widths / 2, depths / 2

    @property
    def weight_kg(self) -> float:
        along, _, half_widths, half_depths = self.sections()
        return float(self.kg_per_m3 * np.trapezoid(np.pi * half_widths * half_depths, along))

    def measurements(self) -> dict[str, float]:
        """The true values, standing square. The windows are the UAV paper's, for a body 1.2 m long, scaled."""
        along, centres, half_widths, half_depths = self.sections()
        x = np.linspace(0, self.length_m, 301)
        tops, hip, scale = np.interp(x, along, centres + half_depths), HIP * self.length_m, self.length_m / 1.2

        def window(start: float, end: float) -> np.ndarray:
            return np.flatnonzero((x >= hip + start * scale) & (x <= hip + end * scale))

        waist, withers = (rows[tops[rows].argmax()] for rows in (window(-0.4, 0), window(0.55, 0.8)))
        spine = slice(waist, withers + 1)
        curve = np.polyval(np.polyfit(x[spine], tops[spine], 2), x[spine])
        rings = _trunk(self, Stance())[0].points
        chest, abdomen = rings[_ring(CHEST)], rings[(along > 0.1 * scale) & (along < 0.9 * scale)]
        values = {
            "withers_height_m": tops[withers],
            "waist_height_m": tops[waist],
            "hip_height_m": np.interp(hip, x, tops),
            "back_height_m": tops[window(0, 0.5)].min(),
            "abdomen_width_m": np.ptp(abdomen[..., 1]),
            "backbone_length_m": np.hypot(np.diff(x[spine]), np.diff(curve)).sum(),
            "body_length_m": self.length_m,
            "chest_girth_m": np.linalg.norm(np.diff(chest, axis=0), axis=1).sum(),
            "chest_width_m": 2 * half_widths[_ring(CHEST)],
            "chest_depth_m": 2 * half_depths[_ring(CHEST)],
        }
        return {name: float(value) for name, value in values.items()}


def random_cow(weight_kg: float, rng: np.random.Generator) -> Cow:
    """An individual of exactly that weight, from a calf of 50 kg to an adult of 900. Calves are leggier."""
    frame, tall, long, deep, belly, hams, withers, sag, head, dense, fill = np.clip(rng.normal(size=11), -2.5, 2.5)
    size = weight_kg / 415
    cow = Cow(
        length_m=1.42 * size**0.31 * (1 + 0.015 * frame + 0.025 * long),
        height_m=1.27 * size**0.21 * (1 + 0.02 * frame + 0.02 * tall),
        depth_m=0.63 * size**0.33 * (1 + 0.025 * deep),
        width_m=1.0,
        belly=0.06 * belly,
        hams=0.04 * hams,
        withers=0.03 * withers - 0.03 * np.clip(1 - size, -1, 1),
        sag=0.02 * sag,
        head=1 + 0.05 * head,
        kg_per_m3=DENSITY_KG_M3 * (1 + DENSITY_SD * dense) * (1 + FILL_SD * fill),
    )
    return replace(cow, width_m=float(weight_kg / cow.weight_kg))  # the volume is proportional to the width


@dataclass(frozen=True, slots=True)
class Stance:
    bend: float = 0.0  # radians that the torso turns left from rump to shoulder
    head_turn: float = 0.0  # radians more, along the neck
    neck_drop: float = 0.0  # radians below level: -0.5 is alert and 1 is grazing
    stride: float = 0.0  # -1 to 1 at a stand, and up to 1.6 at a walk
    lying: bool = False  # on the breastbone, with the legs folded
    roll: float = 0.0  # radians that the hindquarters lean, when lying


def random_stance(rng: np.random.Generator, lying: bool = False) -> Stance:
    bend, turn = np.clip(rng.normal(size=2), -2, 2)
    if lying:
        return Stance(0.25 * bend, 0.6 * turn, rng.uniform(-0.9, 0.1), rng.uniform(-1, 1), True, rng.uniform(-0.4, 0.4))
    return Stance(0.08 * bend, 0.35 * turn, rng.uniform(-0.45, 0.9), rng.uniform(-1, 1))


@dataclass(frozen=True, slots=True, eq=False)
class PosedCow:
    mesh: Mesh  # its first rings are the trunk's, one at each of `PLACES`
    parts: np.ndarray  # for each ring, the part that the skin from it to the next belongs to

    def moved(self, heading: float, position: np.ndarray) -> "PosedCow":
        return replace(self, mesh=self.mesh.moved(heading, position))


def pose_cow(cow: Cow, stance: Stance) -> PosedCow:
    """On the floor at z = 0, facing +x, with the middle of its torso over the origin."""
    trunk, spine, ahead, left = _trunk(cow, stance)
    length, half_widths = cow.length_m, cow.sections()[2]
    poll, limbs = _ring(1.3), []
    for side in (1, -1):
        root = 0.5 * (spine[poll] + trunk.points[poll, 12]) + 0.7 * side * left[poll] * half_widths[poll]
        limbs.append(limb(root, root + 0.12 * length * side * left[poll], 0.022 * length * _TAPER, flatness=1.4))
        for ring, shape, swing in ((_ring(0.15), _HIND, side), (_ring(0.87), _FORE, -side)):
            top = spine[ring] + 0.5 * side * left[ring] * half_widths[ring] - 0.1 * cow.depth_m * _UP
            if stance.lying:
                knee = top * [1, 1, 0] + length * (0.05 * _UP + 0.09 * side * left[ring])
                reach = length * (0.24 + 0.05 * swing * stance.stride) * ahead[ring]
                limbs.append(limb(knee, knee + reach, 0.045 * length * _TAPER))
            else:
                limbs.append(_leg(top, ahead[ring], left[ring], shape * [1, length, length], swing * stance.stride))
    dock = trunk.points[_ring(0.02), 12] - 0.015 * length * (ahead[0] + _UP)
    tip = dock + length * (0.08 * stance.stride * left[0] - (0.05 + 0.04 * abs(stance.stride)) * ahead[0] - 0.5 * _UP)
    limbs.append(limb(dock, np.maximum(tip, [-np.inf, -np.inf, 0.02]), 0.017 * length * _TAPER))

    mesh = stack([trunk, *limbs])
    mesh.points[..., 2] = np.maximum(mesh.points[..., 2], 0)
    parts = np.full(len(mesh.points), OTHER)
    parts[: _ring(1)] = TORSO
    ends = np.cumsum([len(each.points) for each in (trunk, *limbs)])[1:]
    parts[[end - 2 for end, each in zip(ends, limbs, strict=True) if len(each.points) == len(_FORE)]] = TORSO  # thighs
    parts[_ring(CENTRE_PLACES[0]) : _ring(CENTRE_PLACES[1])] = CENTRE
    return PosedCow(mesh, parts)


def _trunk(cow: Cow, stance: Stance) -> tuple[Mesh, np.ndarray, np.ndarray, np.ndarray]:
    """The tube, and at each ring its centre and the level directions ahead and to the left."""
    along, heights, half_widths, half_depths = cow.sections()
    if stance.lying:
        spread = 1 + 0.06 * _bump(0.4, 0.2)  # the belly flattens, and gains in width what the floor cuts off
        half_widths, half_depths = half_widths * spread**2, half_depths / spread
        heights = heights - np.interp(PLACES, [0.15, 0.8], (heights - half_depths)[[_ring(0.15), _ring(0.8)]])
    bearings = stance.bend * (_ramp(0, 1) - 0.5) + stance.head_turn * _ramp(1, 1.3)
    nod = 0.75 - 0.45 * stance.neck_drop  # the head hangs from the neck, less so as that drops
    pitches = (stance.neck_drop * _ramp(1.01, 1.22) + nod * _ramp(1.2, 1.42))[:, None]
    ahead = np.column_stack([np.cos(bearings), np.sin(bearings), np.zeros_like(bearings)])
    left = ahead[:, [1, 0, 2]] * [-1, 1, 0]
    forward, up = ahead * np.cos(pitches) - _UP * np.sin(pitches), ahead * np.sin(pitches) + _UP * np.cos(pitches)
    steps = (forward[1:] + forward[:-1]) / 2 * np.diff(along)[:, None] + up[1:] * np.diff(heights)[:, None]
    spine = np.concatenate([np.zeros((1, 3)), steps.cumsum(0)]) + heights[0] * _UP
    spine[:, :2] -= (spine[0, :2] + spine[_ring(1), :2]) / 2

    rolls = stance.roll * (1 - _ramp(0.3, 1.1))[:, None]
    across, up = left * np.cos(rolls) + up * np.sin(rolls), up * np.cos(rolls) - left * np.sin(rolls)
    # Widening an ellipse below by as much as it is narrowed above keeps its area.
    _, sideways, upwards = tube(np.zeros((1, 3)), np.eye(3)[1:2], np.eye(3)[2:]).points[0].T
    offsets = half_widths[:, None] * sideways * (1 - _PEARS[:, None] * upwards)
    points = (
        spine[:, None] + offsets[..., None] * across[:, None] + (up * half_depths[:, None])[:, None] * upwards[:, None]
    )
    return Mesh(points, np.ones(len(PLACES) - 1, bool)), spine, ahead, left


def _leg(top: np.ndarray, ahead: np.ndarray, left: np.ndarray, shape: np.ndarray, swing: float) -> Mesh:
    shares, shifts, radii = shape.T[:, :, None]
    centres = top * [1, 1, 0] + top[2] * (shares * _UP + 0.3 * swing * (1 - shares) * ahead) + shifts * ahead
    return tube(centres, 0.8 * radii * left, -1.15 * radii * ahead)
