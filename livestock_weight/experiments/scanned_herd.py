"""A simulated herd, flown over several times and measured as `measure` would."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from livestock_weight.geometry.volumes import slice_volume
from livestock_weight.inference.cattle import measure_sighting
from livestock_weight.inference.scenes import find_animals
from livestock_weight.simulate.cattle_body import random_cow
from livestock_weight.simulate.pasture import HERD_KG, Flight, place, scan_crop

FLIGHT_HEIGHTS_M, FLIGHT_SPEEDS_M_S = (8, 10, 15), (1, 2, 3, 5)  # the UAV paper's twelve flights
MOST_DAYS_APART, DAILY_GAIN_KG = 4, 1.0  # between the scale and the flight


def measure_herd(
    posture: str,
    animals: int,
    scans: int,
    seed: int = 0,
    slices_cm: Sequence[int] = (),
    on_scan: Callable[[], None] = lambda: None,
) -> list[dict[str, Any]]:
    """A row for each scan that gave all its posture's measurements. The animals take turns, each time in a new pose."""
    rng, rows = np.random.default_rng(seed), []
    weights, days = rng.normal(*HERD_KG, animals), rng.integers(MOST_DAYS_APART + 1, size=animals)
    for index in (scan % animals for scan in range(scans)):
        cow = random_cow(weights[index] + DAILY_GAIN_KG * days[index], np.random.default_rng([seed, index, 1]))
        height, speed = int(rng.choice(FLIGHT_HEIGHTS_M)), int(rng.choice(FLIGHT_SPEEDS_M_S))
        flight = Flight(points_per_m2=60_000 / (height * speed**0.7), noise_m=0.0007 * height)
        cloud = scan_crop(place(cow, posture == "lying", np.zeros(2), rng.uniform(0, 2 * np.pi), rng), flight, rng)
        found = [measure_sighting(each) for tile in find_animals(cloud) for each in tile.sightings if not each.cut]
        if len(found) == 1 and found[0].posture == posture and not found[0].causes:
            row = {"animal_id": f"{index + 1:03d}", "weight_kg": float(weights[index])}
            row |= {"flight_height_m": height, "flight_speed_m_s": speed, "time_gap_days": int(days[index])}
            volumes = {f"slice_volume_{cm}cm_m3": slice_volume(found[0].findings.points, cm / 100) for cm in slices_cm}
            rows.append(row | found[0].measurements | volumes)
        on_scan()
    return rows
