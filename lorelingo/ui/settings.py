"""What the owner of a server decides, and the limits that follow."""

import os
from dataclasses import dataclass, field
from pathlib import Path

import psutil

from lorelingo.errors import LorelingoError

LOOPBACK = ("127.0.0.1", "localhost", "::1")


@dataclass(frozen=True)
class Limits:
    characters: int
    """Of all the text in one request."""
    upload_bytes: int
    expanded_bytes: int
    lines: int
    """To translate in one file or one test set."""
    terms: int
    disk_bytes: int
    """For all visitors' uploads, and again for all their models."""
    queue: int = 64

    def check(self, what: str, amount: int) -> None:
        if amount > (limit := getattr(self, what)):
            unit = what.replace("_", " ")
            raise LorelingoError(f"That is {amount:,} {unit}, and this server's limit is {limit:,}.")


_OWN = Limits(200_000, 1 << 30, 4 << 30, 5_000_000, 1_000_000, 1 << 50)
_SHARED = Limits(20_000, 20 << 20, 50 << 20, 5_000, 100_000, 2 << 30)


def _on_space() -> bool:
    return bool(os.environ.get("SPACE_ID"))


@dataclass(frozen=True)
class Settings:
    models: tuple[str, ...] = ()
    """If empty, the catalog."""
    source: str | None = None
    target: str | None = None
    glossary: Path | None = None
    host: str = field(default_factory=lambda: "0.0.0.0" if _on_space() else LOOPBACK[0])
    port: int | None = None
    shared: bool = False
    auth: str | None = field(default_factory=lambda: os.environ.get("LORELINGO_AUTH") or None)
    allow_training: bool = field(default_factory=lambda: os.environ.get("LORELINGO_ALLOW_TRAINING") == "1")
    adapters: Path = Path("adapters")
    memory: int = field(default_factory=lambda: min(psutil.virtual_memory().total >> 22, 4096))
    """In MB."""
    compare_first: bool = False
    """Whether the app opens on a comparison of its first two models."""

    def __post_init__(self) -> None:
        if self.auth is not None and not all(self.auth.partition(":")):
            raise LorelingoError("--auth must be of the form USER:PASSWORD.")

    @property
    def public(self) -> bool:
        """Whether visitors may be others than the owner."""
        return self.shared or _on_space() or self.host not in LOOPBACK

    @property
    def trains(self) -> bool:
        return self.allow_training or not self.public

    @property
    def limits(self) -> Limits:
        return _SHARED if self.public else _OWN
