"""Tables as documents. Here are those with a column per language, and plain lines."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

from lorelingo.formats import columns
from lorelingo.formats.document import Document, Entry, Reading, Shape, unique
from lorelingo.formats.files import File, Splice
from lorelingo.formats.grids import Delimited, Grid, open_grids
from lorelingo.formats.keyed import GameSheet, Keyed
from lorelingo.formats.rules import Rules
from lorelingo.formats.table import Row, Table, cell


def read(file: File, reading: Reading, language: str | None, shape: Shape) -> Document:
    own, kind = language or (reading.sources[0] if reading.sources else ""), shape and shape["kind"]
    if kind == "lines":
        return Lines(file, reading, own)
    if kind == "game" or (file.suffix == ".csv" and next(file.lines(reading), "").startswith("key,0")):
        return GameSheet(file, reading, own)
    grids = open_grids(file, reading, shape["separator"] if shape else "")
    is_text = not kind and file.suffix not in (".csv", ".tsv", ".tab", ".xlsx")
    if is_text and (not grids[0].separator or (language and not Keyed.has_keys(grids[0]))):
        return Lines(file, reading, own)
    if language and grids:
        return Keyed(file, reading, language, grids, shape)
    return Parallel(file, reading, grids, shape)


def layouts(file: File, grids: Sequence[Grid], reading: Reading) -> list[tuple[Grid, columns.Layout]]:
    """Where some sheets of a workbook have headers, the others are passed over."""
    found, faults = [], []
    for grid in grids:
        try:
            found.append((grid, columns.find(list(islice(grid.rows(), columns.HEAD)), reading)))
        except columns.NoColumns as error:
            faults.append(error)
    if faults and not any(layout.columns for _, layout in found):
        raise columns.NoColumns(f"{file.name}: {faults[0]}")
    return [pair for pair in found if pair[1].roles or pair[1].header >= 0] or found


def _tables_like(file: File, grids: Sequence[Grid], shape: Shape) -> Iterator[Table]:
    known, names = shape["tables"], {grid.name for grid in grids}
    renamed = (one for name, one in known.items() if name not in names)
    for grid in (grid for grid in grids if grid.name not in shape["others"]):
        head = list(islice(grid.rows(), columns.HEAD))
        copied = (one for one in known.values() if one["preamble"] and one["preamble"][-1] in head)
        if own := known.get(grid.name) or next(copied, None) or next(renamed, None):
            yield Table.like(grid, own, file.name)


class Parallel(Document):
    def __init__(self, file: File, reading: Reading, grids: Sequence[Grid], shape: Shape) -> None:
        super().__init__(file, reading)
        self._grids = grids
        self._unlabelled: list[Table] = []
        """Those whose header lacks the target's column."""
        if shape:
            self._tables = list(_tables_like(file, grids, shape))
        else:
            self._tables = [Table.of(*pair) for pair in layouts(file, grids, reading) if pair[1].columns]
        for table in self._tables if reading.filling and not shape else ():
            column = table.layout.columns[reading.target]
            if len(table.labels) <= column and all(
                cell(table.labels, at) for at in table.layout.columns.values() if at != column
            ):
                table.labels.extend([""] * (column - len(table.labels)) + [reading.target])
                self._unlabelled.append(table)
        tables = {table.grid.name: table.shape for table in self._tables}
        others = [grid.name for grid in grids if grid.name not in tables]
        self.shape = {
            "kind": "parallel",
            "separator": grids[0].separator if grids else "",
            "tables": tables,
            "others": others,
        }

    def _rows(self, table: Table) -> Iterator[tuple[int, Row, str, str]]:
        """Each row's place, cells, key and name."""
        seen: dict[str, int] = {}
        sheet = f"{table.grid.name}!" if table.grid.name else ""
        for number, row in table.rows():
            if any(text.strip() for text in row):
                name, filling = cell(row, table.layout.roles.get("key")), self.reading.filling
                key = unique(name or f"row {number + 1}", seen) if filling else f"row {number + 1}"
                yield number, row, sheet + key, name if filling or not name else sheet + name

    def entries(self) -> Iterator[Entry]:
        for table in self._tables:
            grid, layout, filling = table.grid, table.layout, self.reading.filling
            obstacles = grid.obstacles(layout.columns[self.reading.target]) if filling else {}
            for number, row, key, name in self._rows(table):
                texts = {language: cell(row, column) for language, column in layout.columns.items()}
                entry = Entry(key, texts, cell(row, layout.roles.get("group")) or grid.name, name=name)
                if filling:
                    rest = (text for column, text in enumerate(row) if text and column not in layout.columns.values())
                    entry.context = "\t".join([grid.name, *rest])
                    entry.skip, entry.rules = obstacles.get(number), grid.rules
                yield entry

    def write(self, texts: Mapping[str, str], source: Document | None) -> bytes:
        changes = {}
        for table in self._tables:
            column = table.layout.columns[self.reading.target]
            cells = {number: {column: texts[key]} for number, _, key, _ in self._rows(table) if key in texts}
            if table in self._unlabelled:
                cells[table.layout.header] = {column: self.reading.target}
            if cells:
                changes[table.grid] = cells
        if not changes:
            return self.file.read()
        if isinstance(grid := self._grids[0], Delimited):
            return grid.write(changes[grid], {})
        from lorelingo.formats.workbooks import Sheet, write_sheets

        return write_sheets(
            self.file, {sheet: (cells, {}) for sheet, cells in changes.items() if isinstance(sheet, Sheet)}
        )

    def remarks(self) -> list[str]:
        used = []
        for table in self._tables:
            places = [
                f"{code} in {table.describe(table.layout.columns[code])}"
                for code in self.reading.languages
                if code in table.layout.columns
            ]
            sheet = f"sheet {table.grid.name}: " * (len(self._grids) > 1)
            used.append(sheet + ", ".join(places) + ", which is new" * (table in self._unlabelled))
        return used + [
            f"sheet {name}: passed over, as no column there is headed by a language"
            for name in self.shape["others"]
            if name
        ]


class Lines(Document):
    """One language, a line at a time. It pairs with another such file only if both have as many lines."""

    shape = {"kind": "lines"}  # noqa: RUF012

    def entries(self) -> Iterator[Entry]:
        rules = Rules("line break")
        for number, line in enumerate(self.file.lines(self.reading), 1):
            yield Entry(f"line {number}", {self.language or "": line.rstrip("\r\n")}, rules=rules)

    def write(self, texts: Mapping[str, str], source: Document | None) -> bytes:
        splices, start = [], 0
        for number, line in enumerate(self.file.lines(self.reading), 1):
            if (key := f"line {number}") in texts:
                splices.append(Splice(start, start + len(line.rstrip("\r\n")), texts[key]))
            start += len(line)
        return self.file.splice(splices, self.reading)
