"""Turns a journal of format 1 into a project.

That journal knew most texts only by their fingerprints, so they are looked up in what is at hand: its own drafts and
edits, the input, the output and the workbook. A source that is in none of them is known again when it returns.
"""

import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from lorelingo import formats
from lorelingo.formats import Entry, File, Reading, columns
from lorelingo.project import harvest, inputs
from lorelingo.project.output import Output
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


def migrate(
    project: Project,
    output: Output,
    workbook: Path,
    reading: Reading,
    sources: Mapping[str, Callable[[], inputs.Source]],
) -> None:
    """Within one transaction, so a journal is either wholly migrated or as it was."""
    journals = project.execute("SELECT name, records FROM files ORDER BY rowid").fetchall()
    texts = _by_fingerprint(json.loads(row[0])["text"] for row in project.execute("SELECT result FROM drafts"))
    if workbook.is_file():
        rows = Book.read(File.at(workbook), reading.target).rows
        texts |= _by_fingerprint(text for row in rows for text in (row.source, row["draft"], row.text))
    project.create()
    for number, (old_name, stored) in enumerate(journals, 1):
        records = {key: Record(*fields) for key, fields in json.loads(stored).items()}
        name = "" if output.single else old_name
        # A single output had a journal for each name of its input, and the last one written is the current one.
        is_current = not output.single or number == len(journals)
        content = dict(output.contents([name])).get(name) if is_current else None
        _migrate_file(
            project, name, records, texts, sources[name]() if name in sources else None, content, is_current, reading
        )


def _by_fingerprint(texts: Iterable[str]) -> dict[int, str]:
    return {fingerprint(text): text for text in texts}


def _migrate_file(
    project: Project,
    name: str,
    records: dict[str, Record],
    known: dict[int, str],
    source: inputs.Source | None,
    content: bytes | None,
    is_current: bool,
    reading: Reading,
) -> None:
    reader = None
    entries: list[Entry] = []
    if source:
        _, own, entries = source.open()
        reader, entries = Reader.of(own), [*own.entries(), *entries]
    elif content:  # the input has lost the file
        try:
            reader = Reader.of(formats.open_document(File.of(name, content), replace(reading, encoding=None)))
        except columns.NoColumns:
            reader = Reader.of(
                formats.open_document(File.of(name, content), replace(reading, encoding=None), reading.target)
            )
    document = reader.open(content, reading.target, name or reader.name) if reader and content else None
    held = list(document.entries()) if document else []
    given = _by_fingerprint(text for entry in entries for text in entry.texts.values())
    texts = given | _by_fingerprint(text for entry in held for text in entry.texts.values())
    texts |= _by_fingerprint(record.edit for record in records.values())

    def text_of(mark: int) -> str:
        return texts.get(mark) or known.get(mark, _UNKNOWN) if mark else ""

    alike = {entry.key: entry for entry in (*entries, *held)}
    units = {key: _unit(name, key, record, text_of, alike.get(key)) for key, record in records.items()}
    for position, unit in enumerate(units.values()):
        unit.position = position if is_current else None
    project.save(unit for unit in units.values() if is_current or unit.edit or unit.asides)
    if not (reader and document and content):
        return
    new = [harvest.Line.of(entry, reader, reading.target) for entry in held]
    present = {fingerprint(line.text) for line in new}
    old = []
    for key, unit in units.items():
        if records[key].written:
            written = text_of(next((mark for mark in records[key].written if mark in present), records[key].written[0]))
            is_marked = document.marks_drafts and records[key].drafted and len(records[key].written) == 1
            # Format 1 marked the drafts of PO files alone in a way that tells when a person accepts them.
            entry = Entry(
                key,
                {},
                name=unit.name,
                context=unit.context,
                unreviewed=is_marked and reader.name.lower().endswith((".po", ".pot")),
            )
            old.append(harvest.Line(entry, unit.source * reader.has_sources, unix(written)))
    reaper = harvest.Reaper(project, name, reader)
    places = reaper.take(
        old, new, {key: (unit.id, unit.revision) for key, unit in units.items()}, set(map(unix, given.values()))
    )
    Snapshots(project).keep(name, Snapshot(content, places, reader, ""))


def _unit(file: str, key: str, record: Record, text_of: Callable[[int], str], alike: Entry | None) -> Unit:
    unit = Unit(file, key, text_of(record.source).strip(_UNKNOWN), record.source)
    if alike:
        unit.name, unit.context, unit.rules = alike.name, alike.context, alike.rules
    unit.given = text_of(record.given).strip(_UNKNOWN)
    written = text_of(record.written[0]).strip(_UNKNOWN) if record.written else ""
    if record.drafted and written and not record.edit:
        unit.apply(Event.DRAFT, Origin.MODEL, written)
    elif unit.given:
        is_stale = record.note == _OLD_TEXT + unit.given
        unit.given_as = Event.OUTDATE if is_stale else Event.SUPPLY
        unit.apply(unit.given_as, Origin.INPUT, unit.given)
        unit.revision, unit.unsaved = 0, []
    if record.edit:
        unit.apply(Event.EDIT, Origin.WORKBOOK, record.edit)
    if record.note:
        unit.set_aside(Event.INHERIT, Origin.WORKBOOK, record.note.removeprefix(_OLD_TEXT))
    unit.written_at = 0  # whoever holds the output or the workbook has seen this text
    return unit
