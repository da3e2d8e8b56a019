"""A run's network on ONNX Runtime or torch, called with NumPy arrays."""

import importlib.util
import shutil
from pathlib import Path

import numpy as np

from livestock_weight.errors import UserError, unknown
from livestock_weight.machine import usable_cores
from livestock_weight.tasks.decoding import Network, Outliner
from livestock_weight.tasks.weighing import Scale
from livestock_weight.training.run import ONNX, WEIGHTS, Run

RUNTIMES = ("auto", "onnx", "torch")
MOST_WORKERS = 4  # more would wait for the decoder and the tracker


class OnOnnx:
    on_gpu = False

    def __init__(self, path: Path, threads: int | None = None) -> None:
        import onnxruntime

        self.path, options = path, onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads or usable_cores()
        # Idle workers would go on spinning, on the cores that the next network or the decoder needs.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        content = path.read_bytes()  # from bytes, a model cannot name other files to be read
        try:
            self.session = onnxruntime.InferenceSession(content, options, ["CPUExecutionProvider"])
        except Exception:  # its errors share no base class
            raise UserError(f"{path} is damaged.", "Export the run again, or use runtime=torch.") from None
        self.names = [argument.name for argument in self.session.get_inputs()]

    def __call__(self, *arrays: np.ndarray) -> list[np.ndarray]:
        return self.session.run(None, dict(zip(self.names, arrays, strict=True)))


def for_threads(network: Network) -> tuple[Network, int]:
    """The network for a run of frames, and how many threads should call it.

    ONNX Runtime does more with a frame on each core than with all cores on each frame.
    """
    workers = min(usable_cores(), MOST_WORKERS)
    if not isinstance(network, OnOnnx) or workers == 1:
        return network, 1
    return OnOnnx(network.path, usable_cores() // workers), workers


def load_network(run: Run, runtime: str = "auto", device: str = "auto") -> Network:
    """`auto` is torch on a GPU, and otherwise ONNX Runtime wherever the run has been exported."""
    if runtime not in RUNTIMES:
        raise unknown("runtime", runtime, RUNTIMES)
    exported = (run.folder / ONNX).is_file()
    if runtime == "auto":
        runtime = "onnx" if exported and not _wants_gpu(run, device) else "torch"
    if runtime == "onnx":
        if device not in ("auto", "cpu"):
            raise UserError(f"runtime=onnx runs on the CPU, not on device={device}.", "Use runtime=torch.")
        if not exported:
            raise UserError(
                f"{run.folder} has no {ONNX}.", "Make an export with `livestock-weight export`, or use runtime=torch."
            )
        return OnOnnx(run.folder / ONNX)
    from livestock_weight.models.layers.folding import fold_batch_norms
    from livestock_weight.tasks.networks import NETWORKS, OnTorch
    from livestock_weight.training.devices import choose_device, keep_freed_memory

    keep_freed_memory()
    return OnTorch(NETWORKS[run.card.task](fold_batch_norms(run.load_model(str(choose_device(device))))))


def load_outliner(run: Run, runtime: str = "auto", device: str = "auto") -> Outliner:
    return Outliner(load_network(run, runtime, device), run.card.profile)


def load_scale(run: Run, runtime: str = "auto", device: str = "auto", view: str = "original") -> Scale:
    return Scale(load_network(run, runtime, device), run.card.profile, view)


def _wants_gpu(run: Run, device: str) -> bool:
    if device != "auto":
        return device != "cpu"
    # Asking torch takes a second or two, so it is asked only where there is a driver.
    if not (shutil.which("nvidia-smi") and importlib.util.find_spec("torch") and (run.folder / WEIGHTS).is_file()):
        return False
    import torch

    return torch.cuda.is_available()
