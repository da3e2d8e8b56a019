"""Pigs that walk about a pen, rest, lie down, push past each other and visit a feeder, or file through an aisle."""

import functools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from livestock_weight.simulate.body import Body, Figure, Pose, pose_body, random_pose

PEN_M = np.array([1.35, 0.9])  # half of the area in which a pig's middle stays; its ends then often leave the view
FEEDER = np.array([0.45, 0.0])
SPEED, TURN_RATE = 0.35, 1.2  # metres and radians a second
SETTLING_STEPS = 40
AISLE_REACH_M = 1.9  # from the camera to where a pig's middle enters and leaves a drive's frames
SOLID_DISCS = 10  # of a driven pig's 18: its head and neck pass over or under a neighbour


@dataclass
class _Walker:
    body: Body
    position: np.ndarray
    heading: float
    pose: Pose
    wish: Pose  # that the pose drifts towards
    goal: np.ndarray
    rest: float = 0.0  # seconds left
    patience: float = 0.0
    gait: float = 0.0

    def step(self, seconds: float, rng: np.random.Generator) -> None:
        way, self.patience, self.rest = self.goal - self.position, self.patience - seconds, self.rest - seconds
        if self.rest <= 0 and (np.hypot(*way) < 0.2 or self.patience <= 0):
            self.wish, self.rest = random_pose(rng), rng.exponential(1.5)
            self.rest += 4 * self.wish.lying
            self.goal = FEEDER if rng.random() < 0.4 else rng.uniform(-1, 1, 2) * PEN_M
            self.patience = self.rest + rng.uniform(4, 8)
        if self.rest <= 0:
            turn = np.angle(np.exp(1j * (np.arctan2(way[1], way[0]) - self.heading)))
            self.heading += np.clip(turn, -TURN_RATE * seconds, TURN_RATE * seconds)
            pace = SPEED * seconds * max(np.cos(turn), 0.1)
            self.position = self.position + pace * np.array([np.cos(self.heading), np.sin(self.heading)])
            self.gait += 12 * pace
        share = min(1.5 * seconds, 1)
        drifted = {
            name: (1 - share) * getattr(self.pose, name) + share * getattr(self.wish, name)
            for name in ("bend", "head_turn", "head_drop", "ear_spread")
        }
        self.pose = replace(self.pose, **drifted, stride=np.sin(self.gait), lying=self.wish.lying and self.rest > 0)


def walk(bodies: Sequence[Body], fps: float, rng: np.random.Generator) -> Iterator[list[Figure]]:
    """Each frame's figures, without end."""
    walkers = []
    for body in bodies:
        pose, (position, goal) = replace(random_pose(rng), lying=False), rng.uniform(-1, 1, (2, 2)) * PEN_M
        walkers.append(_Walker(body, position, rng.uniform(0, 2 * np.pi), pose, pose, goal, patience=rng.uniform(0, 5)))
    steps = SETTLING_STEPS
    while True:
        for walker in walkers:
            walker.step(1 / fps, rng)
        figures = [pose_body(walker.body, walker.pose) for walker in walkers]
        for _ in range(steps):
            _push_apart(walkers, np.stack([figure.discs for figure in figures]), PEN_M)
        steps = 3
        yield [figure.moved(each.heading, each.position) for figure, each in zip(figures, walkers, strict=True)]


def file_through(
    bodies: Sequence[Body], half_width_m: float, fps: float, rng: np.random.Generator
) -> list[Callable[[], list[Figure]]]:
    """For each moment of one drive along x, what poses its figures. Pigs weave, dawdle and jostle."""
    way, count, walkers = rng.choice([-1, 1]), len(bodies), []
    for body, behind in zip(bodies, rng.permutation(rng.uniform(0.3, 1.1, count).cumsum()), strict=True):
        pose, start = random_pose(rng), np.array([-way * (AISLE_REACH_M + behind), rng.uniform(-0.4, 0.4)])
        walkers.append(_Walker(body, start, 0, replace(pose, lying=False), pose, start))
    discs = np.stack([pose_body(body, Pose()).discs[:SOLID_DISCS] for body in bodies])
    limits = np.array([np.inf, half_width_m - 0.33])
    (speeds, rates), phases = rng.uniform((0.6, 0.8), (0.9, 2.2), (count, 2)).T, rng.uniform(0, 2 * np.pi, (count, 2))
    speeds *= 1 - 0.2 * (way * np.array([each.position[0] for each in walkers]) + AISLE_REACH_M)  # the last is driven
    moments: list[Callable[[], list[Figure]]] = []
    for step in range(round(20 * fps)):
        for each, speed, (weave, dawdle) in zip(walkers, speeds, phases + rates[:, None] * step / fps, strict=True):
            slant = 0.4 * np.sin(weave) - 0.35 * way * each.position[1]
            each.heading = np.pi * (way < 0) + slant
            pace = speed * (1 + 0.5 * np.sin(dawdle)) / fps
            each.position = each.position + pace * np.array([np.cos(each.heading), np.sin(each.heading)])
            each.gait += 12 * pace
            turn, drop = each.wish.head_turn + 0.25 * np.sin(2 * weave), 0.5 + 0.35 * np.sin(dawdle)
            each.pose = replace(
                each.pose, bend=0.6 * np.cos(weave), head_turn=turn, head_drop=drop, stride=np.sin(each.gait)
            )
        for _ in range(3):
            _push_apart(walkers, discs, limits)
        along = way * np.array([each.position[0] for each in walkers])
        if along.min() > AISLE_REACH_M / 2:
            break
        if along.max() > -AISLE_REACH_M / 2:
            moments.append(functools.partial(_figures, [replace(each) for each in walkers]))
    return moments


def _figures(walkers: list[_Walker]) -> list[Figure]:
    return [pose_body(each.body, each.pose).moved(each.heading, each.position) for each in walkers]


def _push_apart(walkers: list[_Walker], discs: np.ndarray, limits: np.ndarray) -> None:
    """`discs` are (P, D, 4), of each pig at the origin."""
    arms = (discs[..., :2] @ [1, 1j]) * np.exp(1j * np.array([each.heading for each in walkers]))[:, None]
    spines, radii = arms + np.array([each.position @ [1, 1j] for each in walkers])[:, None], discs[..., 3]
    apart = spines[:, :, None, None] - spines
    depths = (
        np.maximum(radii[:, :, None, None] + radii - np.abs(apart), 0)
        * ~np.eye(len(walkers), dtype=bool)[:, None, :, None]
    )
    pushes = (depths * apart / (np.abs(apart) + 1e-9)).sum((2, 3)) / np.maximum((depths > 0).sum((1, 2, 3)), 1)[:, None]
    for walker, arm, push in zip(walkers, arms, pushes, strict=True):
        walker.position = np.clip(walker.position + 0.7 * np.array([push.sum().real, push.sum().imag]), -limits, limits)
        walker.heading += float((arm.conj() * push).sum().imag / np.mean(np.abs(arm) ** 2)) * 0.3
