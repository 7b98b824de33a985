"""Takes what people have changed in an output file into the project."""

from collections.abc import Callable, Container, Hashable
from contextlib import suppress
from dataclasses import dataclass, replace

from lorelingo.errors import LorelingoError
from lorelingo.formats import Entry
from lorelingo.formats.document import Skip
from lorelingo.project import editing, matching
from lorelingo.project.snapshots import Places, Reader, Snapshot, Snapshots
from lorelingo.project.store import Project
from lorelingo.project.units import CORRECTED, OPEN, Event, Origin, State, Unit, fingerprint, unix

NO_PLACE = "it could not be matched to a source"
EARLIER_DRAFT = "it is an earlier draft, as in an old copy of the output"
SHIFTED = "the column's cells have changed places"


@dataclass(slots=True)
class Line:
    """An entry of the output."""

    entry: Entry
    source: str
    """Empty in a file that holds only the translation."""
    text: str

    @classmethod
    def of(cls, entry: Entry, reader: Reader, target: str) -> "Line":
        text = unix(entry.texts.get(target, ""))
        return cls(entry, unix(entry.source(reader.sources)) * reader.has_sources, text if text.strip() else "")

    @property
    def mark(self) -> tuple[str, str]:
        """What shows which source it was written for."""
        return self.entry.name, self.source or self.text


def harvest(
    project: Project, name: str, snapshots: list[Snapshot], content: bytes, shown_as: str, is_guess: bool = False
) -> None:
    """`is_guess` says that `fill` may never have written the snapshot, because the project is newer than the file."""

    def lines(reader: Reader, content: bytes) -> list[Line]:
        entries = reader.open(content, project.target, shown_as).entries()
        return [Line.of(entry, reader, project.target) for entry in entries]

    snapshot, *earlier = snapshots
    old, new = lines(snapshot.reader, snapshot.content), lines(snapshot.reader, content)
    # An editor that was left open saves a copy from before a patch. Its texts are for the sources of that time.
    for other in (one for one in earlier if _units(one) - _units(snapshot)):
        theirs = lines(other.reader, other.content)
        if _traces(other, theirs, snapshot, old, new) > _traces(snapshot, old, other, theirs, new):
            snapshot, old, new = other, theirs, lines(other.reader, content)
    is_unknown = is_guess and not project.select("file = ? AND revision > 0 LIMIT 1", name)
    places = Comparison(project, name, snapshot.reader, is_guess).take(old, new, snapshot.places)
    if is_unknown and project.select("file = ? AND position IS NULL AND revision > 0 LIMIT 1", name):
        raise LorelingoError(f"The output holds a {shown_as} that `fill` did not write. Choose another.")
    Snapshots(project).keep(name, replace(snapshot, content=content, places=places, version=None))


def _units(snapshot: Snapshot) -> set[int]:
    return {number for number, _ in snapshot.places.values()}


def _traces(snapshot: Snapshot, own: list[Line], rival: Snapshot, theirs: list[Line], new: list[Line]) -> int:
    """How many of the lines that only `snapshot` has are still there."""
    only = _units(snapshot) - _units(rival)
    marks = {line.mark for line in own if snapshot.places.get(line.entry.key, (0, 0))[0] in only}
    return len((marks - {line.mark for line in theirs}).intersection(line.mark for line in new))


