"""The processes that `torchrun` starts for one training. Only the first, the leader, writes.

A lone process is a team of one, for which nothing here imports torch.
"""

import datetime
import gc
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

from livestock_weight.errors import UserError

Result = TypeVar("Result")
PATIENCE = datetime.timedelta(days=1)  # the others wait while the leader scores a fold


def size() -> int:
    return int(os.environ.get("WORLD_SIZE", 1)) if "LOCAL_RANK" in os.environ else 1


def rank() -> int:
    return int(os.environ["RANK"]) if size() > 1 else 0


def leads() -> bool:
    return rank() == 0


@contextmanager
def joined() -> Iterator[None]:
    if size() == 1:
        yield
        return
    import torch
    from torch import distributed

    distributed.init_process_group("cpu:gloo,cuda:nccl" if torch.cuda.is_available() else "gloo", timeout=PATIENCE)
    try:
        yield
    finally:
        gc.collect()  # a model that still holds the group keeps its threads running, and they abort the exit
        distributed.destroy_process_group()


def gather(value: Any) -> list[Any]:
    """Every process's value, in the order of their ranks."""
    values = [value] * size()
    if size() > 1:
        from torch import distributed

        distributed.all_gather_object(values, value)
    return values


def by_leader(work: Callable[[], Result]) -> Result:
    """The others wait for its result. A user's mistake ends them all, and is told once."""
    try:
        result = work() if leads() else None
    except (UserError, OSError):
        gather((None, True))
        raise
    result, failed = gather((result, False))[0]
    if failed:
        raise SystemExit(0)  # with an error, torchrun would stop the leader before it had told the cause
    return result


def spread(work: Callable[[Any], Result], items: Sequence[Any]) -> list[Result]:
    """`map`, with each item done by exactly one process."""
    shares = gather([work(item) for item in items[rank() :: size()]])
    return [shares[index % size()][index // size()] for index in range(len(items))]
