"""Hold out whole animals, days or images."""

import hashlib
import statistics
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import partial

from livestock_weight.data.records import Frame, Label
from livestock_weight.errors import UserError


class TooFewGroups(UserError):
    pass


@dataclass(frozen=True)
class Share:
    """Picks a share of the groups: one at random from each of as many runs of neighbours."""

    share: float
    seed: str

    def __call__(self, groups: list[str], at_least: int) -> set[str]:
        runs = _runs(groups, max(round(self.share * len(groups)), at_least))
        return {min(run, key=lambda group: _lot(self.seed, group)) for run in runs}


@dataclass(frozen=True)
class Turn(Share):
    """Picks a share in the same way, rounded down. Successive turns pick other groups, until a run's are used up."""

    turn: int

    def __call__(self, groups: list[str], at_least: int) -> set[str]:
        picked = set()
        for run in _runs(groups, max(int(self.share * len(groups)), at_least)):
            rounds, place = divmod(self.turn, len(run))
            picked.add(sorted(run, key=partial(_lot, f"{self.seed} {rounds}"))[place])
        return picked


def _runs(groups: list[str], count: int) -> list[list[str]]:
    return [groups[len(groups) * run // count : len(groups) * (run + 1) // count] for run in range(count)]


@dataclass(frozen=True)
class Fold:
    """Picks one of `folds` parts, dealing each run of that many neighbours at random."""

    fold: int
    folds: int
    seed: str

    def __call__(self, groups: list[str], at_least: int) -> set[str]:
        if len(groups) == self.folds:  # so that fold 0 of a leave-one-day-out is the first day
            return {groups[self.fold]}
        runs = (groups[start : start + self.folds] for start in range(0, len(groups), self.folds))
        shuffled = [group for run in runs for group in sorted(run, key=lambda group: _lot(self.seed, group))]
        return set(shuffled[self.fold :: self.folds])


@dataclass
class _Group:
    labels: list[Label] = field(default_factory=list)

    @property
    def weights(self) -> list[float]:
        return [label.truth for label in self.labels if label.truth]

    def position(self) -> tuple[str, float]:
        """Groups are in order of day and weight, and sows in order of gestation stage and backfat."""
        strata = (label.stage if label.backfat_mm else name_of(label, "day") for label in self.labels)
        return min(filter(None, strata), default=""), statistics.fmean(self.weights or [0])


def name_of(label: Label, by: str) -> str | None:
    """The animal or the ISO day that a label belongs to."""
    if by == "animal":
        return label.animal_id
    return label.date.isoformat() if label.date else None


def keep_labels(frames: Iterable[Frame], wanted: Callable[[Label], bool]) -> list[Frame]:
    """Frames with only the wanted labels, less those left with none."""
    kept = ((frame, tuple(filter(wanted, frame.labels))) for frame in frames)
    return [frame if labels == frame.labels else replace(frame, labels=labels) for frame, labels in kept if labels]


def hold_out(
    frames: list[Frame], by: str, pick: Share | Fold, needed: int, weighed: bool
) -> tuple[list[Frame], list[Frame]]:
    """The frames that stay and those held out, from at least `needed` groups.

    Unweighed labels must still be present: then `weighed` changes nothing while whole frames can be dealt, and a
    contour run and a weight run hold out the same animals.
    """
    keys = _frame_groups(frames, by)
    groups: dict[str, _Group] = defaultdict(_Group)
    for frame, key in zip(frames, keys, strict=True):
        if key is not None:
            groups[key].labels += (label for label in frame.labels if not label.crowd)
    if not _is_tangled(groups, by) and (held := _choose(groups, pick, needed, weighed)):
        pairs = list(zip(frames, keys, strict=True))
        return [frame for frame, key in pairs if key not in held], [frame for frame, key in pairs if key in held]

    singles: dict[str, _Group] = defaultdict(_Group)
    for label in (label for frame in frames for label in frame.labels if by != "image"):
        if (name := name_of(label, by)) and (label.truth or not weighed):
            singles[name].labels.append(label)
    if weighed and (held := _choose(singles, pick, needed, weighed)):
        # A weight model sees one outline at a time, so an image may serve two splits with different labels.
        return (
            keep_labels(frames, lambda label: name_of(label, by) not in held),
            keep_labels(frames, lambda label: name_of(label, by) in held),
        )
    found = sum(bool(group.weights if weighed else group.labels) for group in groups.values())
    raise _too_few(by, needed, found, len(singles), weighed, pick)


def _is_tangled(groups: dict[str, _Group], by: str) -> bool:
    """Whether shared frames tie nearly everything into one group, which would leave only strays to hold out."""
    largest = max((group.labels for group in groups.values()), key=len, default=[])
    most = len(largest) > 0.8 * sum(len(group.labels) for group in groups.values())
    return by != "image" and most and len({name_of(label, by) for label in largest} - {None}) > 1


def _choose(groups: dict[str, _Group], pick: Share | Fold, needed: int, weighed: bool) -> set[str]:
    """The groups to hold out, spread over days and weights; none if there are too few."""
    ordered = sorted(groups, key=lambda key: (groups[key].position(), key))
    main = [key for key in ordered if groups[key].weights]
    if len(main) < needed and not weighed:
        main = [key for key in ordered if groups[key].labels]
    if len(main) < needed:
        return set()
    dealt = set(main)
    if isinstance(pick, Share):  # a group that is most of the data belongs in training
        half = sum(len(groups[key].labels) for key in main) / 2
        main = [key for key in main if len(groups[key].labels) <= half]
    # The rest are dealt apart, so that no split gets only unweighed animals or empty frames.
    return pick(main, 1) | pick([key for key in ordered if key not in dealt], 0)


def _frame_groups(frames: list[Frame], by: str) -> list[str | None]:
    """Each frame's group. Names that share a frame share a group.

    A frame whose animals lack the name has None and is never held out, as it could show any animal on any day.
    """
    paths = [frame.path.parts for frame in frames]
    shared = zip(min(paths, default=()), max(paths, default=()), strict=False)
    start = next((depth for depth, (a, b) in enumerate(shared) if a != b), 0)  # so that moving the data changes nothing
    images: list[str | None] = ["image " + "/".join(path[start:]) for path in paths]
    if by == "image":
        return images
    leaders: dict[str, str] = {}

    def leader(name: str) -> str:
        while leaders.setdefault(name, name) != name:
            leaders[name] = leaders[leaders[name]]
            name = leaders[name]
        return name

    names = [[name for label in frame.labels if (name := name_of(label, by))] for frame in frames]
    for together in names:
        found = {leader(name) for name in together}
        leaders.update(dict.fromkeys(found, min(found, default="")))
    return [
        leader(together[0]) if together else image if all(label.crowd for label in frame.labels) else None
        for frame, image, together in zip(frames, images, names, strict=True)
    ]


def _lot(seed: str, group: str) -> bytes:
    """A random draw that depends on nothing else, be it file order or the version of Python or NumPy."""
    return hashlib.sha256(f"{seed} {group!a}".encode()).digest()


def _too_few(by: str, needed: int, groups: int, names: int, weighed: bool, pick: Share | Fold) -> TooFewGroups:
    kind = f"{'weighed ' if weighed else 'labelled '}{by}s"
    cause = f"This split by {by} needs {needed} {kind}, but there are {max(groups, names)}."
    if names >= needed:
        cause = f"The {names} {by}s share frames, so they cannot be put into {needed} separate groups."
    coarser = {"animal": "data.split_by=day or data.split_by=image", "day": "data.split_by=image"}.get(by)
    remedies = [
        "Lower data.folds" if isinstance(pick, Fold) else "Give your own train and val files",
        f"add {by}s" + (" (labels need an animal_id)" if by == "animal" and not names else ""),
        *([f"set {coarser}, which may put an animal on both sides"] if coarser else []),
    ]
    return TooFewGroups(cause, ", or ".join(remedies) + ".")
