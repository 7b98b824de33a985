"""Turns a journal of format 1 into a project.

That journal knew most texts only by their fingerprints, so they are looked up in what is at hand: its own drafts and
edits, the input, the output and the workbook. A source that is in none of them is known again when it returns.
"""

import json
from collections import ChainMap
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from lorelingo import formats
from lorelingo.formats import Entry, File, Reading
from lorelingo.project import editing, inputs, matching
from lorelingo.project.lines import Line
from lorelingo.project.output import Output
from lorelingo.project.output_edits import Comparison
from lorelingo.project.sheet import Book
from lorelingo.project.snapshots import Reader, Snapshot, Snapshots
from lorelingo.project.store import Project
from lorelingo.project.units import Event, Origin, Unit, fingerprint, unix

_OLD_TEXT = "Before the source changed: "
_UNKNOWN = "\0"
"""Stands for a text that is lost. It equals none that a file holds."""


class Record(NamedTuple):
    """What format 1 knew of one entry."""

    source: int
    given: int
    written: list[int]
    """What the output was given last, and if that write may not have been done, what it held before."""
    drafted: bool
    edit: str
    note: str


class Migration:
    def __init__(
        self, project: Project, output: Output, reading: Reading, sources: Mapping[str, Callable[[], inputs.Source]]
    ) -> None:
        self._project, self._output, self._reading, self._sources = project, output, reading, sources
        self._known: dict[int, str] = {}
        """Texts that any file may need, by their fingerprints."""

    def run(self, workbook: Path) -> None:
        """Within one transaction, so a journal is either wholly migrated or as it was."""
        project = self._project
        journals = project.execute("SELECT name, records FROM files ORDER BY rowid").fetchall()
        self._known = _by_fingerprint(
            json.loads(row[0])["text"] for row in project.execute("SELECT result FROM drafts")
        )
        if workbook.is_file():
            rows = Book.read(File.at(workbook), project.target).rows
            self._known |= _by_fingerprint(text for row in rows for text in (row.source, row["draft"], row.text))
        project.create()
        for number, (name, stored) in enumerate(journals, 1):
            records = {key: Record(*fields) for key, fields in json.loads(stored).items()}
            self._known |= _by_fingerprint(record.edit for record in records.values())
            if self._output.single and number < len(journals):
                # A single output had records for each name that its input ever had. The last are the current ones.
                units = (_unit("", key, record, self._known) for key, record in records.items())
                project.save(unit for unit in units if unit.edit or unit.asides)
            else:
                self._file("" if self._output.single else name, records)

    def _file(self, name: str, records: dict[str, Record]) -> None:
        content = dict(self._output.contents([name])).get(name)
        reader, given = self._input(name, content)
        shown = self._output.shown(name)
        new = Line.all_of(reader.open(content, self._project.target, shown), reader) if reader and content else []
        entries = [*given, *(line.entry for line in new)]
        at_hand = _by_fingerprint(text for entry in entries for text in entry.texts.values())
        texts = ChainMap(at_hand, self._known)
        units = [_unit(name, key, record, texts) for key, record in records.items()]
        for position, (unit, entry) in enumerate(zip(units, self._entries_of(units, entries), strict=True)):
            unit.position, unit.name, unit.context, unit.rules = position, entry.name, entry.context, entry.rules
            editing.recheck(unit)
            unit.written_at = 0  # whoever holds the output or the workbook has seen this text
        self._project.save(units)
        if not reader or not content:
            return
        present = {fingerprint(line.text) for line in new}
        old = [_written(unit, records[unit.key], reader, texts, present) for unit in units if records[unit.key].written]
        # The journal had no record of ids and placeholders, which are in the input.
        known = {unix(text) for entry in given for text in entry.texts.values()}
        places = {unit.key: (unit.id, unit.revision) for unit in units}
        places = Comparison(self._project, name, reader).take(old, new, places, known)
        Snapshots(self._project).keep(name, Snapshot(content, places, reader, stamp=""))

    def _entries_of(self, units: list[Unit], entries: list[Entry]) -> list[Entry]:
        """Each unit's entry, for its name. Some files had other keys in format 1, so its source tells first."""
        sourced = sorted(entries, key=lambda entry: bool(self._source(entry)))  # of two with one key, the last counts
        by_key = list({entry.key: entry for entry in sourced}.values())
        marks = [fingerprint(self._source(entry)) or None for entry in by_key]
        ways = [
            (lambda n: (by_key[n].key, marks[n]), lambda n: (units[n].key, units[n].fingerprint)),
            (lambda n: marks[n], lambda n: units[n].fingerprint),
            (lambda n: by_key[n].key, lambda n: units[n].key),
        ]
        pairs = matching.pair_off(len(by_key), len(units), ways)
        return [by_key[pairs[n]] if n in pairs else Entry(unit.key, {}) for n, unit in enumerate(units)]

    def _source(self, entry: Entry) -> str:
        return entry.source(self._reading.sources)

    def _input(self, name: str, content: bytes | None) -> tuple[Reader | None, list[Entry]]:
        """How to read the output's file, and the input's entries for it. The input may have lost the file."""
        if name in self._sources:
            _, own, entries = self._sources[name]().open()
            return Reader.of(own), [*own.entries(), *entries]
        if not content:
            return None, []
        is_tree = any(None not in bundle.files for bundle in self._output.bundles.values())
        reading, language = replace(self._reading, encoding=None), self._project.target if is_tree else None
        return Reader.of(formats.open_document(File.of(name, content), reading, language)), []


def _by_fingerprint(texts: Iterable[str]) -> dict[int, str]:
    return {fingerprint(text): text for text in texts}


def _unit(file: str, key: str, record: Record, texts: Mapping[int, str]) -> Unit:
    unit = Unit(file, key, texts.get(record.source, ""), record.source, given=texts.get(record.given, ""))
    written = texts.get(record.written[0]) if record.written else None
    if record.drafted and written and not record.edit:
        unit.apply(Event.DRAFT, Origin.MODEL, written)
    elif unit.given:
        unit.begin(Event.OUTDATE if record.note == _OLD_TEXT + unit.given else Event.SUPPLY)
    if record.edit:
        unit.apply(Event.EDIT, Origin.WORKBOOK, record.edit)
    if record.note:
        unit.set_aside(Event.INHERIT, Origin.WORKBOOK, record.note.removeprefix(_OLD_TEXT))
    return unit


def _written(unit: Unit, record: Record, reader: Reader, texts: Mapping[int, str], present: set[int]) -> Line:
    """What the output was given for this unit."""
    mark = next((mark for mark in record.written if mark in present), record.written[0])
    # Format 1 marked drafts in PO files alone in a way that tells when a person has accepted them.
    is_fuzzy = record.drafted and len(record.written) == 1 and reader.name.lower().endswith((".po", ".pot"))
    entry = Entry(unit.key, {}, name=unit.name, context=unit.context, unreviewed=is_fuzzy)
    return Line(entry, unix(unit.source) * reader.has_sources, unix(texts.get(mark, _UNKNOWN)) if mark else "")
