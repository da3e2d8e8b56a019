"""Cattle scanned by a half ring of cameras, as in the Korean paper: the belly and the far side are missing."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from livestock_weight.data.measurement_sheets import SIMULATED_COLUMN
from livestock_weight.data.readers.parts import ABOUT, BODY_PARTS, SHEET
from livestock_weight.files import write_csv, write_json
from livestock_weight.simulate.cattle_body import Cow, pose_cow, random_cow, random_stance
from livestock_weight.simulate.pen import check_number, check_whole
from livestock_weight.simulate.scanner import Scanner, scan

# Each camera's elevation, and how far it looks along the animal. Together they close about 60% of the chest.
_CAMERAS_DEG = np.array([[4.0, 12.0], [28.0, -12.0], [70.0, 0.0]])
_FAR_SIDE_DEG = np.array([[172.0, 0.0]])


@dataclass(frozen=True, slots=True, eq=False)
class SideScan:
    animal_id: str
    name: str
    cow: Cow
    points: np.ndarray  # (N, 3) metres, z up, at any heading and with no floor
    parts: np.ndarray  # (N,) indices into BODY_PARTS


def scan_side(
    cow: Cow, rng: np.random.Generator, noise_m: float = 0.003, both_sides: bool = False
) -> tuple[np.ndarray, np.ndarray]:
    """About 11,500 points of the animal in a random stance, and their parts."""
    heading, side = rng.uniform(0, 2 * np.pi), rng.choice([-1, 1])
    stance = replace(random_stance(rng), stride=rng.uniform(-1.6, 1.6))  # it walks past
    posed = pose_cow(cow, stance).moved(heading, rng.normal(0, 0.3, 2))
    cameras = np.vstack([_CAMERAS_DEG, _FAR_SIDE_DEG]) if both_sides else _CAMERAS_DEG
    spacing = np.sqrt(len(cameras) * 1.27 * cow.length_m * cow.depth_m / 11_500)
    scanner, views = Scanner(spacing, noise_m, gaps=0.08, strays=0.002), []
    for elevation, slant in np.radians(cameras + rng.normal(0, 2, cameras.shape)):
        bearing = heading + side * np.pi / 2 + slant
        way = np.array([np.cos(bearing) * np.cos(elevation), np.sin(bearing) * np.cos(elevation), -np.sin(elevation)])
        views.append(scan(posed.mesh, way, scanner, rng))
    points, rings = map(np.concatenate, zip(*views, strict=True))
    return points, posed.parts[rings]


def scan_herd(
    animals: int,
    scans: int,
    seed: int = 0,
    weights_kg: tuple[float, float] = (300, 600),
    noise_m: float = 0.003,
    both_sides: float = 0.0,
) -> Iterator[SideScan]:
    """`scans` in all, shared evenly among the animals, each in a new stance. Middling weights are the commonest."""
    for animal in range(animals):
        rng = np.random.default_rng([seed, animal])
        cow = random_cow(float(np.interp(rng.beta(2, 2.5), [0, 1], weights_kg)), rng)
        name = f"s{seed}-{animal + 1:04d}"
        for shot in range(scans // animals + (animal < scans % animals)):
            yield SideScan(
                name,
                f"{SIMULATED_COLUMN}-{name}-{shot + 1}",
                cow,
                *scan_side(cow, rng, noise_m, rng.random() < both_sides),
            )


def write_sides(
    root: Path,
    animals: int = 300,
    scans_an_animal: int = 1,
    lightest_kg: float = 150.0,
    heaviest_kg: float = 800.0,
    noise_m: float = 0.003,
    both_sides: float = 0.25,
    seed: int = 0,
    on_frame: Callable[[int], None] | None = None,
) -> None:
    """Labelled scans in the `parts` format, and a sheet of their true weights and sizes."""
    check_whole("sides.animals", animals, 1, 9999)
    check_whole("sides.scans_an_animal", scans_an_animal, 1, 100)
    check_whole("sides.seed", seed, 0)
    check_number("sides.lightest_kg", lightest_kg, 50, 900)
    check_number("sides.heaviest_kg", heaviest_kg, lightest_kg, 900)
    check_number("sides.noise_m", noise_m, 0, 0.05)
    check_number("sides.both_sides", both_sides, 0, 1)
    (root / "scans").mkdir(parents=True)
    rows, total = [], animals * scans_an_animal
    for each in scan_herd(animals, total, seed, (lightest_kg, heaviest_kg), noise_m, both_sides):
        numbers = np.column_stack([each.points, each.parts]).ravel().tolist()
        text = "# x y z part (simulated)\n" + "%.3f %.3f %.3f %d\n" * len(each.parts) % tuple(numbers)
        (root / "scans" / f"{each.name}.xyz").write_text(text, "utf-8")
        sizes = {name: round(value, 4) for name, value in each.cow.measurements().items()}
        facts = {
            "file_name": f"{each.name}.xyz",
            "animal_id": each.animal_id,
            "weight_kg": round(each.cow.weight_kg, 1),
        }
        rows.append(facts | sizes | {SIMULATED_COLUMN: "true"})
        if on_frame:
            on_frame(total)
    write_csv(root / SHEET, list(rows[0]), (list(row.values()) for row in rows))
    write_json(root / ABOUT, {"parts": dict(enumerate(BODY_PARTS)), "units": "m", "up": "z", "simulated": True})
