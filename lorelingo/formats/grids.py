"""Rows of cells, from delimited text and from workbooks. Rewriting leaves every other cell as it was."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import Any, Protocol

from lorelingo.errors import LorelingoError, first_line
from lorelingo.formats.document import Reading
from lorelingo.formats.files import File, open_zip

Cells = Mapping[int, Mapping[int, str]]
"""New values, by row and column."""
Added = Mapping[int, Sequence[Sequence[str]]]
"""New rows, by the row that they follow."""

csv.field_size_limit(1 << 24)
_UNPRINTABLE = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f]")


class Grid(Protocol):
    name: str

    def rows(self) -> Iterator[list[str]]: ...

    def write(self, cells: Cells, added: Added) -> bytes: ...


class Delimited:
    name = ""

    def __init__(self, file: File, reading: Reading, separator: str | None = None) -> None:
        self.file, self.reading = file, reading
        head = list(islice(file.lines(reading), 200))
        self.separator = separator or _separator(head, file.suffix)
        first = next((line for line in head if self.separator in line), "")
        self._padded = (
            self.separator in (",", ";") and first.count(self.separator) == first.count(self.separator + " ") > 0
        )
        """Whether a space follows each separator, as in a file typed by hand."""
        self.quoted = bool(self.separator) and (self.separator != "\t" or self._follows_quoting())

    def _follows_quoting(self) -> bool:
        """Spreadsheets quote tab-separated cells. In most other such files a quote is only a quote."""
        try:
            rows = csv.reader(self.file.lines(self.reading), delimiter="\t", strict=True)
            return not any("\n" in cell and re.search(r"\S\t", cell) for row in rows for cell in row)
        except csv.Error:
            return False

    def rows(self) -> Iterator[list[str]]:
        return self._parse(self.file.lines(self.reading))

    def _parse(self, lines: Iterable[str]) -> Iterator[list[str]]:
        if not self.quoted:
            yield from (line.rstrip("\r\n").split(self.separator or "\n") for line in lines)
            return
        reader = csv.reader(lines, delimiter=self.separator, strict=True, skipinitialspace=self._padded)
        line = 1
        try:
            for row in reader:
                yield row
                line = reader.line_num + 1
        except csv.Error as error:
            raise LorelingoError(
                f"{self.file.name}, line {line}: a quote is not closed or not doubled ({error})."
            ) from error

    def write(self, cells: Cells, added: Added) -> bytes:
        raw: list[str] = []

        def recorded() -> Iterator[str]:
            for line in self.file.lines(self.reading):
                raw.append(line)
                yield line

        records, end = [], self.file.line_end(self.reading)
        for number, _ in enumerate(self._parse(recorded())):
            record = "".join(raw)
            raw.clear()
            if number in cells:
                record = self._edit(record, cells[number])
            if number in added:
                record += "" if record.endswith(("\n", "\r")) else end
                record += "".join(
                    self.separator.join(self._field(cell, isinstance(cell, Quoted)) for cell in row) + end
                    for row in added[number]
                )
            records.append(record)
        return self.file.encode("".join(records), self.reading)

    def _edit(self, record: str, values: Mapping[int, str]) -> str:
        body = record.rstrip("\r\n")
        if self.quoted:
            mark = re.escape(self.separator)
            fields = re.findall(rf'({" *" * self._padded}"(?:[^"]|"")*+"|[^{mark}]*){mark}', body + self.separator)
        else:
            fields = body.split(self.separator or "\n")
        fields += [""] * (max(values) + 1 - len(fields))
        for column, value in values.items():
            quote = fields[column].startswith(('"', ' "')) or (self._padded and value.startswith(" "))
            fields[column] = " " * (self._padded and column > 0) + self._field(value, quote)
        return self.separator.join(fields) + record[len(body) :]

    def _field(self, value: str, quote: bool) -> str:
        if self.quoted and (
            quote
            or re.search(rf'[{re.escape(self.separator)}\r\n]|^"', value)
            or ('"' in value and self.separator != "\t")
        ):
            return '"' + value.replace('"', '""') + '"'
        return value


class Quoted(str):
    """A cell of an added row that is written in quotes."""


def _separator(lines: list[str], suffix: str) -> str:
    """The mark that cuts the most rows into the same number of cells, or none for plain lines."""
    lines = [line for line in lines if line.strip()]
    if lines and (declared := re.fullmatch(r'"?sep=(.)"?\s*', lines[0])):
        return declared[1]
    if suffix not in (".csv", ".tsv", ".tab"):
        return "\t" if 2 * sum("\t" in line.strip("\r\n") for line in lines) >= len(lines) > 0 else ""

    def agreement(mark: str) -> int:
        widths = Counter(len(row) for row in csv.reader(lines, delimiter=mark) if len(row) > 1)
        return max(widths.values(), default=0)

    return max("\t,;|" if suffix != ".csv" or "\t" in "".join(lines[:1]) else ",;\t|", key=agreement)


class Sheet:
    def __init__(self, file: File, name: str, rows: list[list[str]]) -> None:
        self.file, self.name, self._rows = file, name, rows

    def rows(self) -> Iterator[list[str]]:
        return iter(self._rows)

    def write(self, cells: Cells, added: Added) -> bytes:
        return write_sheets(self.file, {self.name: (cells, added)})


def _workbook(file: File, **options: bool) -> Any:
    import openpyxl

    content = io.BytesIO(file.read())
    open_zip(content, file.name, file.size)
    try:
        return openpyxl.load_workbook(content, **options)
    except Exception as error:  # openpyxl lets its parsers' errors through
        raise LorelingoError(f"{file.name} is not a workbook that can be read: {first_line(error)}") from error


def _shown(value: object) -> str:
    from openpyxl.utils.escape import unescape

    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return "" if value is None else unescape(str(value))


def open_grids(file: File, reading: Reading) -> list[Grid]:
    if file.suffix != ".xlsx":
        return [Delimited(file, reading)]
    grids: list[Grid] = []
    for sheet in _workbook(file, read_only=True, data_only=True).worksheets:
        sheet.reset_dimensions()
        if rows := [
            [_shown(value) for value in row] for row in sheet.iter_rows(min_row=1, min_col=1, values_only=True)
        ]:
            grids.append(Sheet(file, sheet.title, rows))
    return grids


def as_text(cell: Any, value: str) -> Any:
    """Type a cell as text, so that `=1+1` and `007` stay what they are."""
    cell.value = _UNPRINTABLE.sub(lambda char: f"_x{ord(char[0]):04X}_", value)
    cell.data_type, cell.number_format = "s", "@"
    return cell


def write_sheets(file: File, changes: Mapping[str, tuple[Cells, Added]]) -> bytes:
    book = _workbook(file, rich_text=True)
    for name, (cells, added) in changes.items():
        sheet = book[name]
        last = sheet.max_row
        new = {last + n: dict(enumerate(row)) for n, row in enumerate(row for rows in added.values() for row in rows)}
        for row, values in {**cells, **new}.items():
            for column, value in values.items():
                as_text(sheet.cell(row + 1, column + 1), value)
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


def new_workbook(header: Sequence[str], rows: Iterable[Sequence[str]], widths: Sequence[int] = ()) -> bytes:
    import openpyxl
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Alignment
    from openpyxl.utils import get_column_letter

    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet("Sheet1")
    sheet.freeze_panes = "A2"
    for number, width in enumerate(widths, 1):
        sheet.column_dimensions[get_column_letter(number)].width = width
    model = as_text(WriteOnlyCell(sheet), "")
    model.alignment = Alignment(wrap_text=True, vertical="top")
    for row in chain([header], rows):
        cells = [as_text(WriteOnlyCell(sheet), value) for value in row]
        for cell in cells:
            cell._style = model._style  # far quicker than styling each cell
        sheet.append(cells)
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()
