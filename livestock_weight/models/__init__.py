"""One file per network. A config names it by that file: `architecture: cien_fast` is `cien_fast.CIENFast`."""

import importlib
import pkgutil
from typing import Any

from torch import nn

from livestock_weight.errors import unknown
from livestock_weight.models.cien import CIEN
from livestock_weight.models.cien_fast import CIENFast
from livestock_weight.models.lwen import LWEN
from livestock_weight.models.lwen_plus import LWENPlus

__all__ = ["CIEN", "LWEN", "CIENFast", "LWENPlus", "build_model"]


def build_model(architecture: str, **arguments: Any) -> nn.Module:
    """Only files of this package can be named, so a run folder from elsewhere cannot have other code run."""
    files = [module.name for module in pkgutil.iter_modules(__path__) if not module.ispkg]
    if architecture not in files:
        raise unknown("architecture", architecture, files)
    members = vars(importlib.import_module(f"{__name__}.{architecture}"))
    network = next(member for name, member in members.items() if name.lower() == architecture.replace("_", ""))
    return network(**arguments)
