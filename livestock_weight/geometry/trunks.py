"""From a relief to the trunks in it.

A back is broad, smooth and domed. Rails are too thin for that, the scatter around a fence is too rough, and troughs
are flat or hollow. Animals that touch still have a valley or a neck between their backs.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import cv2
import numpy as np

from livestock_weight.geometry.ground import CELL_M, Relief

THINNEST_M = 0.075  # half the width of a calf's back
SHORTEST_M = 0.55  # its length
WIDEST_M = 0.6  # half the width of a lying bull's back
STEEPEST = 2.4  # rise over run, on a back
VALLEY_M = 0.05
NECK = 0.62  # of the back's width: where it gets narrower, the trunk ends
REACH_M = 1.0  # of a head, from the trunk
STANDING = 1.38  # times as tall as it is wide, or more
HEIGHTS_M = {False: (0.65, 1.9), True: (0.26, 1.0)}  # standing and lying, from a young calf to a bull
_LONGEST_HEAD_M = 0.85

Window = tuple[slice, slice]
_SQUARE = np.ones((3, 3), np.uint8)


@dataclass(frozen=True)
class Trunk:
    """Rasters cover `window` of the relief. Lengths are metres."""

    window: Window
    back: np.ndarray  # the trunk's smooth top
    body: np.ndarray  # with the flanks, head and legs, and less what is nearer to a neighbour
    centre: np.ndarray  # x, y
    forward: np.ndarray  # x, y of length 1, towards the head
    length: float
    width: float
    height: float
    lying: bool

    def places(self, mask: np.ndarray) -> np.ndarray:
        return _places(mask, self.window)

    def in_frame(self, mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each true cell's place along it in lengths and across it in widths: the back spans -0.5 to 0.5 each way."""
        offsets, (x, y) = self.places(mask) - self.centre, self.forward
        return offsets @ [x, y] / self.length, offsets @ [-y, x] / self.width


def find_trunks(relief: Relief) -> list[Trunk]:
    """Those of the size and shape of cattle. Without a ground, they are taken to be standing."""
    top = _mended(relief)
    rise = cv2.morphologyEx(top, cv2.MORPH_GRADIENT, _disc(1))
    valley = cv2.morphologyEx(top, cv2.MORPH_BLACKHAT, _disc(3))
    smooth = (top > 0) & (rise < STEEPEST * 2 * CELL_M) & (valley < VALLEY_M)
    depth = cv2.distanceTransform(np.pad(smooth.view(np.uint8), 1), cv2.DIST_L2, cv2.DIST_MASK_5)[1:-1, 1:-1]
    depth = cv2.blur(depth * CELL_M, (3, 3))
    owners, trunks = np.zeros(top.shape, np.uint16), {}
    whole = (slice(0, top.shape[0]), slice(0, top.shape[1]))
    for number, (box, core) in enumerate(_cores(depth, depth > THINNEST_M, whole, THINNEST_M), 1):
        window = _widened(box, round(REACH_M / CELL_M))
        owners[box][core] = number
        trunk = _trunk(window, owners[window] == number, top[window], smooth[window], depth[window])
        if _is_cattle(trunk, top[window], relief.has_ground):
            trunks[number] = replace(trunk, lying=trunk.lying and relief.has_ground)
        elif trunk.length < _LONGEST_HEAD_M:
            owners[box][core] = 0  # a trough keeps its cells, but a head goes to the nearest trunk
    heads = _heads(trunks)
    for number in heads:
        part = owners[trunks[number].window]
        part[part == number] = 0
    kept = {number: trunk for number, trunk in trunks.items() if number not in heads}
    return [_completed(trunk, owners[trunk.window], number, top[trunk.window]) for number, trunk in kept.items()]


def _disc(radius: int) -> np.ndarray:
    return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * radius + 1, 2 * radius + 1))


