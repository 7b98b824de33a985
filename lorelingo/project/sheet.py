"""The review workbook's columns and cells: how a unit is shown, and how a row is read back."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from lorelingo import languages, storage
from lorelingo.errors import LorelingoError
from lorelingo.formats import File, Reading, workbooks
from lorelingo.formats.document import Skip
from lorelingo.project.units import CORRECTED, OPEN, Change, Event, State, Unit

_UNSTORED = re.compile("[\0-\x08\x0b-\x1f]")
_WIDTHS = {"file": 18, "key": 18, "flags": 22, "note": 40, "state": 12, "history": 30, "seal": 4}
_TEXT_WIDTH = 50
_TITLE_ROWS = 20
_BLANK = "-"
REMOVED = "removed"


def as_stored(text: str) -> str:
    """Without what a spreadsheet may change by itself: control characters, and line breaks at the edges."""
    return _UNSTORED.sub("", text[: workbooks.LONGEST_CELL]).strip("\n")


def digest(text: str) -> str:
    return storage.digest(stored)[:8] if (stored := as_stored(text)) else _BLANK


class Seal(NamedTuple):
    """What a row held when it was written, its texts as digests. A person may save an old copy, so the row must say."""

    source: str
    draft: str
    text: str
    note: str
    state: str
    project: str
    unit: int
    revision: int

    def __str__(self) -> str:
        return " ".join(map(str, self))

    @classmethod
    def parse(cls, cell: str) -> "Seal | None":
        try:
            source, draft, text, note, state, project, unit, revision = cell.split()
            return cls(source, draft, text, note, state, project, int(unit), int(revision))
        except ValueError:
            return None


def header(reading: Reading) -> list[str]:
    return ["file", "key", *reading.sources, "draft", reading.target, "flags", "note", "state", "history", "seal"]


def widths(labels: Sequence[str]) -> list[int]:
    return [_WIDTHS.get(label, _TEXT_WIDTH) for label in labels]


_GONE = "The input no longer has this source."
_NOT_WRITTEN = "The draft was not written, as it would break the file."
_NOT_GIVEN = "The model cannot be given this line: it is too long, too deeply nested, or in another language."


def _told(aside: Change, is_shown: bool) -> list[str]:
    if aside.event is Event.INHERIT:
        return [f"Before the source changed: {aside.text}", *[f"The source was: {aside.detail}"] * bool(aside.detail)]
    if aside.event is Event.CONFLICT:
        return [f"The {aside.origin} had another translation: {aside.text}"]
    return [f"Not used: {aside.detail}.", *[f"It was: {aside.text}"] * (not is_shown)]


def _notes(unit: Unit) -> list[str]:
    """Lorelingo's own, which follow the translator's."""
    shown = correction(unit)
    found = [note for aside in unit.asides for note in _told(aside, aside.text == shown)]
    if unit.state in CORRECTED and unit.text != shown:
        found.append(f"In use: {unit.text}")
    if unit.position is None:
        found += [_GONE] * (not any(aside.event is Event.MISPLACE for aside in unit.asides))
    elif unit.state is State.LOCKED:
        found.append(f"Skipped: {unit.skip}.")
    elif unit.state is State.MISSING:
        found.append(_NOT_WRITTEN if unit.draft else _NOT_GIVEN)
    return list(dict.fromkeys(found))


def remark_in(note: str, past: Sequence[Change]) -> str:
    """The translator's part of a note: what is left without all that Lorelingo may have written there."""
    ours = [_GONE, _NOT_WRITTEN, _NOT_GIVEN, *(f"Skipped: {skip}." for skip in Skip)]
    ours += [text for change in past for text in (*_told(change, False), f"In use: {change.text}") if change.text]
    note = as_stored(note)
    for text in sorted(map(as_stored, ours), key=len, reverse=True):
        note = note.replace(text, "")
    return note.strip()


def correction(unit: Unit) -> str:
    """What the target's column shows: a refused text, so that it can be mended in place, or else the one in use."""
    refused = [aside.text for aside in unit.asides if aside.event is Event.REFUSE]
    return refused[-1] if refused else unit.text if unit.state in CORRECTED else ""


