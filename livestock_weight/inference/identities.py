"""Real ids for the tracks of one clip, from an identity log's sightings."""

from collections import deque
from collections.abc import Iterable, Sequence

import cv2
import numpy as np

from livestock_weight.data.identity_logs import Place, Sighting
from livestock_weight.geometry.contours import area
from livestock_weight.inference.tracks import Tally

PATIENCE_SECONDS = 1.0  # between a sighting and the next frame
REACH = 0.3  # of an animal's size: how far outside its outline a position still counts
MAJORITY = 2 / 3


class Identifier:
    def __init__(self, sightings: Iterable[Sighting], in_shares: bool) -> None:
        self.waiting, self.in_shares = deque(sightings), in_shares
        self.heard = self.matched = 0
        self._claims: dict[str, tuple[float, int]] = {}  # the end and votes of each id's last closed track

    def vote(
        self, seconds: float, outlines: Sequence[np.ndarray], tallies: Sequence[Tally | None], size: Sequence[int]
    ) -> None:
        """Each sighting that is due votes for the one animal that it clearly points at."""
        while self.waiting and self.waiting[0].seconds <= seconds + 1e-3:
            sighting = self.waiting.popleft()
            if seconds - sighting.seconds > PATIENCE_SECONDS:
                continue
            self.heard += 1
            place = (
                tuple(np.array(sighting.place) * np.resize(size, len(sighting.place)))
                if self.in_shares
                else sighting.place
            )
            index = _pointed_at(place, outlines)
            if index is not None and (tally := tallies[index]):
                tally.votes[sighting.animal_id] += 1
                self.matched += 1

    def decide(self, tally: Tally, others: Iterable[Tally]) -> str | None:
        """A closing track's id: a clear majority of its votes, unless a track of the same time has as many for it."""
        if not tally.votes or tally.start_s is None or tally.end_s is None:
            return None
        ((animal, votes),) = tally.votes.most_common(1)
        end, claimed = self._claims.get(animal, (-1.0, 0))
        rivals = [
            each.votes[animal]
            for each in others
            if (each.start_s or 0) <= tally.end_s and tally.start_s <= (each.end_s or 0)
        ]
        if votes < MAJORITY * tally.votes.total() - 1e-9:
            return None
        taken = end >= tally.start_s and claimed >= votes
        if not taken and votes >= max(rivals, default=0):
            self._claims[animal] = tally.end_s, votes
        return None if taken or votes <= max(rivals, default=0) else animal


def _pointed_at(place: Place, outlines: Sequence[np.ndarray]) -> int | None:
    if not len(outlines):
        return None
    if len(place) == 2:
        depths = np.array([cv2.pointPolygonTest(ring, place, True) / np.sqrt(area(ring)) for ring in outlines])
        claims = np.where(depths >= 0, 3.0, depths > -REACH) if (depths >= 0).any() else np.maximum(depths + REACH, 0)
    else:
        claims = np.array([((ring >= place[:2]) & (ring <= place[2:])).all(1).mean() for ring in outlines])
    best, second = np.append(np.sort(claims)[::-1], 0)[:2]
    return int(claims.argmax()) if best > 2 * second else None
