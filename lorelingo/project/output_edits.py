"""Takes what people have changed in an output file into the project."""

from collections.abc import Container
from dataclasses import replace

from lorelingo.errors import LorelingoError
from lorelingo.formats import Entry
from lorelingo.formats.document import Skip
from lorelingo.project import editing, matching
from lorelingo.project.lines import Line, is_garbled, pair_by_source, pair_by_text
from lorelingo.project.snapshots import Places, Reader, Snapshot, Snapshots
from lorelingo.project.store import Project
from lorelingo.project.units import CORRECTED, OPEN, Event, Origin, State, Unit, fingerprint, unix

NO_PLACE = "it could not be matched to a source"
EARLIER_DRAFT = "it is an earlier draft, as in an old copy of the output"
SLIPPED = "it seems to have slipped here from another row"


def harvest(
    project: Project, name: str, snapshots: list[Snapshot], content: bytes, shown_as: str, is_guess: bool = False
) -> None:
    """`is_guess` says that `fill` may never have written the snapshot, because the project is newer than the file."""

    def lines(reader: Reader, content: bytes) -> list[Line]:
        return Line.all_of(reader.open(content, project.target, shown_as), reader)

    snapshot, *earlier = snapshots
    old, new = lines(snapshot.reader, snapshot.content), lines(snapshot.reader, content)
    # An editor that was left open saves a copy from before a patch. Its texts are for the sources of that time.
    for other in (one for one in earlier if _units(one) - _units(snapshot)):
        theirs = lines(other.reader, other.content)
        if _traces(other, theirs, snapshot, old, new) > _traces(snapshot, old, other, theirs, new):
            snapshot, old, new = other, theirs, lines(other.reader, content)
    if not is_guess:
        _check_likeness(old, new, shown_as)
    is_unknown = is_guess and not project.select("file = ? AND revision > 0 LIMIT 1", name)
    places = Comparison(project, name, snapshot.reader, is_guess).take(old, new, snapshot.places)
    if is_unknown and project.select("file = ? AND position IS NULL AND revision > 0 LIMIT 1", name):
        raise LorelingoError(f"The output holds a {shown_as} that `fill` did not write. Choose another.")
    Snapshots(project).keep(name, replace(snapshot, content=content, places=places, version=None))


def _check_likeness(old: list[Line], new: list[Line], shown_as: str) -> None:
    """What cannot be read as the same file is not overwritten, since it may hold edits."""
    sources, texts = ({getattr(line, side) for line in new} - {""} for side in ("source", "text"))
    has_keys = any(line.entry.name for line in new)
    if len(sources) > 1 and len(texts) > 1 and not has_keys and sources.isdisjoint(line.source for line in old):
        raise LorelingoError(f"{shown_as} no longer has its sources in their column. Put them back, or delete it.")
    accented = {line.text for line in old if not line.text.isascii()}
    is_recoded = any(line.is_recoded and not line.text.isascii() for line in new)
    if accented and is_recoded and accented.isdisjoint(texts):
        raise LorelingoError(
            f"{shown_as} was saved in an encoding that garbles its text. Save it as UTF-8, or delete it."
        )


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
        self._owners = {unix(change.text): number for number, past in histories.items() for change in past}

    def take(self, old: list[Line], new: list[Line], places: Places, known: Container[str] = ()) -> Places:
        """Returns the places in the new version. `known` texts are nobody's new work."""
        pairs = pair_by_source(old, new) if self._has_sources else pair_by_text(old, new)
        found = {
            new[one].entry.key: places[key] for one, other in pairs.items() if (key := old[other].entry.key) in places
        }
        changed = [(old[other], new[one]) for one, other in pairs.items() if _differ(old[other], new[one])]
        loose, paired = [line for place, line in enumerate(new) if place not in pairs], set(pairs.values())
        deleted = [(line.text, "") for place, line in enumerate(old) if place not in paired and not line.source]
        slipped = matching.slipped(
            [(one.text, other.text) for one, other in changed if one.text != other.text] + deleted
        )
        units = []
        for before, now in changed:
            if now.entry.key not in found:
                loose.append(now)
            elif now.text:  # a translation that was deleted is written again
                number, seen = found[now.entry.key]
                units.append(unit := self._project.unit(number))
                if now.text in slipped and before.text != now.text:
                    unit.set_aside(Event.MISPLACE, Origin.OUTPUT, now.text, SLIPPED)
                else:
                    self._change(unit, before, now, seen)
                if unix(unit.text) == now.text:
                    found[now.entry.key] = number, unit.written_at
        self._project.save([*units, *self._strays([line for line in loose if line.text not in known], old)])
        return found

    def _change(self, unit: Unit, before: Line, now: Line, seen: int) -> None:
        text, is_accepted = now.text, self._marks_drafts and not now.entry.unreviewed
        if text == before.text:  # only its mark has changed
            if is_accepted and unit.state in (State.DRAFT, State.UNREVIEWED):
                editing.correct(unit, text, Origin.OUTPUT, seen, self._markup, approve=True)
            elif not is_accepted and unit.allows(Event.DOUBT) and unix(unit.text) == text and not self._is_guess:
                unit.apply(Event.DOUBT, Origin.OUTPUT, unit.text)
        elif unit.state is State.DRAFT and text == before.text.rstrip() and unit.source[-1:].isspace():
            return  # editors trim lines as they save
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
        elif self._is_guess and self._owners.get(text, unit.id) != unit.id:
            unit.set_aside(Event.MISPLACE, Origin.OUTPUT, text, SLIPPED)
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
        rows, texts = {(line.source, line.text) for line in old}, {line.text for line in old}
        rows |= {
            (unix(one.source) * self._has_sources, unix(text)) for one in self._gone for text in (one.given, one.edit)
        }
        lines = [line for line in loose if line.text not in drafts and (line.source, line.text) not in rows]
        # msgmerge offers an old translation for a new source, and marks it.
        lines = [line for line in lines if not (line.entry.unreviewed and line.text in texts)]
        return [stray(self._name, line.entry, line.source, line.text, Origin.OUTPUT) for line in lines]


def stray(file: str, entry: Entry, source: str, text: str, origin: Origin) -> Unit:
    """A person's text that belongs to no unit. If the input ever brings its source, it is that source's translation."""
    unit = Unit(file, entry.key, source, fingerprint(source), 0, entry.name, entry.context)
    unit.apply(Event.FIND if entry.unreviewed else Event.EDIT, origin, text)
    unit.set_aside(Event.MISPLACE, origin, text, NO_PLACE)
    return unit


def _differ(before: Line, now: Line) -> bool:
    if before.text == now.text:
        return before.entry.unreviewed != now.entry.unreviewed
    is_recalculated = before.entry.skip is Skip.FORMULA is now.entry.skip
    return not is_recalculated and not is_garbled(before.text, now.text, now)