def _mended(relief: Relief) -> np.ndarray:
    """Fills the cells that no beam hit, and drops lone points."""
    top = np.where(relief.top > 0, relief.top, cv2.morphologyEx(relief.top, cv2.MORPH_CLOSE, _SQUARE))
    top = np.where((top > 0) | relief.seen, top, cv2.morphologyEx(top, cv2.MORPH_CLOSE, _disc(3)))
    return cv2.medianBlur(top, 3)


def _cores(depth: np.ndarray, mask: np.ndarray, window: Window, level: float) -> Iterator[tuple[Window, np.ndarray]]:
    """Peels each part of the mask until no neck is left in it, and it is no longer than one trunk."""
    count, labels, boxes, _ = cv2.connectedComponentsWithStats(mask.view(np.uint8))
    for label in range(1, count):
        left, upper, columns, rows, _ = boxes[label]
        part = labels[upper : upper + rows, left : left + columns] == label
        upper, left = upper + window[0].start, left + window[1].start
        box = (slice(upper, upper + rows), slice(left, left + columns))
        deepest = float(depth[box][part].max())
        if deepest < 1.15 * level or np.hypot(rows, columns) * CELL_M + 2 * level < SHORTEST_M:
            continue  # a crumb
        if deepest > WIDEST_M or (level >= NECK * deepest and _is_single(part, deepest, level)):
            yield box, part
        else:
            deeper = level + CELL_M / 4
            inner = list(_cores(depth, part & (depth[box] > deeper), box, deeper))
            yield from inner if inner or level < NECK * deepest else [(box, part)]


def _is_single(part: np.ndarray, deepest: float, level: float) -> bool:
    cells = cv2.findNonZero(part.view(np.uint8))
    short, long = sorted(cv2.minAreaRect(cells)[1])
    return long * CELL_M + 2 * level < 9 * deepest and short * CELL_M + 2 * level < 3.2 * deepest


def _widened(box: Window, cells: int) -> Window:
    rows, columns = (slice(max(side.start - cells, 0), side.stop + cells) for side in box)
    return rows, columns


def _places(mask: np.ndarray, window: Window) -> np.ndarray:
    """The x and y of each true cell's centre."""
    return (np.argwhere(mask)[:, ::-1] + np.array([window[1].start, window[0].start]) + 0.5) * CELL_M


def _distances(mask: np.ndarray) -> np.ndarray:
    """Metres from each cell to the mask."""
    return cv2.distanceTransform((~mask).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_5) * CELL_M


def _trunk(window: Window, core: np.ndarray, top: np.ndarray, smooth: np.ndarray, depth: np.ndarray) -> Trunk:
    """So far without its flanks, and facing either way."""
    back = core | (_distances(core) <= depth[core].min() + CELL_M / 2) & smooth
    places = _places(back, window)
    centre = places.mean(0)
    axis = np.linalg.eigh((places - centre).T @ (places - centre))[1][:, 1]
    length, width = float(np.ptp(places @ axis)) + CELL_M, 2 * (float(depth[core].max()) + CELL_M)
    height = float(np.quantile(top[core], 0.8))
    lying = height < min(STANDING * width, HEIGHTS_M[True][1])
    return Trunk(window, back, back, centre, axis, length, width, height, lying)


def _is_cattle(trunk: Trunk, top: np.ndarray, has_ground: bool) -> bool:
    length, width, height = trunk.length, trunk.width, trunk.height
    lowest, highest = HEIGHTS_M[trunk.lying]
    if not has_ground:
        sized = 0.75 < length < 2.2 and 0.36 < width < length / 1.35 and height > 0.5 * width
    elif trunk.lying:
        sized = (
            lowest < height < highest
            and 1.2 * width < length < min(4 * width, 2.1)
            and 0.55 * width < height < length / 1.3
        )
    else:
        sized = lowest < height < highest and 0.62 * height < length < 1.7 * height and 1.2 < height / width < 3.3
    if not sized or length < SHORTEST_M:
        return False
    along, across = trunk.in_frame(trunk.back)
    terms = np.column_stack([across**2, along**2, across, across * along, across * along**2, along, along**0])
    fit = np.linalg.lstsq(terms, top[trunk.back])[0]
    dome = -fit[0] / 4  # the fall from the spine to either side
    if trunk.lying and has_ground:
        return bool(dome > 0.16 * width and not _is_a_prism(along, across, top[trunk.back]))
    rough = np.median(np.abs(terms @ fit - top[trunk.back])) > 0.035 * width
    short = length < (0.76 * height if has_ground else 0.9)
    return bool(dome > 0.16 * width and not (rough and short))  # which is a head that moved, or a fence's corner


