import datetime
import math

import numpy as np
import pytest

from livestock_weight.data.identity_logs import Sighting
from livestock_weight.inference.herd import Herd
from livestock_weight.inference.identities import Identifier
from livestock_weight.inference.intervals import Intervals, Residual
from livestock_weight.inference.tracking import Tracker
from livestock_weight.inference.tracks import Tally
from livestock_weight.reports.track_scores import identity_scores
from livestock_weight.tasks.decoding import Animal
from livestock_weight.tasks.rejection import familiar_range, judge

SIZE, NONE = (768, 576), Intervals(0)


def pig(x, y, heading=0.0, length=100, width=30):
    angle = np.linspace(0, 2 * np.pi, 64, endpoint=False)
    ring = (length * np.cos(angle) + 1j * width * np.sin(angle)) * np.exp(1j * heading) + complex(x, y)
    return np.stack([ring.real, ring.imag], 1).astype(np.float32)


def follow(frames):
    """Each frame is its time and its (outline, score) pairs. Trails are numbered as they appear."""
    tracker, numbers = Tracker(0.3), {None: None}
    for seconds, found in frames:
        trails = tracker.update([ring for ring, _ in found], np.array([score for _, score in found]), seconds, SIZE)
        yield [numbers.setdefault(trail, len(numbers)) for trail in trails]


def test_animals_that_brush_past_each_other_keep_their_tracks_through_a_gap():
    steps = [step for step in range(40) if not 17 <= step < 23]
    frames = [
        (step / 10, [(pig(150 + 10 * step, 260), 0.9), (pig(550 - 10 * step, 320), 0.9)][:: (-1) ** step])
        for step in steps
    ]
    assert list(follow(frames)) == [[1, 2][:: (-1) ** step] for step in steps]


def test_a_doubtful_outline_continues_a_track_but_starts_none():
    sure = [(step / 10, [(pig(300, 300), 0.9)]) for step in range(3)]
    lying = (0.3, [(pig(303, 300, width=40), 0.15), (pig(300, 100), 0.15)])
    assert list(follow([*sure, lying, (60, [(pig(300, 300), 0.9)])]))[3:] == [[1, None], [2]]


def test_frames_two_seconds_apart_are_still_tracked():
    assert list(follow([(2 * step, [(pig(90 + 9 * step, 300), 0.9)]) for step in range(4)])) == [[1]] * 4


def test_each_cause_of_rejection():
    herd = np.stack([pig(300, 300, 0, length, 0.3 * length + slim) for length in (80, 100, 120) for slim in (-3, 0, 3)])
    profile = {"frame_size": SIZE, "familiar": familiar_range(herd)}

    def causes(*rings, usual=None):
        return judge(rings, SIZE, profile, usual and np.array(usual)).causes

    beside = pig(300, 100), pig(300, 160)
    assert causes(*beside, pig(300, 400, 1)) == [None] * 3
    assert causes(pig(90, 300).clip(0)) == ["edge"]
    assert causes(*beside, np.minimum(pig(300, 400), (300, 999)))[2] == "hidden"
    assert causes(*beside, pig(300, 400, width=62))[2] == "merged"
    assert causes(pig(300, 300), pig(310, 320)) == ["merged"] * 2
    assert causes(pig(300, 300, 0, 40, 12)) == causes(pig(300, 300, 0, 200, 60)) == ["size"]
    assert causes(pig(300, 300, 0, 55, 55)) == ["shape"]
    assert causes(*beside, usual=[math.pi * 3000 * 1.4, math.nan]) == ["hidden", None]


def test_intervals_cover_nine_in_ten_new_animals_whose_frames_share_an_error():
    random, covered = np.random.default_rng(0), []
    for _ in range(40):
        own, frames = random.normal(0, 0.03, (420, 1)), random.normal(0, 0.02, (420, 3))
        errors = own + frames
        herd = [Residual("", str(animal), error) for animal in range(20) for error in errors[animal]]
        low, high = Intervals.calibrate(herd).around(1.0)
        covered.append(np.mean([low <= math.exp(-error) <= high for error in errors[20:, 0]]))
    assert np.mean(covered) == pytest.approx(0.905, abs=0.025)


def test_many_frames_do_not_make_up_for_few_animals():
    few = Intervals.calibrate([Residual("", str(frame % 8), 0.01) for frame in range(8000)])
    assert few.around(50) is None and "needs 9 held-out animals with ids, and there are 8" in few.lack


def tally(weight, frames, start=0.0, day=8):
    made = Tally(1, "a.mp4", datetime.date(2022, 3, day), start)
    for frame in range(frames):
        made.add(Animal(pig(300, 300), 0.9, weight), start + frame / 10, None)
    return made


def test_a_long_rest_counts_as_one_view():
    rested = tally(60, 1000)
    for x, weight in ((500, 50), (100, 51)):
        rested.add(Animal(pig(x, 300), 0.9, weight), 100, None)
    assert (rested.weight_kg, len(rested.views)) == (51, 3) and len(rested.views[0].weights) < 64


@pytest.mark.parametrize("ids", [(None, None), ("calm", "restless")])
def test_a_restless_pig_counts_once_in_the_pens_mean(ids):
    tracks = [tally(100, 50).close(ids[0], None)] + [tally(50, 10, start).close(ids[1], None) for start in range(5)]
    assert Herd.of(tracks, NONE).pen_days[0].mean_kg == 75


def test_daily_gain_compares_each_animal_with_itself():
    days = [("a", 1, 50), ("a", 11, 58), ("a", 21, 66), ("b", 1, 90), ("b", 11, 100)]
    herd = Herd.of([tally(weight, 3, day=day).close(name, None) for name, day, weight in days], NONE)
    assert herd.gains == pytest.approx({"a": 0.8, "b": 1.0}) and herd.pen_gain == pytest.approx(0.9)


def test_a_sighting_names_only_the_animal_that_it_clearly_points_at():
    rings, tallies = [pig(300, 100), pig(300, 165), pig(600, 400)], [tally(50, 20) for _ in range(3)]
    between, shared_zone, own_zone = (300, 132.5), (200, 60, 400, 200), (550, 300, 768, 576)
    places = [
        ("a", (310, 105)),
        ("a", (310, 95)),
        ("a", (300, 170)),
        ("x", between),
        ("y", shared_zone),
        ("c", own_zone),
    ]
    identifier = Identifier([Sighting(1, *each) for each in places], in_shares=False)
    identifier.vote(1, rings, tallies, SIZE)
    assert [identifier.decide(each, tallies[number + 1 :]) for number, each in enumerate(tallies)] == ["a", None, "c"]


def test_identity_scores_of_a_swap():
    scores = identity_scores(np.array([[6, 2], [0, 5], [3, 0]]), labelled=20, tracked=18)
    assert scores == pytest.approx({"recall": 80, "purity": 87.5, "tracks": 3, "idf1": 200 * 11 / 38})
