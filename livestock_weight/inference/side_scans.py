"""A side scan to body measurements, by the Korean paper's steps: parts, alignment, length, and the chest's ellipse."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from scipy import ndimage

from livestock_weight.data.readers.parts import BODY_PARTS
from livestock_weight.errors import UserError
from livestock_weight.geometry.alignment import back_line, principal_angle, stand, turned
from livestock_weight.geometry.ellipses import Ellipse, fit_ellipse
from livestock_weight.geometry.findings import Findings, thinned
from livestock_weight.inference.runtimes import load_network
from livestock_weight.tasks.point_labels import label_points
from livestock_weight.training.run import Run

CHEST = ("chest_girth_m", "chest_width_m", "chest_depth_m")
HEIGHTS = {"withers_height_m": (0.79, 0.9), "hip_height_m": (0.33, 0.33)}  # between these shares of the body length
SIDE_MEASUREMENTS = ("body_length_m", *CHEST, *HEIGHTS)
OTHER, TORSO, CENTRE = range(len(BODY_PARTS))
MIN_POINTS, KEPT_POINTS, READ_POINTS = 1000, 16_000, 200_000
HEIGHT_RANGE_M, LENGTH_RANGE_M = (0.6, 2.1), (0.6, 2.3)
LEAST_CLOSED = 0.52  # from half an ellipse or less, the width is a guess
DEEPEST = 0.62  # of a chest, as a share of the back's height
LOWEST_BACK = 0.8  # of the body length
CHEST_SLICE = (0.055, 0.005)  # behind the centre body's front, in body lengths


class NoAnimal(UserError):
    def __init__(self, cause: str) -> None:
        remedy = "Set units= (m, cm, mm) and up= (z, -z, y, -y) to the file's. Give one animal a scan, and no wall."
        super().__init__(f"No standing animal of a plausible size: {cause}.", remedy)


@dataclass(eq=False, kw_only=True)
class SideView(Findings):
    parts: np.ndarray  # (N,) indices into BODY_PARTS
    section: np.ndarray = field(default_factory=lambda: np.empty((0, 2)))  # the chest's points, across and up
    ellipse: Ellipse | None = None
    closed: float = 0.0  # share of the ellipse that was scanned

    def fail(self, names: tuple[str, ...], cause: str) -> None:
        self.causes |= dict.fromkeys(names, cause)


@dataclass(frozen=True)
class SideMeasurer:
    label: Callable[[np.ndarray], np.ndarray]  # an aligned cloud to indices into BODY_PARTS
    run: Run

    @classmethod
    def load(cls, folder: str | Path, device: str = "auto") -> "SideMeasurer":
        run = Run.open(folder, "parts")
        names, at_once = run.card.profile["parts"], run.card.profile["points"]
        if not {"torso", "centre"} <= set(names) or not run.card.profile["upright"]:
            raise UserError(
                f"{run.folder} cannot measure: that takes parts named torso and centre, learned with a known up axis, "
                f"and its parts are {', '.join(names)}.",
                "Train one with `train data=sides`, or on your own scans with a parts.json that names both and up.",
            )
        network = load_network(run, device=device)
        ours = np.array([BODY_PARTS.index(name) if name in BODY_PARTS else OTHER for name in names])
        return cls(lambda points: ours[label_points(network, points, at_once)], run)

    def __call__(self, points: np.ndarray) -> SideView:
        """(N, 3) metres with z up: one standing animal at any heading, with or without the floor."""
        points = thinned(points[np.isfinite(points).all(1)], READ_POINTS).astype(float)
        animal = thinned(find_animal(points)[0], KEPT_POINTS)
        return measure_parts(animal, self.label(animal))


def find_animal(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """What `stand` gives, if that has the size and the legs of standing cattle."""
    if len(points) < MIN_POINTS:
        raise NoAnimal(f"the scan has {len(points)} points, and {MIN_POINTS:,} are needed")
    animal, kept = stand(points)
    if len(animal) < MIN_POINTS:
        size = " x ".join(f"{side:.3g}" for side in np.ptp(points, axis=0))
        raise NoAnimal(f"the scan measures {size} m, and nothing in it has {MIN_POINTS:,} points together")
    low, high = np.quantile(animal, [0.01, 0.99], axis=0)
    length, width, height = high[0] - low[0], high[1] - low[1], high[2]
    if not (HEIGHT_RANGE_M[0] < height < HEIGHT_RANGE_M[1] and width < height < length < 2.7 * height):
        raise NoAnimal(f"the largest object is {length:.3g} m long, {width:.3g} m wide and {height:.3g} m high")
    if np.mean(animal[:, 2] < 0.3 * height) > 0.25:
        raise NoAnimal("the largest object has no legs below it, so it may be upside down")
    return animal, kept


def measure_parts(points: np.ndarray, parts: np.ndarray) -> SideView:
    """From an animal as `find_animal` leaves it, and each point's part."""
    torso = parts != OTHER
    if min((parts == TORSO).mean(), (parts == CENTRE).mean()) < 0.05:
        view = SideView(points, parts=parts)
        view.fail(SIDE_MEASUREMENTS, "the torso and its centre were not found")
        return view
    points = turned(points, principal_angle(points[torso, :2]), 1)
    middle, level = points[torso].mean(0), points[:, 2] > np.quantile(points[torso, 2], 0.1)
    if (points[~torso & level, 0] - middle[0]).sum() < 0:  # neck and head outweigh the tail
        points = points * [-1, -1, 1]
    view = SideView(points, parts=parts)
    pitch = principal_angle(back_line(points[torso]))  # the whole torso would lean, being deeper at the chest
    aligned = turned(points, pitch, 2)
    x, axis = aligned[:, 0], aligned[torso].mean(0)
    rear, front = np.quantile(x[torso], 0.002), _front(x, torso, level & (x > axis[0]))
    length = float(front - rear)
    if cause := _fault(view, x, rear, front, pitch):
        view.fail(SIDE_MEASUREMENTS, cause)
        return view
    view.values["body_length_m"] = length
    view.marks["body_length_m"] = turned(np.array([[rear, *axis[1:]], [front, *axis[1:]]]), -pitch, 2)
    elbows = _front(x, parts == CENTRE, torso & (x > np.median(x[parts == CENTRE])))
    start, end = elbows - length * np.array(CHEST_SLICE)
    inside = torso & (x > start) & (x < end)
    # Without the floor or hooves under it, a torso's length says how high its back is at least.
    top = float(np.quantile(points[inside, 2], 0.99)) if inside.any() else 0.0
    back = max(top, LOWEST_BACK * length)
    view.section = aligned[inside & (points[:, 2] > top - DEEPEST * back), 1:]  # what is lower is a leg in mid-stride
    if _measure_chest(view, length, back) and view.ellipse:
        ring = np.insert(view.ellipse.outline(), 0, (start + end) / 2, axis=1)
        view.marks["chest_girth_m"] = turned(ring, -pitch, 2)
    _measure_heights(view, view.marks["body_length_m"][0, 0], length)
    return view