class Comparison:
    """Judges each difference between two versions of one file."""

    def __init__(self, project: Project, name: str, reader: Reader, is_guess: bool = False) -> None:
        self._project, self._name, self._markup = project, name, project.markup
        self._marks_drafts, self._has_sources, self._is_guess = reader.marks_drafts, reader.has_sources, is_guess
        histories = project.histories("file = ?", name)
        self._drafts = {
            number: {unix(change.text) for change in past if change.event is Event.DRAFT}
            for number, past in histories.items()
        }
        self._gone = project.select("file = ? AND position IS NULL", name)
        self._old_drafts = {text for unit in self._gone for text in self._drafts.get(unit.id, ())}

    def take(self, old: list[Line], new: list[Line], places: Places, known: Container[str] = ()) -> Places:
        """Returns the places in the new version. `known` texts are nobody's new work."""
        pairs = _by_source(old, new) if self._has_sources else _by_text(old, new)
        found = {
            new[one].entry.key: places[key] for one, other in pairs.items() if (key := old[other].entry.key) in places
        }
        changed = [(old[other], new[one]) for one, other in pairs.items() if _differ(old[other], new[one])]
        shifted = matching.have_shifted([(before.text, now.text) for before, now in changed if before.text != now.text])
        loose = [line for place, line in enumerate(new) if place not in pairs]
        units = []
        for before, now in changed:
            if now.entry.key not in found:
                loose.append(now)
            elif now.text:  # a translation that was deleted is written again
                number, seen = found[now.entry.key]
                units.append(unit := self._project.unit(number))
                if shifted and before.text != now.text:
                    unit.set_aside(Event.MISPLACE, Origin.OUTPUT, now.text, SHIFTED)
                else:
                    self._change(unit, before, now, seen)
                if unix(unit.text) == now.text:
                    found[now.entry.key] = number, unit.written_at
        self._project.save([*units, *self._strays([line for line in loose if line.text not in known], old)])
        return found

    def _change(self, unit: Unit, before: Line, now: Line, seen: int) -> None:
        text, is_accepted = now.text, self._marks_drafts and not now.entry.unreviewed
        if text == before.text:  # only its mark is gone
            if unit.state in (State.DRAFT, State.UNREVIEWED):
                editing.correct(unit, text, Origin.OUTPUT, seen, self._markup, approve=True)
        elif (text in self._drafts.get(unit.id, ()) and not is_accepted) or text == unix(unit.given):
            if text == unix(unit.text):
                return
            # A person who did not type the correction here has more likely saved an older copy than undone it.
            if unit.state in CORRECTED and unit.origin is Origin.OUTPUT:
                editing.revert(unit, Origin.OUTPUT)
            elif unit.state is State.DRAFT:
                unit.set_aside(Event.MISPLACE, Origin.OUTPUT, text, EARLIER_DRAFT)
        elif text in self._old_drafts and not self._has_sources:
            unit.set_aside(Event.MISPLACE, Origin.OUTPUT, text, EARLIER_DRAFT)
        elif self._is_guess and unit.state in OPEN and not is_accepted and (self._marks_drafts or not unit.draft):
            if cause := unit.rules.fault(unit.source, text):
                unit.set_aside(Event.REFUSE, Origin.OUTPUT, text, cause)
            else:
                unit.apply(Event.FIND, Origin.OUTPUT, text)
        else:
            editing.correct(unit, text, Origin.OUTPUT, -1 if self._is_guess else seen, self._markup)

    def _strays(self, loose: list[Line], old: list[Line]) -> list[Unit]:
        """A unit for each text with no place, unless it is a draft or a copy of a row that is known."""
        drafts = {"", *(text for own in self._drafts.values() for text in own)}
        rows = {(line.source, line.text) for line in old}
        rows |= {
            (unix(one.source) * self._has_sources, unix(text)) for one in self._gone for text in (one.given, one.edit)
        }
        lines = [line for line in loose if line.text not in drafts and (line.source, line.text) not in rows]
        return [stray(self._name, line.entry, line.source, line.text, Origin.OUTPUT) for line in lines]


def stray(file: str, entry: Entry, source: str, text: str, origin: Origin) -> Unit:
    """A person's text that belongs to no unit. If the input ever brings its source, it is that source's translation."""
    unit = Unit(file, entry.key, source, fingerprint(source), 0, entry.name, entry.context)
    unit.apply(Event.EDIT, origin, text)
    unit.set_aside(Event.MISPLACE, origin, text, NO_PLACE)
    return unit


def _differ(before: Line, now: Line) -> bool:
    if before.text == now.text:
        return before.entry.unreviewed and not now.entry.unreviewed
    is_recalculated = before.entry.skip is Skip.FORMULA is now.entry.skip
    return not is_recalculated and not _is_mangled(before.text, now.text)


def _is_mangled(before: str, now: str) -> bool:
    """Whether a spreadsheet made this of it: by reading UTF-8 as Western text, or saving letters as question marks."""
    with suppress(UnicodeError):
        if now.encode("cp1252").decode() == before:
            return True
    lost = [old for old, new in zip(before, now, strict=False) if old != new]
    is_masked = len(before) == len(now) and all(
        old == new or (new == "?" and not old.isascii()) for old, new in zip(before, now, strict=True)
    )
    return is_masked and any(map(str.isalpha, lost))


def _by_source(old: list[Line], new: list[Line]) -> matching.Pairs:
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

    # A spreadsheet may mangle a source, and a person may mend its typo. Any other source is another line.
    return {
        one: other
        for one, other in matching.pair_off(len(old), len(new), zip(ways(old), ways(new), strict=True)).items()
        if new[one].source in ("", old[other].source) or matching.are_near(new[one].source, old[other].source)
    }


def _by_text(old: list[Line], new: list[Line]) -> matching.Pairs:
    """Rows that hold only the translation go by their names, and those with none by their order and text."""

    def ways(lines: list[Line]) -> list[Callable[[int], Hashable]]:
        return [
            lambda n: (lines[n].entry.name, lines[n].entry.context) if lines[n].entry.name else None,
            lambda n: lines[n].entry.name or None,
        ]

    pairs = matching.pair_off(len(old), len(new), zip(ways(old), ways(new), strict=True))
    # Blank lines are left out: they are too alike to tell where a paragraph was added.
    olds, news = ([n for n, line in enumerate(lines) if line.text and not line.entry.name] for lines in (old, new))
    for one, other in matching.align([old[n].text for n in olds], [new[n].text for n in news]).items():
        if new[news[one]].entry.context == old[olds[other]].entry.context:
            pairs[news[one]] = olds[other]
    return pairs
