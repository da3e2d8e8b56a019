"""The six measurements of a standing animal, after Wang et al. (2023).

Departures: the windows are theirs for cattle of 225 kg, and scale with the animal. The hip landmark, which they set
by hand, is a fixed share of the way from the rear. Slices widen in a scan that is too sparse for 1 cm. A height
is the median over five placings of the slices (the back's, the second lowest), as one placing is a matter of luck.
"""

import numpy as np
from scipy import ndimage

from livestock_weight.geometry.findings import NO_GROUND, Findings, loneliness, thinned
from livestock_weight.geometry.trunks import Trunk

STANDING_MEASUREMENTS = (
    "withers_height_m",
    "waist_height_m",
    "hip_height_m",
    "back_height_m",
    "abdomen_width_m",
    "backbone_length_m",
)
HEIGHTS = STANDING_MEASUREMENTS[:4]
# The paper's animals as the trunk finder sizes them, and then its windows in metres for those.
USUAL_HEIGHT_M, USUAL_BACK_M2 = 1.13, 0.6
HIP_M = 0.4  # from the rear
FROM_THE_HIP_M = {"withers": (0.55, 0.8), "waist": (-0.4, 0.0), "hip": (-0.03, 0.03), "back": (0.0, 0.5)}
ABDOMEN_M, ABDOMEN_ABOVE_M = (0.1, 0.9), 0.6
SLICE_M, FEWEST_IN_A_SLICE, SLICINGS = 0.01, 10, 5
# Of `loneliness`. Beams that graze the flanks may leave a halo of false points, which needs the stricter limit.
STRAY, STRAY_IN_A_HALO = 2.0, 1.25
HALO = 0.001  # of the abdomen's points, beyond its sides
WIDEST = 0.68  # of the height
_FEWEST_POINTS = 100


def measure_standing(points: np.ndarray, trunk: Trunk, has_ground: bool = True) -> Findings:
    """`points` (N, 3) are in the animal's frame, with x = 0 in the middle of its trunk."""
    bulk = np.sqrt(trunk.length * trunk.width / USUAL_BACK_M2)
    tall = trunk.height / USUAL_HEIGHT_M if has_ground else bulk
    scale = tall**0.75 * bulk**0.25  # the height is the surer, but a calf is short for its height and a bull long
    found = Findings(thinned(points))
    x, y, z = points.T
    above = z - trunk.height
    near = (np.abs(x) < trunk.length / 2 + 0.4 * scale) & (np.abs(y) < 0.8 * trunk.width)
    upper = thinned(points[near & (above > (ABDOMEN_ABOVE_M - USUAL_HEIGHT_M) * tall) & (above < 0.25 * tall)])
    lonely = loneliness(upper)
    skin = upper[lonely < STRAY]
    if len(skin) < _FEWEST_POINTS:
        found.causes = dict.fromkeys(STANDING_MEASUREMENTS, "too few points fell on the back")
        return found
    rear = _rear(skin, trunk)
    spines = [_backbone(skin, rear, scale, trunk.width, shift / SLICINGS) for shift in range(SLICINGS)]
    _add_heights(found, spines, rear + HIP_M * scale, scale)
    _add_width(found, upper, lonely, rear + np.array(ABDOMEN_M) * scale, WIDEST * USUAL_HEIGHT_M * tall)
    if not has_ground:
        for name in HEIGHTS:
            found.causes[name] = NO_GROUND
            found.values.pop(name, None)
            found.marks.pop(name, None)
    return found


def _rear(points: np.ndarray, trunk: Trunk) -> float:
    """Where the rump ends on both sides of the spine, which a raised tail does on one at most."""
    end, width = -trunk.length / 2, trunk.width
    x, y, _ = points[(points[:, 2] > trunk.height - 0.4 * width) & (points[:, 0] > end - 0.25 * width)].T
    if not len(x):
        return end
    middle = np.median(y[x <= np.quantile(x, 0.2)])
    sides = [x[(side > 0.06 * width) & (side < 0.4 * width)] for side in (y - middle, middle - y)]
    return max(float(np.quantile(side, 0.003)) if len(side) else end for side in sides)


