"""An ideal pinhole camera above a flat floor.

World coordinates are metres with z up and the floor at z = 0; seen from above, x runs right and y up the picture.
Pixels are COCO's: continuous, x right, y down, (0, 0) the top-left corner of the top-left pixel.
"""

import math
from dataclasses import dataclass, replace

import numpy as np


@dataclass(frozen=True, slots=True)
class Camera:
    """Aimed at the world's origin. With a tilt it stands back along -y, so the top of the picture is further away."""

    width: int
    height: int
    focal_px: float
    height_m: float
    tilt_deg: float = 0.0  # from straight down

    @property
    def position(self) -> np.ndarray:
        return self.height_m * np.array([0.0, -math.tan(math.radians(self.tilt_deg)), 1.0])

    @property
    def matrix(self) -> np.ndarray:
        """(3, 4), from homogeneous world points to pixels times depth."""
        sin, cos = math.sin(math.radians(self.tilt_deg)), math.cos(math.radians(self.tilt_deg))
        rotation = np.array([[1, 0, 0], [0, -cos, -sin], [0, sin, -cos]])
        lens = np.array([[self.focal_px, 0, self.width / 2], [0, self.focal_px, self.height / 2], [0, 0, 1]])
        return lens @ np.column_stack([rotation, -rotation @ self.position])

    def plane_homography(self, z_m: float = 0.0) -> np.ndarray:
        """(3, 3), from (x, y, 1) on the level plane at `z_m` to homogeneous pixels."""
        return self.matrix @ np.array([[1, 0, 0], [0, 1, 0], [0, 0, z_m], [0, 0, 1]])

    def project(self, points: np.ndarray) -> np.ndarray:
        """(..., 3) world points in front of the camera to (..., 2) pixels."""
        matrix = self.matrix
        scaled = points @ matrix[:, :3].T + matrix[:, 3]
        return scaled[..., :2] / scaled[..., 2:]

    def unproject(self, pixels: np.ndarray, z_m: float = 0.0) -> np.ndarray:
        """(..., 2) pixels to the (..., 2) world x and y where their rays meet the level plane at `z_m`."""
        inverse = np.linalg.inv(self.plane_homography(z_m))
        scaled = pixels @ inverse[:, :2].T + inverse[:, 2]
        return scaled[..., :2] / scaled[..., 2:]

    def resized(self, width: int) -> "Camera":
        """The same view with another number of pixels."""
        scale = width / self.width
        return replace(self, width=width, height=round(self.height * scale), focal_px=self.focal_px * scale)
