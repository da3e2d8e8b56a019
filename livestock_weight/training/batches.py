"""A process's share of each step's batch."""

import gc
import itertools
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch.utils.data import DataLoader, Dataset

from livestock_weight.errors import UserError
from livestock_weight.machine import usable_cores
from livestock_weight.tasks.base import Batch, Task, samples_at
from livestock_weight.training import team
from livestock_weight.training.settings import TrainSettings


@dataclass
class Steps(Dataset[Batch | UserError]):
    task: Task
    batch_size: int  # over all processes
    seed: int
    rank: int = 0
    processes: int = 1

    def samples(self, step: int) -> np.ndarray:
        return samples_at(self.task, step, self.batch_size, self.seed)[self.rank :: self.processes]

    def __getitem__(self, step: int) -> Batch | UserError:
        try:
            return self.task.batch(self.samples(step), np.random.default_rng([self.seed, 1, step, self.rank]))
        except UserError as error:  # raised in a worker, it would come back wrapped in a traceback
            return error


def batches_from(steps: Steps, first: int, settings: TrainSettings, device: torch.device) -> Iterator[Batch]:
    """On a CPU, workers would only take cores from the model; a GPU needs several to keep it fed."""
    on_gpu = device.type == "cuda"
    workers = (
        min(max(usable_cores() // team.size() - 1, 0), 8) * on_gpu if settings.workers is None else settings.workers
    )
    loader = DataLoader(steps, None, sampler=itertools.count(first), num_workers=workers, pin_memory=on_gpu)
    gc.freeze()  # a forked worker's collector would write to every record of the data set, and so copy them all
    batches = iter(loader)
    gc.unfreeze()
    for batch in batches:
        if isinstance(batch, UserError):
            raise batch
        yield {name: tensor.to(device, non_blocking=True) for name, tensor in batch.items()}
