"""`measure` on simulated scans from above, and its search for animals beside the UAV paper's, in Open3D."""

from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from scipy.spatial import KDTree

from livestock_weight.benchmark.commands import measure_command
from livestock_weight.benchmark.inputs import StandIns
from livestock_weight.benchmark.timing import Result, Stopwatch, summarise
from livestock_weight.errors import UserError
from livestock_weight.extras import require_cattle
from livestock_weight.inference.cattle import Measurer
from livestock_weight.inference.scenes import find_animals
from livestock_weight.reports.measurements import MEASUREMENTS
from livestock_weight.reports.scan_pictures import draw_animal
from livestock_weight.simulate.cattle_body import random_cow
from livestock_weight.simulate.pasture import HERD_KG, Flight, Placed, place, scan_crop, scan_pasture, write_pasture

LARGE_SCENE, RACED_SCENE = (100, 10_000_000), (24, 2_000_000)  # animals and points
# Wang et al.'s settings, but for the band's foot: their 0.45 m is for standing animals alone.
PLANE_M, BAND_M, DBSCAN_M, DBSCAN_POINTS = 0.04, (0.25, 1.25), 0.08, 10
SAME_PLACE_M = 0.3


def time_clouds(watch: Stopwatch, stand_ins: StandIns) -> list[Result]:
    try:
        require_cattle()
    except UserError:
        return [{"job": "not timed: the [cattle] extra is not installed"}]
    animals = [_time_animal(watch, lying, stand_ins.folder) for lying in (False, True)]
    return [*animals, _time_scene(stand_ins.folder, *LARGE_SCENE), _race_open3d(watch, *RACED_SCENE)]


def _time_animal(watch: Stopwatch, lying: bool, folder: Path) -> Result:
    rng, measurer = np.random.default_rng(0), Measurer()
    points = scan_crop(place(random_cow(HERD_KG[0], rng), lying, np.zeros(2), 0.6, rng), Flight(8000), rng)
    timings = watch.race(time=lambda: draw_animal(measurer(points).animals[0], "animal", folder / "animal.png"))
    return {
        "job": f"find, measure and draw a {'lying' if lying else 'standing'} animal",
        "points": len(points),
    } | timings


def _time_scene(folder: Path, animals: int, points: int) -> Result:
    write_pasture(folder / "pasture", animals, points)
    results = folder / "measured"
    seconds, peak = measure_command("measure", f"source={folder / 'pasture'}", f"output_dir={results}")
    row = {"job": "`measure` on a LAZ scene, with pictures", "points": points, "time": summarise([seconds])}
    found = len((results / MEASUREMENTS).read_text().splitlines()) - 1
    return row | {"peak_memory_mb": peak, "animals": animals, "found": found}


def _race_open3d(watch: Stopwatch, animals: int, count: int) -> Result:
    """On ground so even that one plane fits it. Open3D is not timed on making its own copy of the points."""
    points, herd = scan_pasture(animals, count, slope=0.02)

    def ours() -> np.ndarray:
        return np.array([each.position for tile in find_animals(points) for each in tile.sightings]).reshape(-1, 2)

    found = _near(herd, ours())
    row = {"job": "ground removal and clustering", "points": len(points), "animals": animals, "found": int(found.sum())}
    if find_spec("open3d") is None:
        return row | watch.race(time=ours) | {"open3d": "not installed"}
    import open3d

    cloud = open3d.geometry.PointCloud(open3d.utility.Vector3dVector(points))
    row |= watch.race(time=ours, open3d=lambda: _open3d_clusters(cloud))
    clustered, labels = _open3d_clusters(cloud)
    return (
        row
        | {
            "speed_up": row["open3d"]["median_ms"] / row["time"]["median_ms"],  # type: ignore[index]
            "open3d_clusters": int((np.bincount(labels) > 100).sum()),  # with fences, troughs, and pairs as one
            "same_animals": bool((found == _near(herd, clustered[:, :2])).all() and len(ours()) == found.sum()),
        }
    )


def _open3d_clusters(cloud: Any) -> tuple[np.ndarray, np.ndarray]:
    """The points that are in a cluster, and its number."""
    plane = np.asarray(cloud.segment_plane(PLANE_M, 3, 100)[0])
    heights = (np.asarray(cloud.points) @ plane[:3] + plane[3]) * np.sign(plane[2])
    band = cloud.select_by_index(np.flatnonzero((heights > BAND_M[0]) & (heights < BAND_M[1])))
    labels = np.asarray(band.cluster_dbscan(DBSCAN_M, DBSCAN_POINTS))
    return np.asarray(band.points)[labels >= 0], labels[labels >= 0]


def _near(herd: list[Placed], places: np.ndarray) -> np.ndarray:
    """For each animal, whether one of the places is at its middle."""
    return KDTree(places).query([each.position for each in herd])[0] < SAME_PLACE_M