def _backbone(points: np.ndarray, rear: float, scale: float, width: float, shift: float) -> np.ndarray:
    """The highest point of each slice from the rear forward, less those that cannot be on the spine."""
    points = points[(points[:, 0] > rear) & (np.abs(points[:, 1]) < 0.6 * width)]
    in_a_slice = max((points[:, 0] < rear + scale).sum(), 1) * SLICE_M
    thickness = SLICE_M * scale * min(max(FEWEST_IN_A_SLICE / in_a_slice, 1) ** 2, 8)
    slices = ((points[:, 0] - rear) / thickness + shift).astype(int)
    order = np.lexsort((points[:, 2], slices))
    tops = points[order[np.flatnonzero(np.diff(slices[order], append=-1))]]
    usual = ndimage.median_filter(tops, (2 * max(round(0.08 * scale / thickness), 1) + 1, 1), mode="mirror")
    rise = (tops[:, 2] - usual[:, 2]) / scale
    # Above is a rail or a stray. Far below or aside is the flank, seen through a gap in the back.
    return tops[(rise < 0.03) & (rise > -0.12) & (np.abs(tops[:, 1]) < 0.45 * width)]


def _add_heights(found: Findings, spines: list[np.ndarray], hip: float, scale: float) -> None:
    """And the backbone's length, which runs between two of them."""
    places = {}
    for name, window in FROM_THE_HIP_M.items():
        start, end = hip + np.array(window) * scale
        parts = [spine[(spine[:, 0] >= start) & (spine[:, 0] <= end)] for spine in spines]
        parts = [part for part in parts if len(part) and np.diff([start, *part[:, 0], end]).max() < 0.17 * scale]
        if not parts:
            found.causes[f"{name}_height_m"] = f"the scan does not show the {name}"
            continue
        picks = [_ranked(part, {"back": 0, "hip": 0.5}.get(name, 1)) for part in parts]
        places[name] = _ranked(np.array(picks), 0.25 if name == "back" else 0.5)
        found.add(f"{name}_height_m", places[name][2], places[name] * [[1, 1, 0], [1, 1, 1]])
    if "waist" not in places or "withers" not in places:
        found.causes["backbone_length_m"] = "the scan does not show both waist and withers"
        return
    spine = np.concatenate(spines)
    between = spine[(spine[:, 0] >= places["waist"][0]) & (spine[:, 0] <= places["withers"][0])]
    along = np.linspace(between[0, 0], between[-1, 0], 50)
    fit = np.linalg.lstsq(np.vander(between[:, 0], 3), between[:, 1:])[0]
    curve = np.column_stack([along, np.vander(along, 3) @ fit])
    found.add("backbone_length_m", np.linalg.norm(np.diff(curve, axis=0), axis=1).sum(), curve)


def _ranked(points: np.ndarray, share: float) -> np.ndarray:
    """The lowest for 0, and the highest for 1."""
    return points[np.argsort(points[:, 2])[min(int(share * len(points)), len(points) - 1)]]


def _add_width(found: Findings, points: np.ndarray, lonely: np.ndarray, window: np.ndarray, most: float) -> None:
    inside = (points[:, 0] > window[0]) & (points[:, 0] < window[1])
    belly, lonely = points[inside], lonely[inside]
    if (lonely < STRAY_IN_A_HALO).sum() < _FEWEST_POINTS / 2:
        found.causes["abdomen_width_m"] = "too few points fell on the abdomen"
        return
    sides = belly[lonely < STRAY, 1]
    beyond = np.abs(belly[:, 1] - belly[:, 1].clip(sides.min(), sides.max())) > 0.015
    belly = belly[lonely < np.interp(beyond.mean(), [0, HALO], [STRAY, STRAY_IN_A_HALO])]
    ends = belly[[belly[:, 1].argmin(), belly[:, 1].argmax()]]
    ends[:, [0, 2]] = ends[:, [0, 2]].mean(0)
    if (width := ends[1, 1] - ends[0, 1]) > most:
        found.causes["abdomen_width_m"] = f"{width:.2f} m is too wide: the animal moved, or leans on something"
    else:
        found.add("abdomen_width_m", width, ends)
