"""The one exception that the command line shows without a traceback."""

import difflib
import re
from collections.abc import Iterable


class UserError(ValueError):
    """A mistake that the user can put right: what is wrong and where, then what to do."""

    def __init__(self, cause: str, remedy: str = "") -> None:
        super().__init__(f"{cause}\n{remedy}".strip())


def printable(text: str) -> str:
    """Control characters in a user's file would be commands to the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", lambda match: repr(match[0])[1:-1], text)


def one_line(error: BaseException) -> str:
    """For a table's cell or a list of failures. An error that no user caused is named by its type."""
    text = str(error) if isinstance(error, UserError | OSError) else f"{type(error).__name__}: {error}"
    return " ".join(text.split())


def unknown(kind: str, name: object, choices: Iterable[str], otherwise: str = "") -> UserError:
    valid = sorted(choices)
    nearest = difflib.get_close_matches(str(name), valid, n=1)
    remedy = f"Did you mean {nearest[0]}?" if nearest else otherwise or f"Choose from: {', '.join(valid)}."
    return UserError(f"Unknown {kind} '{name}'.", remedy)
