"""Tables as documents: those with a column per language, and those that hold one language by key."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from itertools import islice

from lorelingo import languages
from lorelingo.errors import LorelingoError
from lorelingo.formats import columns
from lorelingo.formats.document import Document, Entry, Reading, unique
from lorelingo.formats.files import File
from lorelingo.formats.grids import Delimited, Grid, Quoted, open_grids, write_sheets

Row = list[str]


def read(file: File, reading: Reading, language: str | None) -> Document:
    own = language or (reading.sources[0] if reading.sources else "")
    if file.suffix == ".csv" and next(file.lines(reading), "").startswith("key,0"):
        return GameSheet(file, reading, own, Delimited(file, reading, ","))
    grids = open_grids(file, reading)
    plain = isinstance(grids[0], Delimited) and not grids[0].separator if grids else False
    if plain or (language and file.suffix == ".txt" and not Keyed.has_keys(grids[0])):
        return Lines(file, reading, own)
    return Keyed(file, reading, language, grids[0]) if language and grids else Parallel(file, reading, grids)


def cell(row: Sequence[str], column: int | None) -> str:
    return row[column] if column is not None and column < len(row) else ""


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


class Parallel(Document):
    def __init__(self, file: File, reading: Reading, grids: Sequence[Grid]) -> None:
        super().__init__(file, reading)
        self._tables = layouts(file, grids, reading)

    def _rows(self) -> Iterator[tuple[Grid, columns.Layout, int, Row, str]]:
        for grid, layout in self._tables:
            seen: dict[str, int] = {}
            for number, row in islice(enumerate(grid.rows()), layout.header + 1, None):
                if any(text.strip() for text in row):
                    name = cell(row, layout.roles.get("key")) if self.reading.filling else ""
                    key = unique(name, seen) if name else f"row {number + 1}"
                    yield grid, layout, number, row, f"{grid.name}!{key}" if grid.name else key

    def entries(self) -> Iterator[Entry]:
        for grid, layout, _, row, key in self._rows():
            texts = {language: cell(row, column) for language, column in layout.columns.items()}
            yield Entry(key, texts, cell(row, layout.roles.get("group")) or grid.name)

    def write(self, texts: Mapping[str, str], source: Document | None) -> bytes:
        target = self.reading.target
        changes: dict[str, dict[int, dict[int, str]]] = defaultdict(dict)
        for grid, layout, number, _, key in self._rows():
            if key in texts:
                changes[grid.name][number] = {layout.columns[target]: texts[key]}
        for grid, layout in self._tables:
            if layout.header >= 0 and layout.columns:
                labels = next(islice(grid.rows(), layout.header, None))
                if any(labels) and not cell(labels, layout.columns[target]) and layout.columns[target] >= len(labels):
                    changes[grid.name][layout.header] = {layout.columns[target]: target}
        if self.file.suffix == ".xlsx":
            return write_sheets(self.file, {name: (cells, {}) for name, cells in changes.items()})
        return self._tables[0][0].write(changes[""], {})


class Lines(Document):
    """One language, a line at a time. It pairs with another such file only if both have as many lines."""

    def entries(self) -> Iterator[Entry]:
        for number, line in enumerate(self.file.lines(self.reading), 1):
            yield Entry(f"line {number}", {self.language or "": line.rstrip("\r\n")})

    def write(self, texts: Mapping[str, str], source: Document | None) -> bytes:
        lines = enumerate(self.file.lines(self.reading), 1)
        written = (
            texts[key] + line[len(line.rstrip("\r\n")) :] if (key := f"line {n}") in texts else line
            for n, line in lines
        )
        return self.file.encode("".join(written), self.reading)


class Keyed(Document):
    """One language of a tree: a key column, and one or more of text."""

    def __init__(self, file: File, reading: Reading, language: str, grid: Grid) -> None:
        super().__init__(file, reading, language)
        self.grid = grid
        self.start, self.key_column, self.text_columns = self._layout(list(islice(grid.rows(), columns.HEAD)))

    @staticmethod
    def has_keys(grid: Grid) -> bool:
        rows = [row for row in islice(grid.rows(), columns.HEAD) if any(row)]
        return 2 * sum(len(row) > 1 and columns.is_id(row[0]) for row in rows) > len(rows)

    def _layout(self, head: list[Row]) -> tuple[int, int, list[int]]:
        for number, row in enumerate(head[:20]):
            roles = columns.with_roles(number, {}, row).roles
            own = (
                columns.assign(row, Reading((self.language or "",))).get(self.language or "")
                if "key" in roles
                else None
            )
            text = roles.get("target", roles.get("text", own))
            if "key" in roles and (text is not None or len(row) == 2):
                return number + 1, roles["key"], [1 - roles["key"] if text is None else text]
        width = max(map(len, head), default=2)
        if width < 2:
            raise LorelingoError(f"{self.file.name} has no key column, so its rows cannot be matched across languages.")
        return 0, 0, list(range(1, width))

    def _row_key(self, row: Row) -> tuple[str, list[int]]:
        return row[self.key_column], self.text_columns

    def _cells(self) -> Iterator[tuple[int, Row, dict[str, int]]]:
        """Each row, with the key and column of each of its texts."""
        seen: dict[str, int] = {}
        for number, row in islice(enumerate(self.grid.rows()), self.start, None):
            if cell(row, self.key_column):
                key, texts = self._row_key(row)
                key = unique(key, seen)
                yield number, row, {f"{key}/{n + 1}" if n else key: column for n, column in enumerate(texts)}

    def entries(self) -> Iterator[Entry]:
        language = self.language or ""
        for _, row, keys in self._cells():
            for key, column in keys.items():
                yield Entry(key, {language: cell(row, column)})

    def write(self, texts: Mapping[str, str], source: Document | None) -> bytes:
        cells: dict[int, dict[int, str]] = {}
        places: dict[str, int] = {}
        taken = set()
        for number, row, keys in self._cells():
            places[next(iter(keys), "")] = number
            taken.add(row[self.key_column])
            if values := {column: texts[key] for key, column in keys.items() if key in texts}:
                cells[number] = values
        added: dict[int, list[Row]] = defaultdict(list)
        if isinstance(source, Keyed):
            after = max(0, self.start - 1)
            for _, row, keys in source._cells():
                if (first := next(iter(keys), "")) in places:
                    after = places[first]
                elif any(key in texts for key in keys):
                    row += [""] * (max(keys.values()) + 1 - len(row))
                    for key, column in keys.items():
                        row[column] = texts.get(key, row[column])
                    added[after].append(self._adopt(row, source, taken))
        return self.grid.write(cells, added)

    def _adopt(self, row: Row, source: "Keyed", taken: set[str]) -> Row:
        """A row of the source's file, as this file would hold it."""
        return row


