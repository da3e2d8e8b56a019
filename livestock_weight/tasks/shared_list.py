"""A list that the processes which make batches can all read without each getting a copy."""

import pickle
from collections.abc import Iterable, Sequence
from typing import Any, TypeVar

import numpy as np
import torch

Item = TypeVar("Item")


class SharedList(Sequence[Item]):
    """Items are packed into one tensor. Reading a Python object writes its reference count, so a forked process
    would copy its page; and torch hands a tensor to a spawned process through shared memory."""

    def __init__(self, items: Iterable[Item]) -> None:
        packed, ends = bytearray(b"\0"), [1]  # torch takes no empty buffer
        for item in items:
            packed += pickle.dumps(item, pickle.HIGHEST_PROTOCOL)
            ends.append(len(packed))
        self._packed, self._ends = torch.frombuffer(packed, dtype=torch.uint8), np.array(ends)

    def __len__(self) -> int:
        return len(self._ends) - 1

    def __getitem__(self, index: Any) -> Any:
        index = range(len(self))[index]
        return pickle.loads(self._packed.numpy()[self._ends[index] : self._ends[index + 1]].data)
