"""The one training loop."""

import itertools
import math
import os
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import nn
from torch.utils.data import DataLoader, Dataset

from livestock_weight.errors import UserError
from livestock_weight.tasks.base import Batch, Task, batch_at
from livestock_weight.training.checkpoints import Position, load_resume, save_resume, save_tensors
from livestock_weight.training.devices import exempt_slow_layers, has_bfloat16, keep_freed_memory
from livestock_weight.training.monitor import Monitor, monitoring
from livestock_weight.training.optimisers import build_optimisers
from livestock_weight.training.run import RESUME, WEIGHTS
from livestock_weight.training.settings import TrainSettings

LOG_EVERY_STEPS = 20
SAVE_EVERY_SECONDS = 60


def fit(
    model: nn.Module, task: Task, settings: TrainSettings, folder: Path, seed: int, device: torch.device
) -> Position:
    """Trains, from the folder's resume state if it has one, and leaves there the weights that validated best."""
    keep_freed_memory()
    model.to(device, memory_format=torch.channels_last).train()  # type: ignore[call-overload]
    optimisers = build_optimisers(model, settings)
    at = load_resume(folder / RESUME, model, optimisers) if (folder / RESUME).exists() else Position()
    mixed = settings.precision == "bf16" or (settings.precision == "auto" and has_bfloat16(device))
    if mixed and device.type == "cpu":
        exempt_slow_layers(model)
    total_steps, started, saved = settings.total_steps(task.samples), time.monotonic() - at.seconds, at.seconds
    progress = settings.progress(at.step, total_steps, at.seconds)
    batches = iter(_batches(task, settings, seed, at.step, device))
    with monitoring(folder, at.step) as monitor:
        while progress < 1:
            asked = time.monotonic()
            batch = {name: tensor.to(device, non_blocking=True) for name, tensor in next(batches).items()}
            at.data_seconds += time.monotonic() - asked
            with torch.autocast(device.type, torch.bfloat16, enabled=mixed):
                losses = task.losses(model, batch)
            total = torch.stack([settings.loss_weights[name] * loss for name, loss in losses.items()]).sum()
            rate = settings.learning_rate * settings.rate_factor(progress)
            _descend(total, optimisers, rate, settings)
            at.step, at.seconds = at.step + 1, time.monotonic() - started
            before, progress = progress, settings.progress(at.step, total_steps, at.seconds)
            if at.step % LOG_EVERY_STEPS == 1:
                scalars = {name: loss.item() for name, loss in {"loss": total, **losses}.items()}
                monitor.trained(at.step, progress, scalars | {"learning_rate": rate})
            due = int(progress * settings.validations) > int(before * settings.validations)
            if progress >= 1:
                task.finish(model.eval())
            if due:
                _validate(model, task, at, folder, monitor)
            if due or at.seconds - saved > SAVE_EVERY_SECONDS:
                save_resume(folder / RESUME, model, optimisers, at)
                saved = at.seconds
    return at


def _descend(loss: torch.Tensor, optimisers: list[torch.optim.Optimizer], rate: float, settings: TrainSettings) -> None:
    loss.backward()
    parameters = [each for optimiser in optimisers for group in optimiser.param_groups for each in group["params"]]
    norm = nn.utils.get_total_norm([each.grad for each in parameters if each.grad is not None], foreach=True)
    if not math.isfinite(norm + loss.detach()):
        raise UserError(
            "Training diverged: the loss or its gradient is not finite. The saved checkpoints are untouched.",
            "Lower train.learning_rate, or set train.precision=fp32.",
        )
    if settings.clip_norm:
        nn.utils.clip_grads_with_norm_(parameters, settings.clip_norm, norm, foreach=True)
    if settings.clip_value:
        nn.utils.clip_grad_value_(parameters, settings.clip_value, foreach=True)
    for optimiser in optimisers:
        for group in optimiser.param_groups:
            group["lr"] = rate
        optimiser.step()
        optimiser.zero_grad()


def _validate(model: nn.Module, task: Task, at: Position, folder: Path, monitor: Monitor) -> None:
    validation = task.validate(model.eval())
    model.train()
    monitor.validated(at.step, at.seconds, validation)
    at.history.append({"step": at.step, "seconds": at.seconds, **validation.metrics})
    if at.best_merit is None or validation.merit >= at.best_merit:
        save_tensors(folder / WEIGHTS, model.state_dict())
        at.best_step, at.best_merit = at.step, validation.merit


@dataclass
class _Steps(Dataset[Batch | UserError]):
    task: Task
    batch_size: int
    seed: int

    def __getitem__(self, step: int) -> Batch | UserError:
        try:
            return batch_at(self.task, step, self.batch_size, self.seed)
        except UserError as error:  # raised in a worker, it would come back wrapped in a traceback
            return error


def _batches(task: Task, settings: TrainSettings, seed: int, first: int, device: torch.device) -> Iterable[Batch]:
    """On a CPU, workers would only take cores from the model; a GPU needs several to keep it fed."""
    on_gpu = device.type == "cuda"
    workers = min((os.cpu_count() or 1) - 1, 8) * on_gpu if settings.workers is None else settings.workers
    steps = _Steps(task, settings.batch_size, seed)
    for batch in DataLoader(steps, None, sampler=itertools.count(first), num_workers=workers, pin_memory=on_gpu):
        if isinstance(batch, UserError):
            raise batch
        yield batch
