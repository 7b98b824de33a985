"""Rows of cells in delimited text. Rewriting leaves every other cell as it was."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Protocol

from lorelingo.errors import LorelingoError
from lorelingo.formats.document import Reading, Skip
from lorelingo.formats.files import File, Splice, line_end
from lorelingo.formats.rules import Rules

Cells = Mapping[int, Mapping[int, str]]
"""New values, by row and column."""
Added = Mapping[int, Sequence[Sequence[str]]]
"""New rows, by the row that they follow. -1 is before the first."""

csv.field_size_limit(1 << 24)


class Grid(Protocol):
    name: str
    separator: str
    rules: Rules

    def rows(self) -> Iterator[list[str]]: ...

    def obstacles(self, column: int) -> Mapping[int, Skip]:
        """The rows whose cell in this column cannot take a text."""

    def write(self, cells: Cells, added: Added) -> bytes: ...


def open_grids(file: File, reading: Reading, usual_separator: str = "") -> Sequence[Grid]:
    """`usual_separator` is an earlier version's. It stays unless a spreadsheet has clearly changed it."""
    if file.suffix == ".xlsx":
        from lorelingo.formats.workbooks import open_sheets

        return open_sheets(file)
    head = list(islice(file.lines(reading), 200))
    return [Delimited(file, reading, _separator(head, file.suffix, usual_separator))]


class Delimited:
    name = ""

    def __init__(self, file: File, reading: Reading, separator: str) -> None:
        """With no separator, each line is one cell."""
        self.file, self.reading, self.separator = file, reading, separator
        first = next((line for line in file.lines(reading) if separator in line), "")
        self._padded = separator in (",", ";") and first.count(separator) == first.count(separator + " ") > 0
        """Whether a space follows each separator, as in a file typed by hand."""
        self.quoted = bool(separator) and (separator != "\t" or self._follows_quoting())
        self.rules = Rules() if self.quoted else Rules("line break,tab")

    def obstacles(self, column: int) -> Mapping[int, Skip]:
        return {}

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

        def records(rows: Sequence[Sequence[str]]) -> str:
            fields = ((self._field(cell, isinstance(cell, Quoted)) for cell in row) for row in rows)
            return "".join((self.separator + " " * self._padded).join(row) + end for row in fields)

        end = line_end(next(self.file.lines(self.reading), ""))
        splices, position = [Splice(0, 0, records(added.get(-1, ())))], 0
        for number, _ in enumerate(self._parse(recorded())):
            record = "".join(raw)
            raw.clear()
            start, position = position, position + len(record)
            if number in cells:
                splices += self._edits(record.rstrip("\r\n"), start, cells[number])
            if number in added:
                splices.append(Splice(position, position, end * (record[-1] not in "\r\n") + records(added[number])))
        return self.file.splice(splices, self.reading)

    def _edits(self, body: str, start: int, values: Mapping[int, str]) -> Iterator[Splice]:
        if self.quoted:
            mark = re.escape(self.separator)
            fields = re.findall(rf'({" *" * self._padded}"(?:[^"]|"")*+"|[^{mark}]*){mark}', body + self.separator)
        else:
            fields = body.split(self.separator or "\n")
        end = start + len(body)
        for column in range(max(values) + 1):
            old = fields[column] if column < len(fields) else ""
            new = old
            if column in values:
                quote = old.startswith(('"', ' "')) or (self._padded and values[column].startswith(" "))
                new = " " * (self._padded and column > 0) + self._field(values[column], quote)
            if column >= len(fields):
                yield Splice(end, end, self.separator + new)
            elif new != old:
                yield Splice(start, start + len(old), new)
            start += len(old) + 1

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


def _separator(lines: list[str], suffix: str, usual: str) -> str:
    """The mark that cuts the most rows into the same number of cells, or none for plain lines."""
    lines = [line for line in lines if line.strip()]
    if lines and (declared := re.fullmatch(r'"?sep=(.)"?\s*', lines[0])):
        return declared[1]
    if suffix not in (".csv", ".tsv", ".tab"):
        return usual or ("\t" if 2 * sum("\t" in line.strip("\r\n") for line in lines) >= len(lines) > 0 else "")

    def agreement(mark: str) -> int:
        widths = Counter(len(row) for row in csv.reader(lines, delimiter=mark) if len(row) > 1)
        return max(widths.values(), default=0)

    return max(usual + ("\t,;|" if suffix != ".csv" or "\t" in "".join(lines[:1]) else ",;\t|"), key=agreement)
