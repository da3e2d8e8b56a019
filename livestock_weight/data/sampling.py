"""A few of many."""

from collections.abc import Sequence
from typing import TypeVar

Item = TypeVar("Item")


def evenly(items: Sequence[Item], limit: int | None) -> list[Item]:
    """At most `limit` items, from all over the list."""
    count = min(limit or len(items), len(items))
    return [items[index * len(items) // count] for index in range(count)]