def _front(x: np.ndarray, part: np.ndarray, among: np.ndarray) -> float:
    """Where the part ends: as many of these points lie behind as it has. A few wrong labels hardly move that."""
    return float(np.quantile(x[among], part[among].mean())) if among.any() else float(x.min())


def _fault(view: SideView, x: np.ndarray, rear: float, front: float, pitch: float) -> str:
    """Why the torso from `rear` to `front` cannot be trusted, if it cannot. The network always finds one."""
    length, torso, centre = front - rear, view.parts != OTHER, view.parts == CENTRE
    if not LENGTH_RANGE_M[0] < length < LENGTH_RANGE_M[1] or abs(pitch) > 0.35:
        return f"a torso {length:.2f} m long and {abs(np.degrees(pitch)):.0f} degrees off level is implausible"
    start, end = np.quantile(x[centre], [0.02, 0.98])
    inside = np.minimum(x - start, end - x) / length
    astray = (x > front + 0.05 * length) | np.where(centre, inside < -0.05, inside > 0.05)
    counts = np.histogram(x[torso], 10, (rear, front))[0]
    if astray[torso].mean() > 0.1 or counts.min() < 0.25 * np.median(counts):
        return "the parts that were found make no whole torso: look for rails or large gaps in the scan"
    usual_height = length**0.68  # in metres, from calves to adults
    if np.quantile(view.points[torso, 2], 0.99) > 1.2 * usual_height or (x > front).mean() < 0.01:
        return "the torso is too short for its height, or has no neck: the scan may cut it off"
    return ""


def _measure_chest(view: SideView, length: float, back: float) -> bool:
    view.ellipse = ellipse = fit_ellipse(view.section)
    if ellipse is None:
        view.fail(CHEST, "no ellipse fits the chest's points")
        return False
    misses, (depth, width) = np.abs(ellipse.distances(view.section)), 2 * ellipse.radii
    view.closed = ellipse.closed(view.section[misses <= max(4 * np.median(misses), 0.02 * width)])
    if view.closed < LEAST_CLOSED:
        view.fail(CHEST, f"only {view.closed:.0%} of the chest was scanned, and over {LEAST_CLOSED:.0%} is needed")
    elif np.median(misses) > 0.05 * width or not (0.3 < depth / length < 0.65 and width > 0.4 * depth):
        view.fail(CHEST, f"the chest's ellipse, {width:.2f} by {depth:.2f} m, is implausible or fits badly")
    elif depth > (DEEPEST + 0.04) * back:
        view.fail(CHEST, f"a chest {depth:.2f} m deep is too deep under a back {back:.2f} m high: a leg may be in it")
    else:
        view.values |= dict(zip(CHEST, (ellipse.perimeter, float(width), float(depth)), strict=True))
    return CHEST[0] in view.values


def _measure_heights(view: SideView, rear: float, length: float) -> None:
    ahead = view.points[:, 0] > rear + length / 2
    if abs(view.points[ahead, 2].min() - view.points[~ahead, 2].min()) > 0.06:
        view.fail(tuple(HEIGHTS), "fore and hind hooves are not level: the scan is tilted or misses them")
        return
    x, tops = back_line(view.points).T
    tops = ndimage.grey_closing(ndimage.median_filter(tops, 3), 7)  # strays go, and then the dips that gaps leave
    for name, window in HEIGHTS.items():
        places = rear + length * np.linspace(*window, 9)
        heights = np.interp(places, x, tops)
        place, height = places[heights.argmax()], float(heights.max())
        if 0.7 < height / length < 1.25:
            y = view.points[np.linalg.norm(view.points[:, [0, 2]] - [place, height], axis=1).argmin(), 1]
            view.values[name], view.marks[name] = height, np.array([[place, y, 0], [place, y, height]])
        else:
            view.fail((name,), f"{height:.2f} m is implausible: the scan may not reach the floor")
