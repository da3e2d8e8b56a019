"""Where to compute, and in what precision."""

import ctypes
import functools
import os
import platform

import torch
from torch import nn

from livestock_weight.errors import UserError
from livestock_weight.machine import processor_name, usable_cores
from livestock_weight.training import team


def choose_device(name: str) -> torch.device:
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    if name != "cpu" and team.size() > 1:
        name = f"cuda:{os.environ['LOCAL_RANK']}"
    gpus = [f"cuda:{index}" for index in range(torch.cuda.device_count())]
    present = ["cpu", *(["cuda"] if gpus else []), *gpus]
    if name not in present:
        raise UserError(f"device={name} is not on this machine.", f"Choose from: auto, {', '.join(present)}.")
    if name.startswith("cuda:"):
        torch.cuda.set_device(name)
    return torch.device(name)


def describe_hardware(name: str) -> str:
    device = choose_device(name)
    if device.type == "cuda":
        return f"{team.size()} {torch.cuda.get_device_name(device)}"
    cores = min(torch.get_num_threads() * team.size(), usable_cores())
    return f"{cores} core{'s' * (cores > 1)} of {processor_name()} ({torch.backends.cpu.get_cpu_capability()})"


def has_bfloat16(device: torch.device) -> bool:
    """In hardware: emulated, it is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.cpu._is_avx512_bf16_supported()


def exempt_strided_layers(model: nn.Module) -> None:
    """Keeps in float32 the strided convolutions that a CPU's bfloat16 kernels do badly.

    Depthwise ones are up to ten times slower, and on a map one cell wide the weight's gradient is garbage.
    """
    for layer in model.modules():
        if isinstance(layer, nn.Conv2d | nn.ConvTranspose2d) and layer.stride != (1, 1):
            layer.forward = functools.partial(_strided, layer)  # type: ignore[method-assign]


def _strided(layer: nn.Module, features: torch.Tensor) -> torch.Tensor:
    if layer.groups == 1 and min(features.shape[2:]) > 1:
        return type(layer).forward(layer, features)
    with torch.autocast("cpu", enabled=False):
        return type(layer).forward(layer, features.float()).to(features.dtype)


def keep_freed_memory() -> None:
    """glibc hands large tensors back to the kernel at once, and every step then pays to fault their pages in again."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_threshold = -1, -3
        for option in (trim_threshold, mmap_threshold):
            ctypes.CDLL(None).mallopt(option, 1 << 30)
