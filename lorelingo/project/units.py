"""A unit is one source in one place, with all that has happened to its translation."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from lorelingo import storage
from lorelingo.checks import flags
from lorelingo.formats.document import Skip
from lorelingo.formats.rules import NO_RULES, Rules


class State(StrEnum):
    MISSING = "missing"
    DRAFT = "draft"
    """A model's text, or one reused from another row. It is made again when the model or the glossary changes."""
    UNREVIEWED = "unreviewed"
    """A text that nobody vouches for, such as the input's fuzzy entry. It is kept, and never learnt from."""
    TRANSLATED = "translated"
    """The input's own translation."""
    STALE = "stale"
    """The input's translation of an earlier source."""
    EDITED = "edited"
    APPROVED = "approved"
    LOCKED = "locked"
    """Not to be translated, for the reason in `Unit.skip`."""


class Event(StrEnum):
    DRAFT = "draft"
    FIND = "find"
    """An output with no project holds a text, and nothing says who wrote it."""
    SUPPLY = "supply"
    SUGGEST = "suggest"
    OUTDATE = "outdate"
    WITHDRAW = "withdraw"
    LOCK = "lock"
    EDIT = "edit"
    APPROVE = "approve"
    REVERT = "revert"
    DOUBT = "doubt"
    """A reviewer marks a finished text as a draft."""
    # The rest record a text without making it the translation.
    REFUSE = "refuse"
    CONFLICT = "conflict"
    INHERIT = "inherit"
    MISPLACE = "misplace"
    REPLACE = "replace"
    """An earlier text: one that the input no longer has, or one written for the source before a patch."""
    REMARK = "remark"


class Origin(StrEnum):
    MODEL = "model"
    MEMORY = "memory"
    INPUT = "input"
    OUTPUT = "output"
    WORKBOOK = "workbook"
    APP = "app"


ANY = frozenset(State)
CORRECTED = frozenset({State.EDITED, State.APPROVED})
HUMAN = CORRECTED | {State.TRANSLATED}
"""Only these are reused and learnt from."""
OPEN = frozenset({State.MISSING, State.DRAFT})

TRANSITIONS: dict[Event, tuple[frozenset[State], State]] = {
    # event: (the states in which it may happen, the state that follows)
    Event.DRAFT: (OPEN, State.DRAFT),
    Event.FIND: (OPEN, State.UNREVIEWED),
    # What the input brings: a translation, one marked as a draft, an old one for a new source, none, or a lock.
    Event.SUPPLY: (ANY, State.TRANSLATED),
    Event.SUGGEST: (ANY - CORRECTED, State.UNREVIEWED),
    Event.OUTDATE: (ANY - CORRECTED, State.STALE),
    Event.WITHDRAW: (ANY - CORRECTED, State.MISSING),
    Event.LOCK: (ANY, State.LOCKED),
    # What a person does. Nothing else leads to EDITED or APPROVED, so a draft never gets there by itself.
    Event.EDIT: (ANY, State.EDITED),
    Event.APPROVE: (ANY, State.APPROVED),
    Event.REVERT: (CORRECTED, State.MISSING),
    Event.DOUBT: (HUMAN, State.UNREVIEWED),
}
_FLAGS = {
    Event.REFUSE: "broken_markup",
    Event.CONFLICT: "conflict",
    Event.INHERIT: "source_changed",
    Event.MISPLACE: "unplaced",
}
_CORRECTED_RANK, _SKIPPED_RANK, _REMOVED_RANK = -1.0, -2.0, -3.0
"""Rows that need no look go below every draft, whose doubt is at least 0."""


class Change(NamedTuple):
    revision: int
    event: Event
    origin: Origin
    text: str
    detail: str = ""
    """Why a text was not used, or the source that it was written for."""

    @property
    def is_by_a_person(self) -> bool:
        return bool(self.text) and self.origin not in (Origin.MODEL, Origin.MEMORY)


def fingerprint(text: str) -> int:
    """Stands for a text. Editors change line ends, so those do not count."""
    return storage.number(unix(text)) if text else 0


