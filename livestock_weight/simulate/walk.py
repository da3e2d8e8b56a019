"""Pigs that walk about a pen, rest, lie down, push past each other and visit a feeder."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from livestock_weight.simulate.body import Body, Figure, Pose, pose_body, random_pose

PEN_M = np.array([1.35, 0.9])  # half of the area in which a pig's middle stays; its ends then often leave the view
FEEDER = np.array([0.45, 0.0])
SPEED, TURN_RATE = 0.35, 1.2  # metres and radians a second
SETTLING_STEPS = 40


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
            _push_apart(walkers, figures)
        steps = 3
        yield [figure.moved(each.heading, each.position) for figure, each in zip(figures, walkers, strict=True)]


def _push_apart(walkers: list[_Walker], figures: list[Figure]) -> None:
    arms = np.stack(
        [
            (figure.discs[:, :2] @ [1, 1j]) * np.exp(1j * each.heading)
            for figure, each in zip(figures, walkers, strict=True)
        ]
    )
    spines = arms + np.array([each.position @ [1, 1j] for each in walkers])[:, None]
    radii = np.stack([figure.discs[:, 3] for figure in figures])
    apart = spines[:, :, None, None] - spines
    depths = (
        np.maximum(radii[:, :, None, None] + radii - np.abs(apart), 0)
        * ~np.eye(len(walkers), dtype=bool)[:, None, :, None]
    )
    pushes = (depths * apart / (np.abs(apart) + 1e-9)).sum((2, 3)) / np.maximum((depths > 0).sum((1, 2, 3)), 1)[:, None]
    for walker, arm, push in zip(walkers, arms, pushes, strict=True):
        walker.position = np.clip(walker.position + 0.7 * np.array([push.sum().real, push.sum().imag]), -PEN_M, PEN_M)
        walker.heading += float((arm.conj() * push).sum().imag / np.mean(np.abs(arm) ** 2)) * 0.3
