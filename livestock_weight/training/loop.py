"""The one training loop."""

import math
import time
from collections.abc import Callable
from pathlib import Path

import torch
from torch import Tensor, nn

from livestock_weight.errors import UserError
from livestock_weight.signals import deferred_stop
from livestock_weight.tasks.base import Batch, Task
from livestock_weight.training import team
from livestock_weight.training.batches import Steps, batches_from
from livestock_weight.training.checkpoints import Position, load_resume, save_resume, save_tensors
from livestock_weight.training.devices import exempt_strided_layers, has_bfloat16, keep_freed_memory
from livestock_weight.training.monitor import Monitor, monitoring
from livestock_weight.training.optimisers import build_optimisers
from livestock_weight.training.run import RESUME, WEIGHTS
from livestock_weight.training.settings import TrainSettings

LOG_EVERY_STEPS = 20
SAVE_EVERY_SECONDS = 60
NAMES_SHOWN = 32


def fit(
    model: nn.Module,
    task: Task,
    settings: TrainSettings,
    folder: Path,
    seed: int,
    device: torch.device,
    on_validation: Callable[[Position], None] | None = None,
) -> Position:
    """Trains, from the folder's resume state if it has one, and leaves there the weights that validated best.

    Ctrl-C and SIGTERM save the state after the step in hand, then raise KeyboardInterrupt.
    """
    keep_freed_memory()
    model.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    optimisers = build_optimisers(model, settings)
    at = load_resume(folder / RESUME, model, optimisers) if (folder / RESUME).exists() else Position()
    objective = _objective(model, task, settings, device)
    total_steps, started, saved = settings.total_steps(task.samples), time.monotonic() - at.seconds, at.seconds
    progress = settings.progress(at.step, total_steps, at.seconds)
    steps = Steps(task, settings.batch_size, seed, team.rank(), team.size())
    batches = batches_from(steps, at.step, settings, device)
    _set_training(model, settings)
    with monitoring(folder, at.step) as monitor, deferred_stop() as stop:
        while progress < 1:
            asked = time.monotonic()
            batch = next(batches)
            at.data_seconds += time.monotonic() - asked
            _seed_step(hash((seed, at.step, team.rank())), device)
            losses = objective(batch)
            rate = settings.learning_rate * settings.rate_factor(progress)
            if not _descend(losses["loss"], optimisers, rate, settings):
                raise _diverged(at.step, task.names(steps.samples(at.step)))
            clocks, stops = zip(*team.gather((time.monotonic() - started, stop.is_set())), strict=True)
            at.step, at.seconds = at.step + 1, clocks[0]
            before, progress = progress, settings.progress(at.step, total_steps, at.seconds)
            if at.step % LOG_EVERY_STEPS == 1:
                scalars = {name: loss.item() for name, loss in losses.items()}
                monitor.trained(at.step, progress, scalars | {"learning_rate": rate})
            due = progress >= 1 or int(progress * settings.validations) > int(before * settings.validations)
            if due:
                _validate(model, task, at, progress >= 1, folder, monitor)
                _set_training(model, settings)
                if on_validation:
                    on_validation(at)
            if team.leads() and (due or any(stops) or at.seconds - saved > SAVE_EVERY_SECONDS):
                save_resume(folder / RESUME, model, optimisers, at)
                saved = at.seconds
            if any(stops):
                raise KeyboardInterrupt
    return at


class _Objective(nn.Module):
    """A batch to its named losses, and to "loss", their weighted sum."""

    def __init__(self, model: nn.Module, task: Task, weights: dict[str, float], mixed: bool) -> None:
        super().__init__()
        self.model, self.task, self.weights, self.mixed = model, task, weights, mixed

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        with torch.autocast(next(iter(batch.values())).device.type, torch.bfloat16, enabled=self.mixed):
            losses = self.task.losses(self.model, batch)
        total = torch.stack([self.weights[name] * loss.float() for name, loss in losses.items()]).sum()
        return {"loss": total} | {name: loss.detach() for name, loss in losses.items()}


def _objective(model: nn.Module, task: Task, settings: TrainSettings, device: torch.device) -> nn.Module:
    mixed = settings.precision == "bf16" or (settings.precision == "auto" and has_bfloat16(device))
    if mixed and device.type == "cpu":
        exempt_strided_layers(model)
    objective = _Objective(model, task, settings.loss_weights, mixed)
    if team.size() == 1:
        return objective
    # A batch with no animal leaves the contour layers without a gradient.
    return nn.parallel.DistributedDataParallel(objective, find_unused_parameters=True, broadcast_buffers=False)


def _set_training(model: nn.Module, settings: TrainSettings) -> None:
    model.train()
    if settings.pretrained and settings.frozen_statistics:
        model.get_submodule("backbone").eval()


def _seed_step(seed: int, device: torch.device) -> None:
    """What a model draws at random then depends on the step alone, so a resumed run draws the same."""
    torch.default_generator.manual_seed(seed)
    if device.type == "cuda":
        torch.cuda.manual_seed(seed)


def _descend(loss: Tensor, optimisers: list[torch.optim.Optimizer], rate: float, settings: TrainSettings) -> bool:
    """Takes a step, unless the loss or its gradient is not finite."""
    loss.backward()
    parameters = [each for optimiser in optimisers for group in optimiser.param_groups for each in group["params"]]
    norm = nn.utils.get_total_norm([each.grad for each in parameters if each.grad is not None], foreach=True)
    if not math.isfinite(norm + loss.detach()):
        return False
    if settings.clip_norm:
        nn.utils.clip_grads_with_norm_(parameters, settings.clip_norm, norm, foreach=True)
    if settings.clip_value:
        nn.utils.clip_grad_value_(parameters, settings.clip_value, foreach=True)
    for optimiser in optimisers:
        for group in optimiser.param_groups:
            group["lr"] = rate
        optimiser.step()
        optimiser.zero_grad()
    return True


def _diverged(step: int, names: list[str]) -> UserError:
    names = list(dict.fromkeys(names))
    listed = ", ".join(names[:NAMES_SHOWN]) + f" and {len(names) - NAMES_SHOWN} more" * (len(names) > NAMES_SHOWN)
    return UserError(
        f"Training diverged at step {step + 1}: the loss or its gradient is not finite, on {listed}.",
        "The saved checkpoints are untouched. Check those labels, lower train.learning_rate, or set "
        "train.precision=fp32.",
    )


def _validate(model: nn.Module, task: Task, at: Position, last: bool, folder: Path, monitor: Monitor) -> None:
    model.eval()
    if last and team.leads():
        task.finish(model)
    if team.size() > 1:  # all then score the leader's weights and batch statistics, which are the ones saved
        for tensor in model.state_dict().values():
            torch.distributed.broadcast(tensor, 0)
    validation = task.validate(model, team.spread)
    if not math.isfinite(validation.merit):
        raise UserError(
            f"Training diverged by step {at.step}: the scores on val are not finite.",
            "The saved checkpoints are untouched. Lower train.learning_rate, or set train.precision=fp32.",
        )
    monitor.validated(at.step, at.seconds, validation)
    at.history.append({"step": at.step, "seconds": at.seconds, **validation.metrics})
    if at.best_merit is None or validation.merit >= at.best_merit:
        if team.leads():
            save_tensors(folder / WEIGHTS, model.state_dict())
        at.best_step, at.best_merit = at.step, validation.merit