def unix(text: str) -> str:
    return text.replace("\r\n", "\n")


@dataclass(slots=True, eq=False)
class Unit:
    file: str
    """Its file's name in the output. Empty where the output is one file, so that no name matters."""
    key: str
    """Its address in the input as last read. It is never what identifies it."""
    source: str
    fingerprint: int
    id: int = 0
    name: str = ""
    context: str = ""
    position: int | None = None
    """None once the input has lost it. It stays, because the input may bring it back."""
    sources: Mapping[str, str] = field(default_factory=dict)
    """By language, where there are several."""
    terms: Mapping[str, str] = field(default_factory=dict)
    rules: Rules = NO_RULES
    skip: Skip | None = None
    given: str = ""
    """What the input has as its translation."""
    given_as: Event = Event.WITHDRAW
    """What that meant."""
    state: State = State.MISSING
    text: str = ""
    origin: Origin = Origin.INPUT
    edit: str = ""
    """A person's last correction, even while the input's own translation goes before it."""
    edit_flags: list[str] = field(default_factory=list)
    """What the checks find in it. They show until it is approved."""
    draft: str = ""
    draft_flags: list[str] = field(default_factory=list)
    confidence: float = 1.0
    asides: list[Change] = field(default_factory=list)
    """People's texts that are not in use. They are shown until someone who could see them settles the unit."""
    remark: str = ""
    is_handed_on: bool = False
    """Whether, being gone, it needs no row of its own, because a successor shows its text."""
    revision: int = 0
    written_at: int = 0
    """The revision at which it got its text."""
    unsaved: list[Change] = field(default_factory=list)

    def record(self, event: Event, origin: Origin, text: str, detail: str = "") -> Change:
        self.revision += 1
        self.unsaved.append(Change(self.revision, event, origin, text, detail))
        return self.unsaved[-1]

    def allows(self, event: Event) -> bool:
        return self.state in TRANSITIONS[event][0]

    def apply(self, event: Event, origin: Origin, text: str) -> None:
        """After `begin`, the only way in which a unit's state changes."""
        if not self.allows(event):
            raise ValueError(f"A unit that is {self.state} cannot {event}.")
        self.written_at = self.record(event, origin, text).revision
        self.state, self.text, self.origin = TRANSITIONS[event][1], text, origin
        if event is Event.DRAFT:
            self.draft = text
        elif self.state in CORRECTED or event is Event.REVERT:
            self.edit, self.edit_flags = text, []

    def begin(self, given_as: Event) -> None:
        """Take the input's first text. It enters the history once it is replaced, so a game is not stored twice."""
        self.given_as, self.state, self.text = given_as, TRANSITIONS[given_as][1], self.given

    def set_aside(self, event: Event, origin: Origin, text: str, detail: str = "") -> None:
        if not any((aside.event, aside.text) == (event, text) for aside in self.asides):
            self.asides.append(self.record(event, origin, text, detail))
            self.is_handed_on = False

    @property
    def flags(self) -> list[str]:
        found = {_FLAGS[aside.event] for aside in self.asides}
        if self.position is not None:
            found.update(self.draft_flags if self.state in OPEN else ())
            found.update(self.edit_flags if self.state is State.EDITED else ())
            found.update(["unreviewed"] * (self.state is State.UNREVIEWED))
        return flags.ordered(found)

    @property
    def doubt(self) -> float | None:
        """The more, the sooner a person should look. None for a unit that needs no review."""
        if self.position is None and self.is_handed_on:
            return None
        if self.flags or (self.position is not None and self.state in (*OPEN, State.UNREVIEWED, State.STALE)):
            return flags.doubt(self.flags, self.confidence if self.state is State.DRAFT else 1.0)
        if self.position is None:
            return _REMOVED_RANK if self.edit or self.remark else None
        if self.state in CORRECTED or self.remark:
            return _CORRECTED_RANK
        return _SKIPPED_RANK if self.state is State.LOCKED and not self.text else None
