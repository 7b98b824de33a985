"""The error that users see."""


class LorelingoError(Exception):
    """Something the user can put right. The message names the cause in one line."""


def first_line(error: BaseException) -> str:
    """A library's error, short enough to quote in a message."""
    return (str(error).strip().splitlines() or [type(error).__name__])[0][:200]
