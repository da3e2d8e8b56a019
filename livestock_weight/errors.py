"""The one exception that the command line shows without a traceback."""


class UserError(ValueError):
    """A mistake that the user can put right: what is wrong and where, then what to do."""

    def __init__(self, cause: str, remedy: str = "") -> None:
        super().__init__(f"{cause}\n{remedy}".strip())
