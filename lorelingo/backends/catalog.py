"""The models that Lorelingo offers unasked."""

import json
from dataclasses import dataclass, field

from lorelingo import languages, storage


@dataclass(frozen=True)
class Listing:
    model: str
    pairs: list[list[str]]
    steps: list[str] = field(default_factory=list)
    """The two models of a translation that goes through a third language."""
    through: str = ""
    note: str = ""


CATALOG = {entry["model"]: Listing(**entry) for entry in json.loads((storage.DATA / "catalog.json").read_bytes())}


def for_pair(source: str, target: str) -> Listing | None:
    fits = (
        entry
        for entry in CATALOG.values()
        for a, b in entry.pairs
        if languages.closeness(source, a) and languages.closeness(target, b)
    )
    return next(fits, None)


def base_for(source: str, target: str) -> str:
    """The model to train: one that translates this pair directly, else the one that knows every language."""
    listing = for_pair(source, target)
    return (
        listing.model
        if listing and not listing.steps
        else next(name for name, entry in CATALOG.items() if not entry.pairs)
    )