class GameSheet(Keyed):
    """A SaintCoinach dump, as of FFXIV: rows of column numbers, names and types, then the data.

    Quest rows are keyed by their `TEXT_…` id, because patches renumber them.
    """

    def _layout(self, head: list[Row]) -> tuple[int, int, list[int]]:
        if len(head) < 3:
            raise LorelingoError(f"{self.file.name} lacks the three header rows of a game sheet.")
        self.names, self.types = head[1:3]
        return 3, 0, [column for column, kind in enumerate(self.types) if kind == "str"]

    def _row_key(self, row: Row) -> tuple[str, list[int]]:
        if cell(row, 1).startswith("TEXT_"):
            return row[1], self.text_columns[1:]
        return row[0], self.text_columns

    def entries(self) -> Iterator[Entry]:
        named = cell(self.names, 1) in ("Singular", "Name") and self.file.name.rpartition("/")[2] != "Status.csv"
        letters = languages.letters(self.language or "")
        for entry in super().entries():
            text = entry.texts[self.language or ""]
            entry.is_name = named and "/" not in entry.key
            entry.internal = text.startswith("（★") or (not entry.key.startswith("TEXT_") and not letters.search(text))
            yield entry

    def _adopt(self, row: Row, source: Keyed, taken: set[str]) -> Row:
        if isinstance(source, GameSheet) and source.names != self.names:
            aligned = [
                "" if kind == "str" else "False" if kind.startswith("b") and "byte" not in kind else "0"
                for kind in self.types
            ]
            for theirs, ours, size in SequenceMatcher(
                None, source.names, self.names, autojunk=False
            ).get_matching_blocks():
                aligned[ours : ours + size] = row[theirs : theirs + size]
            row = aligned
        if row[0] in taken:
            row[0] = str(1 + max(int(key) for key in taken if key.isdigit()))
        taken.add(row[0])
        return [Quoted(text) if kind == "str" else text for text, kind in zip(row, self.types, strict=False)]
