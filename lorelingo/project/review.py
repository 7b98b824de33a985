"""The review workbook as a view of the project: drafts out, corrections in."""

import io
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path

from lorelingo import storage
from lorelingo.errors import LorelingoError
from lorelingo.formats import Entry, File, Reading, workbooks
from lorelingo.project import editing, harvest, matching, sheet
from lorelingo.project.output import check_writable
from lorelingo.project.sheet import Book, Row, as_stored
from lorelingo.project.snapshots import digest
from lorelingo.project.store import Project, Query
from lorelingo.project.units import CORRECTED, OPEN, Change, Event, Origin, State, Unit, fingerprint

_ADDED_PART = re.compile(r"comment|drawing|worksheets/[^/]+$", re.IGNORECASE)
"""The parts of a workbook that hold sheets, cell notes and pictures. Ours has one."""


class Review:
    def __init__(self, project: Project, path: Path, reading: Reading, single_name: str) -> None:
        """`single_name` is the input's, if it is one file."""
        self._project, self._path, self._reading, self._single_name = project, path, reading, single_name
        self._token, self._markup = project.get("token"), project.markup
        self._content = b""
        """What was harvested last."""
        self._book: Book | None = None
        self._places: dict[int, int] = {}
        """The unit of each of the book's rows."""

    def _now(self) -> bytes:
        return File.at(self._path).read() if self._path.is_file() else b""

    def harvest(self) -> None:
        """Take in what a person has changed since `write`."""
        if (content := self._now()) == self._content:
            return
        self._content, self._book, self._places = content, None, {}
        if not content or digest(content) == self._project.get("plain workbook"):
            return
        self._book = book = Book.read(File.of(self._path.name, content), self._reading.target)
        shifted = any(matching.have_shifted([one for row in book.rows for one in row.changes[side]]) for side in (0, 1))
        units = {unit.id: unit for unit in self._project.units(Query(for_review=True))}
        changed: dict[int, Unit] = {}
        for row in book.rows:
            if unit := self._locate(row, units):
                revision = unit.revision
                self._take(row, unit, shifted)
                changed |= {row.number: unit} if unit.revision != revision or unit.is_handed_on else {}
            elif unit := self._revive(row):
                changed[row.number] = unit
            if unit:
                self._places[row.number] = unit.id
        self._project.save(changed.values())
        self._places |= {number: unit.id for number, unit in changed.items()}

    def _locate(self, row: Row, units: dict[int, Unit]) -> Unit | None:
        """By its seal, or else by its source. `units` holds those loaded, so that each is one object."""
        if (seal := row.seal) and seal.project == self._token:
            found = (
                [units[int(seal.unit)]] if int(seal.unit) in units else self._project.select("id = ?", int(seal.unit))
            )
            # An older copy of the project gives the same numbers to other units.
            if found and row.shows(found[0]):
                return units.setdefault(found[0].id, found[0])
        found = self._project.select("fingerprint = ?", fingerprint(row.source)) if row.source else []
        taken = set(self._places.values()) if len(found) > 1 else ()
        file = "" if self._single_name else row["file"]
        best = max(found, key=lambda one: (one.file == file, one.key == row["key"], one.id not in taken), default=None)
        return units.setdefault(best.id, best) if best and (best.file == file or best.key == row["key"]) else None

    def _take(self, row: Row, unit: Unit, shifted: bool) -> None:
        seal = row.seal
        is_ours = bool(seal and (seal.project, seal.unit) == (self._token, str(unit.id)))
        state = row["state"].strip().lower()
        state = state if not seal or state != seal.state else ""
        if seal and is_ours and not state and not any(row.changes) and row.is_unchanged("note", seal.note):
            return
        past, seen = self._project.history(unit), int(seal.revision) if seal and is_ours else 0
        typed = list(self._typed(row, unit, past, is_ours))
        # The workbook is read again after a kill, and whenever its owner saves it from a window left open.
        done = [
            one
            for one in past
            if one.revision > seen and one.origin is Origin.WORKBOOK and one.event is not Event.REMARK
        ]
        approve = state == State.APPROVED
        for text in typed or [row.text or row["draft"]] * approve:
            text = editing.mended(unit, text)
            if any(
                one.text == text and (not approve or one.event is Event.APPROVE) for one in done[-len(typed or [0]) :]
            ):
                continue
            if shifted and typed:
                unit.set_aside(Event.MISPLACE, Origin.WORKBOOK, text, harvest.SHIFTED)
            elif text.strip():
                editing.correct(unit, text, Origin.WORKBOOK, seen, self._markup, approve)
        if state == State.DRAFT and not typed and is_ours and unit.written_at <= seen:
            editing.revert(unit, Origin.WORKBOOK)
        if "note" in row.cells and not (seal and is_ours and row.is_unchanged("note", seal.note)):
            _remark(unit, row["note"], past, may_clear=is_ours)

    def _typed(self, row: Row, unit: Unit, past: list[Change], is_ours: bool) -> Iterator[str]:
        """What a person wrote in the row: over the draft, and in the target's column."""
        known = {as_stored(text) for text in ("", unit.given, unit.draft, *(change.text for change in past))}
        draft, seal = row["draft"], row.seal
        is_sealed = row.is_unchanged("draft", seal.draft) if seal else row.has_first_format_draft
        ours = {as_stored(one.text) for one in past if one.event is Event.DRAFT} if seal else known
        if (
            draft.strip()
            and not is_sealed
            and as_stored(draft) not in ours
            and (seal or is_sealed is not None or unit.draft)
        ):
            yield draft
        if row.text and (
            not row.is_unchanged("text", seal.text) if seal and is_ours else as_stored(row.text) not in known - ours
        ):
            yield row.text

    def _revive(self, row: Row) -> Unit | None:
        """A row that the project does not know, as when the project was lost. The input then gives it its place."""
        file, seal = "" if self._single_name else row["file"], row.seal
        if not seal and row.has_first_format_draft is None:
            is_added = row.text and (row.source or row["key"])
            return (
                harvest.stray(file, Entry(row["key"], {}), row.source, row.text, Origin.WORKBOOK) if is_added else None
            )
        unit = Unit(file, row["key"], row.source, fingerprint(row.source))
        is_sealed = row.is_unchanged("draft", seal.draft) if seal else row.has_first_format_draft
        # Format 1 named no state, but it repeated in the note a draft column that held the input's own text.
        is_draft = seal.state in (*OPEN, *CORRECTED) if seal else not row["note"].endswith(row["draft"])
        if row["draft"] and is_sealed and is_draft:
            unit.apply(Event.DRAFT, Origin.MODEL, row["draft"])
        if row["history"]:
            unit.record(Event.REPLACE, Origin.WORKBOOK, row["history"])
        approve = row["state"].strip().lower() == State.APPROVED
        for text in filter(None, (row["draft"] * (not is_sealed or (approve and not row.text)), row.text)):
            editing.correct(unit, text, Origin.WORKBOOK, 0, self._markup, approve)
        unit.is_handed_on = False
        _remark(unit, row["note"], [], may_clear=False)
        return unit

    def write(self) -> bool:
        """False if a person has saved the workbook since it was harvested."""
        units = self._project.units(Query(for_review=True), "doubt", limit=workbooks.MOST_ROWS - 1)
        if not units and not self._content:
            return True
        histories = self._project.histories("doubt IS NOT NULL")
        rows = {unit.id: self._cells(unit, histories.get(unit.id, [])) for unit in units}
        labels = sheet.header(self._reading)
        if self._book and self._has_additions(self._book, labels):
            content = self._updated(self._book, labels, rows)
        else:
            cells = ([row[label] for label in labels] for row in rows.values())
            content = workbooks.new_workbook(labels, cells, sheet.widths(labels))
            self._project.set("plain workbook", digest(content))
        if content == self._content:
            return self._now() == self._content
        check_writable(self._path)
        try:
            with storage.staged(self._path.resolve()) as scratch:
                scratch.write_bytes(content)
                if self._now() != self._content:
                    raise _Saved
        except _Saved:
            return False
        except PermissionError as error:
            raise LorelingoError(f"{self._path.name} cannot be replaced. Close it, and run `fill` again.") from error
        return True

    def _cells(self, unit: Unit, past: list[Change]) -> dict[str, str]:
        return sheet.cells(unit, past, self._reading, self._single_name, self._token)

    def _has_additions(self, book: Book, labels: list[str]) -> bool:
        """Whether it holds anything that the project does not: other sheets, columns or rows, cell notes or colours."""
        with zipfile.ZipFile(io.BytesIO(self._content)) as archive:
            names = archive.namelist()
            is_coloured = "xl/styles.xml" in names and b'patternType="solid"' in archive.read("xl/styles.xml")
        if is_coloured or book.header_row or sum(bool(_ADDED_PART.search(name)) for name in names) > 1:
            return True
        ours = {book.labels.index(label) for label in (*labels, *book.sources) if label in book.labels}
        return any(
            text.strip() and (column not in ours or (number and number not in self._places))
            for number, row in enumerate(book.sheet.rows())
            for column, text in enumerate(row)
        )

    def _updated(self, book: Book, labels: list[str], rows: dict[int, dict[str, str]]) -> bytes:
        """With only our own cells changed. Rows stay where they are, since notes and formulas point at them."""
        width = max(map(len, book.sheet.rows()))
        new = [label for label in labels if label not in book.labels]
        columns = {
            label: book.labels.index(label) if label in book.labels else width + new.index(label) for label in labels
        }
        changes = {book.header_row: {columns[label]: label for label in new}}
        for row in (row for row in book.rows if row.number in self._places):
            if not (cells := rows.get(number := self._places[row.number])):
                cells = self._cells(unit := self._project.unit(number), self._project.history(unit))
            changes[row.number] = {
                columns[label]: text for label, text in cells.items() if as_stored(text) != as_stored(row[label])
            }
        listed, last = set(self._places.values()), book.header_row + len(book.rows)
        for number, cells in enumerate((cells for unit, cells in rows.items() if unit not in listed), last + 1):
            changes[number] = {columns[label]: text for label, text in cells.items()}
        changes = {number: cells for number, cells in changes.items() if cells}
        return book.sheet.write(changes, {}) if changes else self._content


class _Saved(Exception):
    """The workbook changed while its new version was being made."""


def _remark(unit: Unit, note: str, past: list[Change], may_clear: bool) -> None:
    if (remark := sheet.remark_in(note, past + unit.unsaved)) != unit.remark and (remark or may_clear):
        unit.remark = remark
        unit.record(Event.REMARK, Origin.WORKBOOK, remark)
