"""A pig's shape: elliptical sections along a spine that bends, with ears, legs and a tail."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.interpolate import PchipInterpolator

from livestock_weight.simulate.mesh import Mesh, limb, stack, tube

DENSITY_KG_M3 = 1050.0

# Place along the body, then width and depth there as shares of the body's width and depth.
_PROFILE = np.array(
    [
        [0.000, 0.02, 0.02],
        [0.006, 0.30, 0.28],
        [0.030, 0.62, 0.58],
        [0.080, 0.90, 0.85],
        [0.160, 1.03, 0.96],  # hams
        [0.300, 0.88, 0.94],  # flank
        [0.450, 0.95, 1.00],
        [0.560, 0.94, 1.00],
        [0.660, 1.00, 0.96],  # shoulders
        [0.760, 0.73, 0.80],  # neck
        [0.830, 0.63, 0.68],  # jowls
        [0.890, 0.48, 0.50],
        [0.945, 0.27, 0.28],
        [0.990, 0.22, 0.20],  # snout
        [0.998, 0.17, 0.16],
        [1.000, 0.02, 0.02],
    ]
)
STATIONS = np.concatenate([[0, 0.002, 0.007, 0.016, 0.03, 0.05], np.linspace(0.075, 0.99, 33), [0.998, 1]])
_WIDTHS, _DEPTHS = PchipInterpolator(_PROFILE[:, 0], _PROFILE[:, 1:])(STATIONS).T
_EAR = np.array([0.7, 0.95, 1.0, 0.88, 0.55, 0.08])
_LEG = np.array([1.0, 0.85, 0.55, 0.42, 0.3])
_UP = np.array([0.0, 0.0, 1.0])


def _bump(centre: float, spread: float) -> np.ndarray:
    return np.exp(-0.5 * ((STATIONS - centre) / spread) ** 2)


@dataclass(frozen=True, slots=True)
class Body:
    length_m: float  # rump to snout
    width_m: float
    depth_m: float  # back to belly
    hams: float = 0.0  # extra width there, as a share
    shoulders: float = 0.0
    ears: float = 1.0  # relative size

    def sections(self) -> tuple[np.ndarray, np.ndarray]:
        """Half width and half depth in metres at each of `STATIONS`."""
        muscle = 1 + self.hams * _bump(0.15, 0.08) + self.shoulders * _bump(0.66, 0.07)
        return self.width_m / 2 * _WIDTHS * muscle, self.depth_m / 2 * _DEPTHS

    @property
    def weight_kg(self) -> float:
        """Of the trunk and head, whose volume no pose changes."""
        half_widths, half_depths = self.sections()
        return DENSITY_KG_M3 * float(np.trapezoid(np.pi * half_widths * half_depths, STATIONS * self.length_m))

    def scaled_to(self, weight_kg: float) -> "Body":
        scale = (weight_kg / self.weight_kg) ** (1 / 3)
        return replace(self, length_m=self.length_m * scale, width_m=self.width_m * scale, depth_m=self.depth_m * scale)


@dataclass(frozen=True, slots=True)
class Pose:
    bend: float = 0.0  # radians that the spine turns left from rump to snout
    head_turn: float = 0.0  # radians more, at the neck
    head_drop: float = 0.3  # 0 is level and 1 has the snout near the floor
    ear_spread: float = 0.8  # radians from straight ahead
    stride: float = 0.0  # -1 to 1
    lying: bool = False  # on the belly


@dataclass(frozen=True, slots=True, eq=False)
class Figure:
    """A posed animal."""

    back: Mesh  # what an outline covers: a ring at each of `STATIONS`, then the ears
    limbs: Mesh  # drawn but not outlined
    discs: np.ndarray  # (N, 4) x, y, z and radius along the spine, a cheap stand-in for collisions and shadows

    def moved(self, heading: float, position: np.ndarray) -> "Figure":
        centres = Mesh(self.discs[None, :, :3], np.empty(0, bool)).moved(heading, position).points[0]
        discs = np.column_stack([centres, self.discs[:, 3]])
        return Figure(self.back.moved(heading, position), self.limbs.moved(heading, position), discs)


def random_pose(rng: np.random.Generator) -> Pose:
    return Pose(
        bend=float(np.clip(rng.normal(0, 0.4), -0.9, 0.9)),
        head_turn=float(np.clip(rng.normal(0, 0.22), -0.45, 0.45)),
        head_drop=rng.uniform(0.1, 0.9),
        ear_spread=rng.uniform(0.55, 1.05),
        stride=rng.uniform(-1, 1),
        lying=rng.random() < 0.2,
    )


def pose_body(body: Body, pose: Pose) -> Figure:
    """The body on the floor at the origin, facing +x."""
    length = body.length_m
    half_widths, half_depths = body.sections()
    if pose.lying:
        spread = 1.03 + 0.22 * _bump(0.36, 0.19)  # the belly flattens and keeps its volume
        half_widths, half_depths = half_widths * spread, half_depths / spread
    # A standing pig's height follows its length and not its depth, or perspective would give the depth away.
    level = half_depths.max() if pose.lying else 0.35 * length
    head = np.clip((STATIONS - 0.68) / 0.32, 0, 1)
    heights = level - pose.head_drop * (level - 0.04 * length) * head**1.6

    # Sections stay upright and square to the spine's plan, so bending keeps the volume (Pappus).
    bearings = pose.bend * (STATIONS - 0.45) + pose.head_turn * np.clip(head * 1.8, 0, 1)
    ahead = np.column_stack([np.cos(bearings), np.sin(bearings), np.zeros_like(bearings)])
    left = ahead[:, [1, 0, 2]] * [-1, 1, 0]
    steps = (ahead[1:] + ahead[:-1]) / 2 * np.diff(STATIONS)[:, None] * length
    spine = np.concatenate([np.zeros((1, 3)), steps.cumsum(0)])
    spine += heights[:, None] * _UP - spine.mean(0)
    trunk = tube(spine, left * half_widths[:, None], _UP * half_depths[:, None])

    crown, hip, shoulder = np.searchsorted(STATIONS, [0.79, 0.13, 0.64])
    ear_length = 0.125 * length * body.ears
    ears, limbs = [], []
    for side in (1, -1):
        root = spine[crown] + 0.55 * side * left[crown] * half_widths[crown] + 0.8 * _UP * half_depths[crown]
        way = ahead[crown] * np.cos(pose.ear_spread) + side * left[crown] * np.sin(pose.ear_spread) + 0.1 * _UP
        ears.append(limb(root, root + ear_length * way, 0.29 * ear_length * _EAR, flatness=0.3))
        for ring, swing in ((hip, side), (shoulder, -side)):
            top = spine[ring] + 0.45 * side * left[ring] * half_widths[ring] - 0.3 * _UP * half_depths[ring]
            forward, out = (0.19 + 0.02 * swing * pose.stride, 0.095) if pose.lying else (0.09 * swing * pose.stride, 0)
            foot = top * [1, 1, 0] + length * (forward * ahead[ring] + out * side * left[ring] + 0.015 * _UP)
            limbs.append(limb(top, foot, 0.048 * length * _LEG))
    dock = spine[1] + 0.03 * length * _UP
    limbs.append(limb(dock, dock + length * (0.03 * pose.stride * left[0] - 0.045 * ahead[0]), 0.011 * length * _LEG))

    discs = np.column_stack([spine, half_widths])[6::2]
    return Figure(stack([trunk, *ears]), stack(limbs), discs)
