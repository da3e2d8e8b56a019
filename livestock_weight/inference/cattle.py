"""A scan to measured and weighed cattle."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from livestock_weight.data.clouds import as_cloud, read_cloud
from livestock_weight.errors import UserError
from livestock_weight.extras import require_cattle
from livestock_weight.geometry.backbone import HEIGHTS, STANDING_MEASUREMENTS, measure_standing
from livestock_weight.geometry.findings import Findings
from livestock_weight.geometry.volumes import LYING_MEASUREMENTS, measure_lying
from livestock_weight.inference.scenes import Sighting, find_animals

if TYPE_CHECKING:
    from livestock_weight.inference.side_scans import SideMeasurer
    from livestock_weight.inference.tabular import Estimate, MeasurementWeigher

MESH_SPACING_M = 0.015


@dataclass
class ScannedAnimal:
    posture: str  # standing or lying
    findings: Findings
    position: np.ndarray | None = None  # x and y of its trunk's middle, in the scan's metres; None from the side
    heading_deg: float | None = None  # of its head, anticlockwise from +x
    estimate: "Estimate | None" = None

    @property
    def measurements(self) -> dict[str, float]:
        return self.findings.values

    @property
    def causes(self) -> dict[str, str]:
        """Of the measurements that failed."""
        return self.findings.causes

    @property
    def weight_kg(self) -> float | None:
        return self.estimate.weight_kg if self.estimate else None


@dataclass
class Scan:
    animals: list[ScannedAnimal]  # from low x to high
    cut: list[np.ndarray] = field(default_factory=list)  # the positions of those that the scan's edge cuts through
    raised: np.ndarray | None = None  # (M, 3) x, y and height of all that stands on the ground, for a map
    has_ground: bool = True


@dataclass(frozen=True)
class Measurer:
    weighers: Sequence["MeasurementWeigher"] = ()
    side: "SideMeasurer | None" = None

    @classmethod
    def load(
        cls, weight: str | Path | Sequence[str | Path] | None = None, parts: str | Path | None = None
    ) -> "Measurer":
        """`weight` is a run of `train data=table`, or one a posture. With a `parts` run, scans are from the side."""
        require_cattle()
        side, weighers = None, []
        if parts:
            from livestock_weight.inference.side_scans import SideMeasurer

            side = SideMeasurer.load(parts)
        if weight:
            from livestock_weight.inference.tabular import MeasurementWeigher

            weighers = [
                MeasurementWeigher.load(each) for each in ([weight] if isinstance(weight, str | Path) else weight)
            ]
        measurer = cls(weighers, side)
        for weigher in weighers:
            weigher.require(measurer.names, f"A scan from {'the side' if side else 'above'}")
        return measurer

    @property
    def names(self) -> tuple[str, ...]:
        """Of the measurements that it can take."""
        if self.side:
            from livestock_weight.inference.side_scans import SIDE_MEASUREMENTS

            return SIDE_MEASUREMENTS
        return STANDING_MEASUREMENTS + LYING_MEASUREMENTS

    def __call__(
        self,
        source: str | Path | np.ndarray,
        units: str = "m",
        up: str = "z",
        ground_z: float | None = None,
        on_progress: Callable[[float], None] = lambda share: None,
    ) -> Scan:
        """`source` is a file or (N, 3) points. `ground_z` is the level in metres of a ground that was cut away."""
        if isinstance(source, str | Path):
            points, name = read_cloud(source, units, up, MESH_SPACING_M, not self.side), str(source)
        else:
            points, name = as_cloud(source, units, up), "The cloud"
        if self.side:
            try:
                scan = Scan([ScannedAnimal("standing", self.side(points))])
            except UserError as error:
                raise UserError(f"{name}: {error}") from None
        else:
            scan = _from_above(points, ground_z, on_progress)
        if not scan.animals:
            raise _nothing_found(
                name, points, scan, f"units={units} up={up}" + f" ground_z={ground_z}" * (ground_z is not None)
            )
        self._weigh(scan, name)
        return scan

    def _weigh(self, scan: Scan, name: str) -> None:
        if not self.weighers:
            return
        if not scan.has_ground and all(set(each.needs) & set(HEIGHTS) for each in self.weighers):
            needed = ", ".join(need for need in self.weighers[0].needs if need in HEIGHTS)
            raise UserError(
                f"The weight run needs {needed}, which {name} cannot give, as it has no ground.",
                "Measure the scan with its ground, or give that level in metres as ground_z=.",
            )
        for animal in scan.animals:
            weigher = max(self.weighers, key=lambda each: np.isin(each.needs, list(animal.measurements)).mean())
            (animal.estimate,) = weigher.weigh([animal.measurements])
            if not set(weigher.needs) & {*animal.measurements, *animal.causes}:
                animal.estimate = animal.estimate._replace(note=f"no weight run is for {animal.posture} animals")


def measure_sighting(sighting: Sighting) -> ScannedAnimal:
    trunk, points = sighting.trunk, sighting.points
    findings = measure_lying(points) if trunk.lying else measure_standing(points, trunk, sighting.has_ground)
    heading = float(np.degrees(np.arctan2(trunk.forward[1], trunk.forward[0])) % 360)
    return ScannedAnimal("lying" if trunk.lying else "standing", findings, sighting.position, heading)


def _from_above(points: np.ndarray, ground_z: float | None, on_progress: Callable[[float], None]) -> Scan:
    animals, cut, raised, has_ground = [], [], [np.empty((0, 3))], False
    for tile in find_animals(points, ground_z):
        raised.append(tile.raised())
        for sighting in tile.sightings:
            if sighting.cut:
                cut.append(sighting.position)
            else:
                animals.append((sighting.position[0], measure_sighting(sighting)))
                has_ground |= sighting.has_ground
            on_progress(tile.share / len(tile.sightings))
    return Scan(
        [each for _, each in sorted(animals, key=lambda pair: pair[0])], cut, np.concatenate(raised), has_ground
    )


def _nothing_found(name: str, points: np.ndarray, scan: Scan, keys: str) -> UserError:
    size = " x ".join(f"{float(f'{np.ptp(column):.3g}'):,g}" for column in points.T)
    cut = f" Its edge cuts through {len(scan.cut)} that may be." * bool(scan.cut)
    return UserError(
        f"{name} holds no whole animal of a plausible size. "
        f"With {keys}, its {len(points):,} points span {size} m.{cut}",
        "Set units= (m, dm, cm, mm, ft or in) and up= (z, y, x, -z, -y or -x) to the file's. "
        "A scan from above needs about 500 points a square metre, and one from the side needs parts=RUN.",
    )
