"""`resume=true`, for the verbs that can go on where they stopped."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from livestock_weight.errors import UserError
from livestock_weight.files import choose_folder


def choose_or_resume(config: dict[str, Any], default: Path, kind: str, marks: Iterable[str]) -> tuple[Path, bool]:
    """The folder, and whether it holds a `kind` to resume, which any of the files `marks` shows."""
    wanted = config["output_dir"]
    if config["resume"] and wanted is None:
        raise UserError("resume=true needs output_dir=...", f"Name the {kind} folder to go on with.")
    resume = config["resume"] and any((Path(wanted).expanduser() / mark).exists() for mark in marks)
    if config["resume"] and not resume:
        print(f"{wanted} holds no {kind} to resume, so a new one starts.", file=sys.stderr)
    return choose_folder(wanted, default, config["overwrite"] or resume), resume


def say_how_to_resume(folder: Path) -> None:
    print(f"To go on, repeat the command with: resume=true output_dir={folder}", file=sys.stderr)