def cells(unit: Unit, past: Sequence[Change], reading: Reading, single_name: str, token: str) -> dict[str, str]:
    sources = {code: unit.sources.get(code, "") for code in reading.sources} if unit.sources else {}
    sources = sources if unit.source in sources.values() else {reading.sources[0]: unit.source}
    draft = unit.draft or unit.given if unit.state in CORRECTED or unit.state in OPEN else unit.text
    text, note = correction(unit), "\n".join(filter(None, [unit.remark, *_notes(unit)]))
    state = REMOVED if unit.position is None else unit.state
    written = (one for one in reversed(past) if one.is_by_a_person)
    earlier = dict.fromkeys(one.text for one in written if one.text not in (text, draft) and one.text not in note)
    seal = Seal(digest(unit.source), digest(draft), digest(text), digest(note), state, token, unit.id, unit.revision)
    # Rows that are gone have no address, and a row number would be mistaken for another row's.
    key = unit.key if unit.position is not None or unit.name else ""
    return {
        **{"file": unit.file or single_name, "key": key, **dict.fromkeys(reading.sources, ""), **sources},
        **{"draft": draft, reading.target: text, "flags": ", ".join(unit.flags), "note": note, "state": state},
        "history": "\n".join(earlier),
        "seal": str(seal),
    }


@dataclass
class Row:
    number: int
    cells: dict[str, str]
    source: str
    text: str

    def __getitem__(self, label: str) -> str:
        return self.cells.get(label, "")

    @cached_property
    def seal(self) -> Seal | None:
        """None if it is missing, or is another row's because only some columns were sorted."""
        seal = Seal.parse(self["seal"])
        fits = seal and (seal.source == digest(self.source) or (self["draft"] and seal.draft == digest(self["draft"])))
        return seal if fits else None

    @cached_property
    def changes(self) -> list[tuple[str, str] | None]:
        """For the draft and for the correction, the digests of the sealed text and the present one, if they differ."""
        if not (seal := self.seal):
            return [None, None]
        pairs = (seal.draft, digest(self["draft"])), (seal.text, digest(self.text))
        return [(old.strip(_BLANK), new.strip(_BLANK)) if old != new else None for old, new in pairs]

    @property
    def draft_is_new(self) -> bool | None:
        """None if no seal tells."""
        if len(parts := self["seal"].split()) == 2:  # format 1's, which ignored spaces
            return storage.digest("".join(self["draft"][:4095].split()))[:8] != parts[0]
        return bool(self.changes[0]) if self.seal else None

    @property
    def note_is_new(self) -> bool:
        return not self.seal or self.seal.note != digest(self["note"])

    @property
    def new_state(self) -> str:
        """What a person typed in the state's column."""
        state = self["state"].strip().lower()
        return "" if self.seal and state == self.seal.state else state

    @property
    def is_approved(self) -> bool:
        return self.new_state in (State.APPROVED, "ok")

    @property
    def is_touched(self) -> bool:
        return any(self.changes) or self.note_is_new or bool(self.new_state)


@dataclass
class Book:
    file: File
    sheet: workbooks.Sheet
    header_row: int
    labels: list[str]
    rows: list[Row]
    sources: list[str]

    @classmethod
    def read(cls, file: File, target: str) -> "Book":
        """The review sheet is the one with the most of its columns, wherever a person has put it."""
        wanted = {"file", "key", "draft", target, "seal"}
        heads = [
            (sheet, number, row)
            for sheet in workbooks.open_sheets(file)
            for number, row in enumerate(islice(sheet.rows(), _TITLE_ROWS))
        ]
        best = max(heads, key=lambda head: len(wanted.intersection(head[2])), default=None)
        if missing := {"file", "key", target} - set(best[2] if best else ()):
            raise LorelingoError(
                f"{file.name} has lost its column {min(missing)!r}. Put it back, or move the file away."
            )
        assert best
        sheet, top, labels = best
        left = labels[: labels.index("draft" if "draft" in labels else target)]
        sources = [label for label in left if languages.tag(label) == label != "key"]
        rows = []
        for number, values in islice(enumerate(sheet.rows()), top + 1, None):
            own = dict(reversed(list(zip(labels, values, strict=False))))  # of two equal labels, the first
            source = next((text for label in sources if (text := own.get(label, "")).strip()), "")
            rows.append(Row(number, own, source, text if (text := own.get(target, "")).strip() else ""))
        return cls(file, sheet, top, labels, rows, sources)
