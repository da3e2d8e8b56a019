"""Draws meshes into RGB uint8 images, touching only the pixels near them."""

import cv2
import numpy as np

from livestock_weight.geometry.camera import Camera
from livestock_weight.geometry.contours import SHIFT, to_fixed_point
from livestock_weight.simulate.mesh import Mesh

_OVERSAMPLE = 4


def draw_plain(image: np.ndarray, mesh: Mesh, camera: Camera, colours: np.ndarray) -> None:
    """For small parts: each face takes the colour of its first corner from `colours`, (R, SIDES + 1, 3)."""
    quads, cells = _faces(mesh, camera)
    for quad, colour in zip(to_fixed_point(quads), colours[cells[:, 1], cells[:, 0]].tolist(), strict=True):
        cv2.fillConvexPoly(image, quad, colour, cv2.LINE_AA, SHIFT)


def draw_textured(image: np.ndarray, mesh: Mesh, camera: Camera, texture: np.ndarray, outline: np.ndarray) -> None:
    """Wraps `texture` over the mesh's grid. `outline` is the mesh's silhouette, (N, 2) pixels, and gives the edge."""
    low = np.maximum(np.floor(outline.min(0)).astype(int) - 1, 0)
    high = np.minimum(np.ceil(outline.max(0)).astype(int) + 1, [camera.width, camera.height])
    if (high <= low).any():
        return
    window = image[low[1] : high[1], low[0] : high[0]]
    height, width = window.shape[:2]
    alpha = _coverage(outline - low, height, width)

    quads, cells = _faces(mesh, camera)
    quads -= low
    nearest = np.zeros((height, width), np.uint16)
    for number, quad in enumerate(to_fixed_point(quads), 1):
        cv2.fillConvexPoly(nearest, quad, number, cv2.LINE_8, SHIFT)
    # Partly covered pixels on the rim borrow a neighbour's face.
    nearest = np.where(nearest > 0, nearest, cv2.dilate(nearest, np.ones((3, 3), np.uint8)))
    covered = np.flatnonzero(alpha)
    rows, columns = np.divmod(covered, width)
    face = np.maximum(nearest.ravel()[covered], 1).astype(np.intp) - 1

    # A face is small enough to treat as a parallelogram, which makes the look-up affine.
    a, b, c, d = quads.transpose(1, 0, 2)
    across, along, centre = (b + c - a - d) / 2, (c + d - a - b) / 2, (a + b + c + d) / 4 - 0.5
    area = across[:, 0] * along[:, 1] - across[:, 1] * along[:, 0]
    inverse = np.array([[along[:, 1], -along[:, 0]], [-across[:, 1], across[:, 0]]]) / area
    dx, dy = columns - centre[:, 0][face], rows - centre[:, 1][face]
    maps = np.zeros((2, height * width), np.float32)
    for axis in (0, 1):
        within = np.clip(inverse[axis, 0][face] * dx + inverse[axis, 1][face] * dy, -0.5, 0.5)
        texels = texture.shape[1 - axis] / mesh.points.shape[1 - axis]
        maps[axis][covered] = (cells[:, axis][face] + 1 + within) * texels - 0.5
    map_x, map_y = maps.reshape(2, height, width)
    skin = cv2.remap(texture, map_x, map_y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    share = alpha * np.float32(1 / 255)
    window[:] = cv2.blendLinear(skin, window, share, 1 - share)


def _coverage(outline: np.ndarray, height: int, width: int) -> np.ndarray:
    fine = np.zeros((height * _OVERSAMPLE, width * _OVERSAMPLE), np.uint8)
    cv2.fillPoly(fine, [to_fixed_point(outline * _OVERSAMPLE)], 255, cv2.LINE_8, SHIFT)
    return cv2.resize(fine, (width, height), interpolation=cv2.INTER_AREA)


def _faces(mesh: Mesh, camera: Camera) -> tuple[np.ndarray, np.ndarray]:
    """The faces that the camera sees, furthest first: (F, 4, 2) corner pixels and (F, 2) grid column and row."""
    grid = camera.project(mesh.points)
    quads = np.stack([grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]], axis=2)
    first, second = quads[:, :, 2] - quads[:, :, 0], quads[:, :, 3] - quads[:, :, 1]
    facing = first[..., 0] * second[..., 1] - first[..., 1] * second[..., 0] > 1e-9
    rows, columns = np.nonzero(facing & mesh.joined[:, None])
    centres = (mesh.points[rows, columns] + mesh.points[rows + 1, columns + 1]) / 2
    order = np.argsort(-np.linalg.norm(centres - camera.position, axis=1), kind="stable")
    return quads[rows, columns][order], np.column_stack([columns, rows])[order]
