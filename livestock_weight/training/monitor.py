"""The progress bar and TensorBoard."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from rich.console import Console
from rich.progress import Progress, TaskID
from torch.utils.tensorboard import SummaryWriter

from livestock_weight.tasks.base import Validation
from livestock_weight.training import team


class Monitor:
    """Shows nothing, as for every process but the leader."""

    def trained(self, step: int, progress: float, scalars: dict[str, float]) -> None: ...

    def validated(self, step: int, seconds: float, validation: Validation) -> None: ...


@dataclass
class _Shown(Monitor):
    bar: Progress
    line: TaskID
    board: SummaryWriter

    def trained(self, step: int, progress: float, scalars: dict[str, float]) -> None:
        self.bar.update(self.line, completed=min(progress, 1.0), description=f"step {step}, loss {scalars['loss']:.3f}")
        for name, value in scalars.items():
            self.board.add_scalar(f"train/{name}", value, step)

    def validated(self, step: int, seconds: float, validation: Validation) -> None:
        scores = ", ".join(f"{name} {value:.2f}" for name, value in validation.metrics.items())
        self.bar.console.print(f"step {step} after {seconds:.0f} s, on val: {scores}", highlight=False)
        for name, value in validation.metrics.items():
            self.board.add_scalar(f"val/{name}", value, step)
        if validation.picture is not None:
            self.board.add_image("val/picture", validation.picture, step, dataformats="HWC")


@contextmanager
def monitoring(folder: Path, step: int) -> Iterator[Monitor]:
    if not team.leads():
        yield Monitor()
        return
    with (
        Progress(console=Console(stderr=True), transient=True, refresh_per_second=2) as bar,
        SummaryWriter(str(folder / "tensorboard"), purge_step=step + 1) as board,
    ):
        yield _Shown(bar, bar.add_task("starting", total=1.0), board)