def _is_a_prism(along: np.ndarray, across: np.ndarray, heights: np.ndarray) -> bool:
    """A tank or a bale has one section from end to end, where a body narrows."""
    outline = np.column_stack([along, across]).astype(np.float32)
    filled = cv2.contourArea(cv2.convexHull(outline)) / (np.ptp(along) * np.ptp(across))
    return bool(filled > 0.85 and np.std(heights[(np.abs(across) < 0.15) & (np.abs(along) < 0.45)]) < 0.012)


def _heads(trunks: dict[int, Trunk]) -> set[int]:
    """A bull's head and neck are as large as a calf, and are told from one by the bull behind them."""
    heads = set()
    for number, head in trunks.items():
        for trunk in trunks.values() if head.length < _LONGEST_HEAD_M else ():
            small = head.length * head.width < 0.42 * trunk.length * trunk.width and head.height > 0.7 * trunk.height
            offset = head.centre - trunk.centre
            if small and 0.4 * trunk.length < abs(offset @ trunk.forward) <= np.hypot(*offset) < 1.1 * trunk.length:
                heads.add(number)
    return heads


def _completed(trunk: Trunk, owners: np.ndarray, number: int, top: np.ndarray) -> Trunk:
    """All cores grow at once over what is solid, so that each cell goes to the one that it hangs on."""
    solid = cv2.morphologyEx(((top > 0) & (top < trunk.height + 0.4)).view(np.uint8), cv2.MORPH_OPEN, _SQUARE)
    for step in range(round(REACH_M / CELL_M)):
        owners = np.where(owners > 0, owners, cv2.dilate(owners, _SQUARE if step % 2 else _disc(1)) * solid)
    if _head_votes(trunk, top, owners == number) < 0:
        trunk = replace(trunk, forward=-trunk.forward)
    body = cv2.dilate((owners == number).view(np.uint8), _disc(2)).view(bool) & ((owners == 0) | (owners == number))
    along, across = trunk.in_frame(body)
    flank = _distances(trunk.back)[body] < (0.9 if trunk.lying else 0.35) * trunk.width  # lying, its legs may stick out
    body[body] = flank | (np.hypot(along - 0.7, across * trunk.width / trunk.length) < 0.6)
    return replace(trunk, body=body)


def _head_votes(trunk: Trunk, top: np.ndarray, solid: np.ndarray) -> float:
    """Positive if the head is forward. No one sign is sure: a rump may lean on a fence, or a head be cut off."""
    along, across = trunk.in_frame(solid)
    heights = top[solid]
    signs = []
    for ahead in (along, -along):
        quarter = (ahead > 0.15) & (ahead < 0.42) & (np.abs(across) < 0.6)
        if not quarter.any():
            return 0.0
        level = np.quantile(heights[quarter], 0.9)
        beyond = (ahead > 0.5) & (np.hypot(ahead - 0.5, across * trunk.width / trunk.length) < 0.4)
        carried_on = (beyond & (heights > level - 0.7 * trunk.width)).sum() * CELL_M**2 / trunk.width**2
        flat = (quarter & (heights > level - 0.15 * trunk.width)).sum() * CELL_M**2 / (trunk.length * trunk.width)
        signs.append([carried_on / 0.15, -np.log(flat) / 0.3, -level / trunk.width / 0.15])
    neck, narrow_withers, high_rump = np.clip(np.array(signs[0]) - signs[1], -1.5, 1.5)
    return float(neck + narrow_withers + high_rump)
