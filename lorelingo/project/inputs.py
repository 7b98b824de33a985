"""Brings the project's units in step with the input: what is new, what has moved, changed or gone."""

import json
from collections import Counter
from collections.abc import Callable, Container, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path

from lorelingo import formats, storage
from lorelingo.formats import Entry, File, Reading, trees
from lorelingo.formats.document import Document
from lorelingo.formats.drafts import is_among
from lorelingo.project import matching, revising
from lorelingo.project.snapshots import Reader
from lorelingo.project.store import Project
from lorelingo.project.units import HUMAN, OPEN, Origin, Unit, fingerprint, unix

_READERS = storage.stamp(sorted(Path(formats.__file__).parent.glob("*.py")))
"""Another release may read the same bytes differently."""
_MOST_COMPARISONS = 20_000_000
"""Of old sources with new ones in one file: a few seconds. Corrections are compared first."""


class Source:
    """One file of the input, or the same file in each language, as it is at this moment."""

    def __init__(self, bundle: trees.Bundle, reading: Reading, drafts: Container[tuple[str, str]]) -> None:
        """`drafts` are those of the project that wrote this input, if one did."""
        self.reading, self._drafts = reading, drafts
        files = {code: File.of(file.name, file.read()) for code, file in bundle.files.items()}
        if len(files) > 1 and reading.target in files and not files[reading.target].read().strip():
            del files[reading.target]  # an empty file has no header to follow
        self._bundle = replace(bundle, files=files)
        self.stamp = storage.digest(_READERS, reading, {code: file.digest() for code, file in files.items()})
        self.own = files.get(reading.target) or files.get(None)
        """The file that the output is a copy of, with its gaps filled. None where the target's tree lacks it."""

    def open(self) -> tuple[Document, Document, list[Entry]]:
        """The first source's document, the one to write to, and the joined entries."""
        documents = self._bundle.open(self.reading)
        first, entries = next(iter(documents.values())), list(trees.join(documents))
        for entry in entries if self._drafts else ():
            entry.unreviewed = entry.unreviewed or is_among(self._drafts, entry, self.reading.target)
        return first, documents.get(self.reading.target, first), entries


@dataclass
class Facts:
    """What reading a file showed, so that an unchanged one need not be read again."""

    reader: Reader
    remarks: list[str]
    lacks_rows: bool
    is_empty_catalogue: bool
    """A valid PO, TMX or XLIFF file may hold no text at all."""


def facts(project: Project, name: str) -> Facts:
    stored = json.loads(project.execute("SELECT facts FROM files WHERE name = ?", (name,)).fetchone()[0])
    return Facts(Reader(*stored[0]), *stored[1:])


@dataclass
class _File:
    """A file's entries on their way to becoming units."""

    name: str
    marks_drafts: bool
    entries: list[Entry]
    found: list[Unit]
    """Each entry as a unit with no past."""
    known: dict[int, Unit] = field(default_factory=dict)
    """The unit that an entry already is, by its place."""
    gone: list[Unit] = field(default_factory=list)
    """Those that the file had until now."""


def synchronize(project: Project, sources: Mapping[str, Callable[[], Source]]) -> None:
    """Units are first sought in their own files. What is left over may have moved from another."""
    stamps = dict(project.execute("SELECT name, stamp FROM files"))
    for name in stamps.keys() - sources.keys():
        _retire(project, project.select("file = ? AND position IS NOT NULL", name))
        project.execute("UPDATE files SET stamp = NULL WHERE name = ?", (name,))
    waiting, drafts = [], cache(partial(_drafts, project))
    for name in (name for name in sources if name in stamps):
        if (source := sources[name]()).stamp != stamps[name]:
            _match(project, file := _read(project, name, source, drafts()))
            if len(file.known) < len(file.found):
                waiting.append(file)
            else:
                _settle(project, file)
    new = [name for name in sources if name not in stamps]
    strays = project.select("position IS NULL AND revision > 0 ORDER BY id") if waiting or new else []
    for file in waiting:
        _settle(project, file, strays)
    for name in new:
        _settle(project, _read(project, name, sources[name](), drafts()), strays)


def has_source_text(project: Project, names: Iterable[str]) -> bool:
    """False where the languages or columns must have been mistaken."""
    has_units = project.select("position IS NOT NULL LIMIT 1")
    return bool(has_units) or any(facts(project, name).is_empty_catalogue for name in names)


def _drafts(project: Project) -> set[tuple[int, str]]:
    """Every text that the model has given a source, unless a person has given it too."""
    rows = project.execute(
        "SELECT fingerprint, history.text FROM history JOIN units ON id = unit WHERE history.origin = ? "
        "EXCEPT SELECT fingerprint, text FROM units WHERE state IN (?, ?, ?) "
        "AND fingerprint IN (SELECT fingerprint FROM units WHERE doubt IS NOT NULL)",
        (Origin.MODEL, *HUMAN),
    )
    return {(mark, unix(text)) for mark, text in rows if text}


def _retire(project: Project, units: list[Unit]) -> None:
    for unit in units:
        unit.position, unit.is_handed_on = None, False
    project.save(units)


