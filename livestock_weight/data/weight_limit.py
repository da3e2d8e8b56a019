"""A split that tests on animals heavier than any in training, as a growing herd does."""

from dataclasses import replace

from livestock_weight.data.groups import keep_labels
from livestock_weight.data.records import Dataset, Frame
from livestock_weight.errors import UserError


def split_at_weight(dataset: Dataset, limit_kg: float, weighed: bool) -> Dataset:
    """Keeps the labels below the limit in train and val, and those above it in test."""
    if not weighed or "test" not in dataset.splits:
        raise UserError("data.max_train_kg needs a weight model and a test split.", "Leave the key out.")

    def side(frames: list[Frame], heavy: bool) -> list[Frame]:
        return keep_labels(frames, lambda label: ((label.weight_kg or 0) >= limit_kg) == heavy)

    splits = {name: side(frames, name == "test") for name, frames in dataset.splits.items()}
    for name, frames in splits.items():
        if not frames:
            raise UserError(
                f"data.max_train_kg={limit_kg} leaves no animal in {name}.", "Choose a weight in mid-range."
            )
    return replace(dataset, splits=splits, split_by=f"{dataset.split_by}, and at {limit_kg:g} kg")
