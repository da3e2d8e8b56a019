"""Label files as text."""

from pathlib import Path

from livestock_weight.errors import UserError


def read_text(path: Path, limit: int) -> str:
    if path.stat().st_size > limit:
        raise UserError(f"{path} is over the limit of {limit // 10**6:,} MB.", "Check that it is a label file.")
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise UserError(f"{path} is not UTF-8 text.", "Save it as UTF-8.") from None
