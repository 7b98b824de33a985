"""The review workbook as a view of the project: drafts out, corrections in."""

import io
import re
import zipfile
from pathlib import Path

from lorelingo import storage
from lorelingo.errors import LorelingoError
from lorelingo.formats import File, Reading, workbooks
from lorelingo.project import sheet
from lorelingo.project.output import check_writable
from lorelingo.project.sheet import Book, as_stored
from lorelingo.project.snapshots import digest
from lorelingo.project.store import Project, Query
from lorelingo.project.units import Change, Unit
from lorelingo.project.workbook_edits import Intake

_ADDED_PART = re.compile(r"comment|drawing|worksheets/[^/]+$", re.IGNORECASE)
"""The parts of a workbook that hold sheets, cell notes and pictures. Ours has one."""


class Review:
    def __init__(self, project: Project, path: Path, reading: Reading, single_name: str) -> None:
        """`single_name` is the input's, if it is one file."""
        self._project, self._path, self._reading, self._single_name = project, path, reading, single_name
        self._token = project.get("token")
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
        self._book = Book.read(File.of(self._path.name, content), self._reading.target)
        self._places = Intake(self._project, bool(self._single_name)).take(self._book)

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
