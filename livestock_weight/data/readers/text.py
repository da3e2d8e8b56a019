"""Label files as text and as JSON, within their limits."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from livestock_weight.errors import UserError

MAX_JSON_BYTES = 1_000_000_000


def read_text(path: Path, limit: int) -> str:
    try:
        return _within(path, limit).read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise UserError(f"{path} is not UTF-8 text.", "Save it as UTF-8.") from None


def read_label_json(
    path: Path, before: Callable[[bytes], bytes] = bytes, object_hook: Callable[[dict[str, Any]], Any] | None = None
) -> Any:
    content, remedy = _within(path, MAX_JSON_BYTES), "Export the labels again."
    try:
        return json.loads(before(content.read_bytes()), object_hook=object_hook)
    except UnicodeDecodeError:
        raise UserError(f"{path} is not UTF-8 text.", "Open it in an editor, and save it as UTF-8.") from None
    except ValueError as error:
        raise UserError(f"{path} is not valid JSON: {error}.", remedy) from None
    except RecursionError:
        raise UserError(f"{path} is nested too deeply to be a label file.", remedy) from None


def _within(path: Path, limit: int) -> Path:
    if path.stat().st_size > limit:
        raise UserError(f"{path} is over the limit of {limit // 10**6:,} MB.", "Label fewer frames a file.")
    return path