def _read(project: Project, name: str, source: Source, drafts: Container[tuple[int, str]]) -> _File:
    (first, own, entries), reading = source.open(), source.reading
    lacks_rows = own is not first and any(reading.target not in entry.texts for entry in entries)
    is_empty = own.marks_drafts and not any(text.strip() for entry in entries for text in entry.texts.values())
    project.execute(
        "INSERT INTO files VALUES (:name, :stamp, 0, :facts) "
        "ON CONFLICT (name) DO UPDATE SET stamp = :stamp, facts = :facts, version = version + 1",
        {
            "name": name,
            "stamp": source.stamp,
            "facts": json.dumps([Reader.of(own), own.remarks(), lacks_rows, is_empty]),
        },
    )
    file = _File(name, own.marks_drafts, [], [])
    for entry in entries:
        if text := entry.source(reading.sources):
            unit = Unit(name, entry.key, text, fingerprint(text), 0, entry.name, entry.context, len(file.found))
            unit.terms, unit.rules, unit.skip = entry.terms, entry.rules, entry.skip
            if len(reading.sources) > 1:
                unit.sources = {code: entry.texts.get(code, "") for code in reading.sources}
            unit.given = given if (given := entry.texts.get(reading.target, "")).strip() else ""
            if drafts and not own.marks_drafts and (unit.fingerprint, unix(unit.given)) in drafts:
                entry.unreviewed = True  # it may have been copied from the output, under whichever key
            file.entries.append(entry)
            file.found.append(unit)
    return file


def _pair(old: Sequence[Unit], new: Sequence[Unit]) -> matching.Pairs:
    """Only equal sources pair. All else decides between several of them: first the name, then the neighbours."""

    def ways(units: Sequence[Unit]) -> list[Callable[[int], Hashable]]:
        def beside(place: int) -> int:
            return units[place].fingerprint if 0 <= place < len(units) else 0

        def whole(place: int) -> Hashable:
            return units[place].fingerprint, units[place].name, units[place].context

        return [
            lambda n: (whole(n), beside(n - 1), beside(n + 1)),
            lambda n: (whole(n), beside(n - 1)),
            lambda n: (whole(n), beside(n + 1)),
            whole,
            lambda n: (beside(n), units[n].name) if units[n].name else None,
            lambda n: (beside(n), units[n].key),
            beside,
        ]

    return matching.pair_off(len(old), len(new), zip(ways(old), ways(new), strict=True))


def _match(project: Project, file: _File) -> None:
    """Units that were there last time go first, and then those that were gone."""
    present = project.select("file = ? AND position IS NOT NULL ORDER BY position", file.name)
    file.known = {one: present[other] for one, other in _pair(present, file.found).items()}
    kept = set(file.known.values())
    file.gone = [unit for unit in present if unit not in kept]
    _recall(file, project.select("file = ? AND position IS NULL ORDER BY id", file.name))
    # Those that come back must not look gone to another file.
    project.execute_many(
        "UPDATE units SET position = -1 WHERE id = ?", ((u.id,) for u in file.known.values() if u not in kept)
    )
    _retire(project, file.gone)


def _recall(file: _File, absent: list[Unit]) -> None:
    """Pair the entries that are still unknown with units that were gone."""
    places = [place for place in range(len(file.found)) if place not in file.known]
    pairs = _pair(absent, [file.found[place] for place in places])
    file.known |= {places[one]: absent[other] for one, other in pairs.items()}


def _settle(project: Project, file: _File, strays: list[Unit] | None = None) -> None:
    if strays:
        wanted = {unit.fingerprint for unit in file.found}
        if offered := [unit for unit in strays if unit.fingerprint in wanted and unit.position is None]:
            _recall(file, offered)
    arrived = [
        place for place in range(len(file.found)) if place not in file.known or file.known[place].position is None
    ]
    # Read again, since another file may have taken or changed one meanwhile.
    taken = {unit.id for unit in file.known.values()}
    gone = [project.unit(one.id) for one in file.gone if arrived and one.id not in taken]
    gone = [one for one in gone if one.position is None]
    predecessors = _predecessors(gone, {place: file.found[place] for place in arrived})
    changed = []
    for place, (entry, found) in enumerate(zip(file.entries, file.found, strict=True)):
        unit, before = file.known.get(place), predecessors.get(place)
        if unit and revising.is_unchanged(unit, found, entry):
            continue
        if unit or before:
            unit = revising.revise(project, unit or replace(found, given=""), found, entry, before, file.marks_drafts)
        else:
            (unit := found).begin(revising.meaning(found, entry))
        changed += [unit, before] if before else [unit]
    project.save(changed)


def _predecessors(gone: list[Unit], arrived: Mapping[int, Unit]) -> dict[int, Unit]:
    """For a unit with a new source, the one that it is a patch of: by its name, its translation, or its likeness."""
    places, new = list(arrived), list(arrived.values())
    names = Counter(unit.name for unit in gone), Counter(unit.name for unit in new)
    ways = [
        (
            lambda n: gone[n].name or None,
            lambda n: new[n].name if names[0][new[n].name] == names[1][new[n].name] == 1 else None,
        ),
        (lambda n: gone[n].text or None, lambda n: new[n].given),
        (lambda n: gone[n].given or None, lambda n: new[n].given),
    ]
    pairs = {
        one: other
        for one, other in matching.pair_off(len(gone), len(new), ways).items()
        if new[one].name == gone[other].name != "" or matching.are_near(new[one].source, gone[other].source)
    }
    taken = set(pairs.values())
    left = [n for n, unit in enumerate(gone) if n not in taken and (unit.state not in OPEN or unit.asides)]
    texts = [unit.source if n not in pairs else "" for n, unit in enumerate(new)]
    for other in sorted(left, key=lambda n: not gone[n].edit)[: _MOST_COMPARISONS // (len(new) or 1)]:
        if gone[other].source and (one := matching.nearest(gone[other].source, texts)) is not None:
            pairs[one], texts[one] = other, ""
    return {places[one]: gone[other] for one, other in pairs.items()}
