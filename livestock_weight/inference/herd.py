"""From tracks to animals and the pen. A track is not an animal: one that comes and goes leaves several."""

import datetime
import itertools
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from livestock_weight.inference.intervals import Intervals
from livestock_weight.inference.tracks import Track


@dataclass(frozen=True)
class AnimalDay:
    animal_id: str
    date: datetime.date | None
    weight_kg: float
    interval_kg: tuple[float, float] | None
    tracks: list[Track]


@dataclass(frozen=True)
class PenDay:
    date: datetime.date | None
    mean_kg: float
    animals: int | None  # that the mean is of; None where it is over time in view
    weights: np.ndarray
    shares: np.ndarray  # of each weight in the mean


@dataclass(frozen=True)
class Herd:
    animal_days: list[AnimalDay]  # by id, then date
    pen_days: list[PenDay]  # by date
    gains: dict[str, float]  # kg a day, for animals that were weighed on several days
    pen_gain: float | None
    gaining: int  # the animals whose mean that is; 0 where it is the gain of the pen's mean

    @classmethod
    def of(cls, tracks: Sequence[Track], intervals: Intervals) -> "Herd":
        by_day: dict[datetime.date | None, list[Track]] = defaultdict(list)
        for track in tracks:
            if track.weight_kg is not None:
                by_day[track.date].append(track)
        dates = sorted(by_day, key=lambda date: date or datetime.date.min)
        named = {date: _animal_days(by_day[date], intervals) for date in dates}
        pen_days = [_pen_day(date, by_day[date], named[date]) for date in dates]
        animal_days = sorted(itertools.chain(*named.values()), key=lambda each: (len(each.animal_id), each.animal_id))
        gains = {
            animal: gain
            for animal, days in itertools.groupby(animal_days, lambda each: each.animal_id)
            if (gain := daily_gain([(each.date, each.weight_kg) for each in days])) is not None
        }
        # Animals that are known are compared with themselves, so one that was missed on a day does not move the gain.
        of_animals = gains and all(day.animals for day in pen_days)
        pen_gain = (
            float(np.mean(list(gains.values())))
            if of_animals
            else daily_gain([(day.date, day.mean_kg) for day in pen_days])
        )
        return cls(animal_days, pen_days, gains, pen_gain, len(gains) if of_animals else 0)


def daily_gain(weights: Sequence[tuple[datetime.date | None, float]]) -> float | None:
    """Theil and Sen's slope: the median over all pairs of days."""
    dated = [(date, weight) for date, weight in weights if date]
    slopes = [(late[1] - early[1]) / (late[0] - early[0]).days for early, late in itertools.combinations(dated, 2)]
    return float(np.median(slopes)) if slopes else None


def _animal_days(tracks: list[Track], intervals: Intervals) -> list[AnimalDay]:
    by_animal = defaultdict(list)
    for track in tracks:
        if track.animal_id:
            by_animal[track.animal_id].append(track)
    days = []
    for animal, own in by_animal.items():
        weight = float(np.median(np.repeat(np.array([each.weight_kg for each in own]), [each.views for each in own])))
        days.append(AnimalDay(animal, own[0].date, weight, intervals.around(weight), own))
    return days


def _pen_day(date: datetime.date | None, tracks: list[Track], named: list[AnimalDay]) -> PenDay:
    """Each known animal counts once. Without ids, or if they leave most of the pen out, each frame counts each
    animal in it once, so that five short tracks count no more than one long one."""
    if 2 * sum(track.frames for track in tracks if track.animal_id) >= sum(track.frames for track in tracks):
        weights, shares, count = np.array([each.weight_kg for each in named]), np.ones(len(named)), len(named)
    else:
        weights, count = np.array([track.weight_kg for track in tracks]), None
        shares = np.array([track.frames for track in tracks], float)
    return PenDay(date, float(np.average(weights, weights=shares)), count, weights, shares / shares.sum())
