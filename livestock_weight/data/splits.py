"""Train, validation and test splits that keep an animal or a day on one side."""

from collections import Counter
from contextlib import suppress
from dataclasses import replace

from livestock_weight.data.groups import Fold, Share, TooFewGroups, Turn, hold_out, keep_labels, name_of
from livestock_weight.data.records import Dataset, Frame
from livestock_weight.data.targets import BACKFAT, Target
from livestock_weight.errors import UserError

SPLIT_BY = ("auto", "user", "paper", "animal", "day", "image")
HELD_OUT_SHARE = 0.15  # for val and for test
SOWS_HELD_OUT = 0.1  # the backfat paper's 8:1:1


def split_dataset(
    dataset: Dataset, by: str, *, weighed: bool, seed: int = 0, fold: int | None = None, folds: int | None = None
) -> Dataset:
    """A data set with non-empty "train" and "val", and "test" where there is one. `dataset` is left as it is.

    `weighed` keeps only the labels with a weight. With `folds`, part `fold` (from 0) is the test split.
    """
    _check_options(by, fold, folds)
    given = {name: frames for name, frames in dataset.splits.items() if _usable(frames, weighed)}
    pooled = [frame for frames in dataset.splits.values() for frame in frames]
    _check_labelled(pooled, weighed, dataset.target)

    if by == "auto":
        leaky_paper = dataset.split_by == "paper" and weighed  # it has every pig on both sides
        by = strictest_grouping(pooled) if folds or leaky_paper or set(given) == {"train"} else "user"
    if by in ("user", "paper"):
        splits, split_by = _keep(given, dataset.split_by, weighed, seed)
    else:
        test = Share(HELD_OUT_SHARE, f"test {seed}")
        val = Share(HELD_OUT_SHARE if by == "day" else HELD_OUT_SHARE / (1 - HELD_OUT_SHARE), f"val {seed}")
        if dataset.target == BACKFAT:  # as in the paper, seeds 0 to 9 then test different sows
            test, val = Turn(SOWS_HELD_OUT, "test", seed), Turn(SOWS_HELD_OUT / (1 - SOWS_HELD_OUT), val.seed, 0)
        pick = test if folds is None else Fold(fold or 0, folds, f"test {seed}")
        splits, split_by = _make(pooled, by, pick, val, weighed), by
    splits = {
        name: sorted(_usable(splits[name], weighed), key=lambda frame: frame.path.as_posix())
        for name in ("train", "val", "test")
        if name in splits
    }
    return replace(dataset, splits=splits, repairs=_repairs(dataset, pooled, weighed), split_by=split_by)


def unsplit(dataset: Dataset, weighed: bool, pool: bool) -> Dataset:
    """For scoring alone: the files' own splits, which need not include train, or with `pool` one named "all"."""
    pooled = [frame for frames in dataset.splits.values() for frame in frames]
    _check_labelled(pooled, weighed, dataset.target)
    given = {"all": pooled} if pool else dataset.splits
    splits = {name: kept for name, frames in given.items() if (kept := _usable(frames, weighed))}
    return replace(dataset, splits=splits, repairs=_repairs(dataset, pooled, weighed))


def _repairs(dataset: Dataset, frames: list[Frame], weighed: bool) -> Counter[str]:
    hidden = sum(bool(label.truth) and not label.whole for frame in frames for label in frame.labels if weighed)
    return dataset.repairs + Counter({"animals with a keypoint out of sight not weighed": hidden})


def _check_labelled(frames: list[Frame], weighed: bool, target: Target) -> None:
    if not any(not label.crowd for frame in _usable(frames, weighed) for label in frame.labels):
        if weighed and any(label.truth for frame in frames for label in frame.labels):
            raise UserError(
                f"Every {target.verb} animal has a keypoint out of sight, so none is whole.",
                "`check` names any keypoint that is never in sight. Label it, or remove it from the category.",
            )
        if weighed:
            raise UserError(f"No animal in the data has a {target.name} in {target.unit}.", target.remedy)
        raise UserError("No animal in the data has an outline.", "Label some, or check data.root.")


def _check_options(by: str, fold: int | None, folds: int | None) -> None:
    if by not in SPLIT_BY:
        raise UserError(f"data.split_by cannot be {by!r}.", f"Use one of {', '.join(SPLIT_BY)}.")
    if fold is None and folds is None:
        return
    if fold is None or folds is None or folds < 2 or not 0 <= fold < folds:
        raise UserError(
            f"data.fold={fold} and data.folds={folds} name no fold.",
            "Set data.folds to 2 or more, and data.fold from 0 to one less than that.",
        )
    if by in ("user", "paper"):
        raise UserError(
            f"data.split_by={by} keeps the files' split, but data.folds makes a new one.",
            "Set data.split_by to auto, animal, day or image.",
        )


def _usable(frames: list[Frame], weighed: bool) -> list[Frame]:
    return keep_labels(frames, lambda label: label.truth is not None and label.whole) if weighed else frames


def strictest_grouping(frames: list[Frame]) -> str:
    """The strictest grouping that most labels allow. Weighed labels decide, so both kinds of model agree."""
    labels = [label for frame in frames for label in frame.labels if not label.crowd]
    labels = [label for label in labels if label.truth] or labels
    for by in ("animal", "day"):
        if labels and 2 * sum(name_of(label, by) is not None for label in labels) >= len(labels):
            return by
    return "image"


def _keep(given: dict[str, list[Frame]], maker: str, weighed: bool, seed: int) -> tuple[dict[str, list[Frame]], str]:
    if "train" not in given:
        raise UserError(
            f"The data has no {'weighed animals' if weighed else 'images'} for training, only {' and '.join(given)}.",
            "Add a train split, or set data.split_by to animal, day or image to split what there is.",
        )
    if "val" in given:
        return given, maker
    by = strictest_grouping(given["train"])
    train, val = hold_out(given["train"], by, Share(HELD_OUT_SHARE, f"val {seed}"), 2, weighed)
    return {**given, "train": train, "val": val}, maker if "test" in given else by


def _make(
    frames: list[Frame], by: str, pick_test: Share | Fold, pick_val: Share, weighed: bool
) -> dict[str, list[Frame]]:
    # Val comes from other animals of the training days: there are often too few days to give one up.
    *preferred, last = ("animal", "day", "image") if by == "day" else (by,)
    needed = max(2 if by == "day" else 3, pick_test.folds if isinstance(pick_test, Fold) else 0)
    rest, test = hold_out(frames, by, pick_test, needed, weighed)
    for val_by in preferred:
        with suppress(TooFewGroups):
            train, val = hold_out(rest, val_by, pick_val, 2, weighed)
            break
    else:
        train, val = hold_out(rest, last, pick_val, 2, weighed)
    return {"train": train, "val": val, "test": test}
