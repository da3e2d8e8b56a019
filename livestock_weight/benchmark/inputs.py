"""Seeded inputs to time things on."""

import numpy as np

from livestock_weight.geometry.contours import resample


def bent_bodies(count: int, seed: int = 0, noise: float = 0.0, points: int = 128) -> np.ndarray:
    """(count, points, 2) pig-sized, bent outlines in a 768x576 frame, with `noise` pixels of jitter."""
    random, angle = np.random.default_rng(seed), np.linspace(0, 2 * np.pi, 256, endpoint=False)
    bodies = []
    for _ in range(count):
        length, bend, heading = random.uniform(70, 150), random.uniform(-0.4, 0.4), random.uniform(0, 2 * np.pi)
        along, across = np.cos(angle), np.sin(angle) * (0.3 + 0.05 * np.cos(angle))
        ring = length * (along + 1j * (across + bend * along**2)) * np.exp(1j * heading)
        bodies.append(resample(np.stack([ring.real, ring.imag], 1) + random.uniform([200, 170], [570, 400]), points))
    return (np.stack(bodies) + random.normal(0, noise, (count, points, 2))).astype(np.float32)
