"""Calls to the Hub, with their failures put in plain words."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from lorelingo.errors import LorelingoError, first_line

TIMEOUT = 10
REPO = re.compile(r"(?!.*\.\.)(?P<id>\w[\w.-]*(?:/\w[\w.-]*)?)(?:@(?P<revision>\w[\w./-]*))?", re.ASCII)
_CAUSES = {
    401: "there is no such public repo, or the token is missing or invalid (401). "
    "Check the name, or run `hf auth login`",
    403: "access is refused (403)",
    404: "there is no such repo or revision, or it is private (404)",
    429: "there were too many requests (429). Try again in a few minutes",
}


class Unavailable(LorelingoError):
    """The Hub gave no answer about the repo, so a cached copy is as good as before."""


@dataclass(frozen=True)
class Access:
    """On whose behalf models are loaded."""

    owner: bool = True
    """The owner may use their token and their folders. A visitor may load only public repos."""
    spend: Callable[[str, int], None] | None = None
    """Told the name and bytes of each download before it starts. It may refuse."""

    @property
    def token(self) -> bool | None:
        return None if self.owner else False


OWNER = Access()


@contextmanager
def explained(action: str) -> Iterator[None]:
    try:
        yield
    except LorelingoError:
        raise
    except Exception as error:  # the client raises its own errors, httpx2's, OSError and ValueError
        status = next(
            filter(
                None,
                (getattr(getattr(cause, "response", None), "status_code", 0) for cause in (error, error.__cause__)),
            ),
            0,
        )
        cause = _CAUSES.get(status) or (
            f"it answered {status}" if status >= 400 else f"the connection failed ({first_line(error)})"
        )
        raise (LorelingoError if status in (400, 401, 403, 404) else Unavailable)(
            f"Could not {action} the Hub: {cause}."
        ) from error
