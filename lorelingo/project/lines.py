"""The entries of an output file, and which of one version are which of another."""

import re
from collections import Counter
from collections.abc import Callable, Hashable
from dataclasses import dataclass

from lorelingo.formats import Document, Entry
from lorelingo.project import matching
from lorelingo.project.snapshots import Reader
from lorelingo.project.units import unix

_SPREADSHEET_ERROR = re.compile(r"#[A-Z/0]{3,6}[?!]|#N/A|Err:\d{3}")
_UNDEFINED_IN_CP1252 = re.compile("[\x81\x8d\x8f\x90\x9d\ufffd]")
_INDENT = re.compile(r"(?:(?<=>)|\A)\n\s*(?=<|\Z)")


@dataclass(slots=True)
class Line:
    entry: Entry
    source: str
    """Empty in a file that holds only the translation."""
    text: str
    is_recoded: bool = False
    """Whether its file is now in an encoding that may not hold what was written."""

    @classmethod
    def all_of(cls, document: Document, reader: Reader) -> list["Line"]:
        entries, file, lines = list(document.entries()), document.file, []
        is_recoded = file.legacy_encoding != reader.encoding if file.legacy_encoding else file.read().isascii()
        for entry in entries:
            source, text = (
                entry.source(reader.sources) * reader.has_sources,
                entry.texts.get(document.reading.target, ""),
            )
            lines.append(cls(entry, unix(source), unix(text) if text.strip() else "", is_recoded))
        return lines

    @property
    def mark(self) -> tuple[str, str]:
        """What shows which source it was written for."""
        return self.entry.name, self.source or self.text


def is_garbled(before: str, now: str, line: Line) -> bool:
    """Whether a program, and no person, made `now` of `before`."""
    if _SPREADSHEET_ERROR.fullmatch(now):  # it took the text for a formula
        return True
    if line.entry.rules.inline_codes and _INDENT.sub("", now) == _INDENT.sub("", before):  # it indented the XML
        return True
    if _UNDEFINED_IN_CP1252.sub("", now) == before.encode().decode("cp1252", "ignore"):  # it took UTF-8 for Western
        return True
    if not line.is_recoded or len(before) != len(now):
        return False
    # It wrote a question mark for each character that its encoding lacks.
    return all(old == new or (new == "?" and not old.isascii()) for old, new in zip(before, now, strict=True))


def pair_by_source(old: list[Line], new: list[Line]) -> matching.Pairs:
    """Rows that show their source can be sorted at will. Unchanged rows pair first, so that twins are told apart."""

    def ways(lines: list[Line]) -> list[Callable[[int], Hashable]]:
        def whole(place: int) -> Hashable:
            return lines[place].source, lines[place].entry.name, lines[place].entry.context

        def around(place: int) -> Hashable:
            return whole(place), *(line.source for line in lines[max(0, place - 1) : place + 2])

        return [
            lambda n: (whole(n), lines[n].text, n) if len(old) == len(new) else None,
            lambda n: (around(n), lines[n].text),
            around,
            lambda n: (whole(n), lines[n].text),
            whole,
            lambda n: (lines[n].source, lines[n].entry.name) if lines[n].entry.name else None,
            lambda n: (lines[n].source, lines[n].text) if lines[n].source else None,
            lambda n: lines[n].source or None,
            lambda n: lines[n].entry.name or None,
        ]

    def is_same(before: Line, now: Line) -> bool:
        """A program may spoil a source. A text beside any other source was written for that one."""
        return (
            now.source in ("", before.source) or now.text == before.text or is_garbled(before.source, now.source, now)
        )

    pairs = matching.pair_off(len(old), len(new), zip(ways(old), ways(new), strict=True))
    return {one: other for one, other in pairs.items() if is_same(old[other], new[one])}


def pair_by_text(old: list[Line], new: list[Line]) -> matching.Pairs:
    """Rows that hold only the translation go by their names, and those with none by their order and text."""
    counts = [Counter(line.entry.name for line in lines) for lines in (old, new)]

    def ways(lines: list[Line]) -> list[Callable[[int], Hashable]]:
        def name(place: int) -> str | None:
            """Rows that share a name go by their order, which tells only while none is added or deleted."""
            own = lines[place].entry.name
            return own if own and counts[0][own] == counts[1][own] else None

        return [
            lambda n: name(n) and (name(n), lines[n].entry.context, lines[n].entry.key, lines[n].text),
            lambda n: (lines[n].entry.name, lines[n].entry.context, lines[n].text) if lines[n].entry.name else None,
            lambda n: name(n) and (name(n), lines[n].entry.context),
            name,
        ]

    pairs = matching.pair_off(len(old), len(new), zip(ways(old), ways(new), strict=True))
    # Blank lines are left out: they are too alike to tell where a paragraph was added.
    olds, news = ([n for n, line in enumerate(lines) if line.text and not line.entry.name] for lines in (old, new))
    for one, other in matching.align([old[n].text for n in olds], [new[n].text for n in news]).items():
        if new[news[one]].entry.context == old[olds[other]].entry.context:
            pairs[news[one]] = olds[other]
    return pairs
