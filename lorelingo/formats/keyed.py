"""Tables that hold one language of a tree: a key column, and one or more of text."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from functools import cached_property
from itertools import islice, zip_longest

from lorelingo import languages
from lorelingo.errors import LorelingoError
from lorelingo.formats import columns
from lorelingo.formats.document import Document, Entry, Reading, Shape, Skip, unique
from lorelingo.formats.files import File
from lorelingo.formats.grids import Delimited, Grid, Quoted
from lorelingo.formats.table import Row, Table, cell

_ENOUGH_TO_JUDGE = 3
"""Rows that a column must leave untranslated to count as shared. One or two may just be names."""


def _layout(header: int, key: int, texts: Sequence[int]) -> columns.Layout:
    return columns.Layout(header, {f"text {n}": column for n, column in enumerate(texts, 1)}, {"key": key})


class Keyed(Document):
    def __init__(self, file: File, reading: Reading, language: str, grids: Sequence[Grid], shape: Shape) -> None:
        super().__init__(file, reading, language)
        self._grids, grid = grids, grids[0]
        self._table = Table.like(grid, shape, file.name) if shape else Table.of(grid, self._find(grid))
        self._shared: set[int] = set()
        """Columns that translators have left as they are."""

    @staticmethod
    def has_keys(grid: Grid) -> bool:
        rows = [row for row in islice(grid.rows(), columns.HEAD) if any(row)]
        return 2 * sum(len(row) > 1 and columns.is_id(row[0]) for row in rows) > len(rows)

    @property
    def shape(self) -> Shape:
        return {"kind": "keyed", "separator": self._table.grid.separator, **self._table.shape}

    @property
    def _key_column(self) -> int:
        return self._table.layout.roles.get("key", 0)

    @property
    def _text_columns(self) -> list[int]:
        return list(self._table.layout.columns.values())

    def _find(self, grid: Grid) -> columns.Layout:
        head = list(islice(grid.rows(), columns.HEAD))
        if (width := max(map(len, head), default=2)) < 2:
            raise LorelingoError(f"{self.file.name} has no key column, so its rows cannot be matched across languages.")
        # Only titles stand above a header, and they fill one cell.
        number, row = next(((n, row) for n, row in enumerate(head) if sum(map(bool, row)) > 1), (0, []))
        roles = columns.with_roles(number, {}, row).roles
        own = columns.assign(row, Reading((self.language or "",))).get(self.language or "") if "key" in roles else None
        if (text := roles.get("target", roles.get("text", own))) is not None and "key" in roles:
            return _layout(number, roles["key"], [text])
        if "key" in roles and all(len(label.split()) < 3 and label[-1:] not in (*".!?。！？",) for label in row):
            # An item's description is text. A speaker is an id, and a comment is for the translator.
            aside = [columns.role(label) in ("speaker", "note") and "desc" not in label.lower() for label in row]
            return _layout(number, roles["key"], [n for n in range(len(row)) if n != roles["key"] and not aside[n]])
        return _layout(-1, 0, range(1, width))

    def _row_key(self, row: Row, texts: list[int]) -> tuple[str, list[int]]:
        return row[self._key_column], texts

    def _cells(self) -> Iterator[tuple[int, Row, str, dict[str, int]]]:
        """Each row with its place and key, and the key and column of each of its texts."""
        seen: dict[str, int] = {}
        key_column, text_columns = self._key_column, self._text_columns
        for number, row in self._table.rows():
            if cell(row, key_column):
                key, texts = self._row_key(row, text_columns)
                key = unique(key, seen)
                yield number, row, key, {f"{key}/{n + 1}" if n else key: column for n, column in enumerate(texts)}

    def entries(self) -> Iterator[Entry]:
        language, grid, has_several = self.language or "", self._table.grid, len(self._text_columns) > 1
        obstacles = {column: grid.obstacles(column) if self.reading.filling else {} for column in self._text_columns}
        for number, row, own, keys in self._cells():
            for key, column in keys.items():
                text, name = cell(row, column), row[self._key_column] + key[len(own) :]
                skip = Skip.SHARED if column in self._shared else obstacles[column].get(number)
                skip = Skip.INTERNAL if has_several and not skip and columns.is_id(text) else skip
                yield Entry(key, {language: text}, name=name, skip=skip, rules=grid.rules)

    def follow(self, source: Document) -> Document:
        if type(source) is not Keyed:
            return self
        labels, theirs = self._table.labels, [cell(source._table.labels, at) for at in source._text_columns]
        texts = self._text_columns if len(self._text_columns) == len(theirs) else source._text_columns
        if all(label and label in labels for label in theirs):
            texts = list(map(labels.index, theirs))
        self._table.layout = _layout(self._table.layout.header, self._key_column, texts)
        if len(texts) > 1 and self.language == self.reading.target:
            source._shared = self._shared_with(source)
        return self

    def _pairs(self, source: "Keyed") -> list[tuple[Row, Row]]:
        """The rows that both files have."""
        own = {key: row for _, row, key, _ in self._cells()}
        return [(row, own[key]) for _, row, key, _ in source._cells() if key in own]

    def _shared_with(self, source: "Keyed") -> set[int]:
        pairs, shared = self._pairs(source), set()
        for theirs, ours in zip(source._text_columns, self._text_columns, strict=True):
            cells = [(cell(one, theirs), cell(other, ours)) for one, other in pairs if cell(other, ours).strip()]
            if len(cells) >= _ENOUGH_TO_JUDGE and all(one == other for one, other in cells):
                shared.add(theirs)
        return shared if len(shared) < len(self._text_columns) else set()

    def write(self, texts: Mapping[str, str], source: Document | None) -> bytes:
        cells: dict[int, dict[int, str]] = defaultdict(dict)
        places: dict[str, int] = {}
        for number, _, key, keys in self._cells():
            places[key] = number
            if values := {column: texts[one] for one, column in keys.items() if one in texts}:
                cells[number] = values
        new: dict[int, list[Row]] = defaultdict(list)
        after = self._table.layout.header
        for _, row, key, keys in source._cells() if isinstance(source, Keyed) else ():
            after = places.get(key, after)
            if key not in places and any(one in texts for one in keys):
                row = row + [""] * (max(keys.values()) + 1 - len(row))
                for one, column in keys.items():
                    row[column] = texts.get(one, row[column])
                new[after].append(row)
        return self._table.grid.write(
            cells, self._adopt(new, source, cells) if isinstance(source, Keyed) and new else {}
        )

    def _adopt(
        self, new: dict[int, list[Row]], source: "Keyed", cells: dict[int, dict[int, str]]
    ) -> dict[int, list[Row]]:
        """The source's rows as this file would hold them: in its order of columns, and with its names for speakers."""
        labels, theirs = self._table.labels, source._table.labels
        origins = {ours: theirs.index(label) for ours, label in enumerate(labels) if label and label in theirs}
        fixed = dict(
            zip([self._key_column, *self._text_columns], [source._key_column, *source._text_columns], strict=False)
        )
        origins |= fixed
        width = len(labels) or max(len(row) for rows in new.values() for row in rows)
        origins |= {at: at for at in range(width) if at not in origins and at not in origins.values()}
        usual: dict[tuple[int, str], Counter[str]] = defaultdict(Counter)
        for one, other in self._pairs(source):
            for ours, at in origins.items():
                if ours not in fixed and cell(one, at) and cell(other, ours) and not columns.is_id(cell(one, at)):
                    usual[ours, cell(one, at)][cell(other, ours)] += 1

        def value(row: Row, column: int) -> str:
            text = cell(row, origins.get(column))
            return usual[column, text].most_common(1)[0][0] if (column, text) in usual else text

        return {after: [[value(row, at) for at in range(width)] for row in rows] for after, rows in new.items()}

    def remarks(self) -> list[str]:
        table = self._table
        used = (
            f"keys in {table.describe(self._key_column)}, text in {', '.join(map(table.describe, self._text_columns))}"
        )
        return [
            used,
            *(f"sheet {grid.name}: passed over, as only a tree's first sheets are joined" for grid in self._grids[1:]),
        ]


class GameSheet(Keyed):
    """A SaintCoinach dump, as of FFXIV: rows of column numbers, names and types, then the data.

    Quest rows are joined by their `TEXT_…` id, because patches renumber them. The game finds them by their number.
    """

    def __init__(self, file: File, reading: Reading, language: str) -> None:
        super().__init__(file, reading, language, [Delimited(file, reading, ",")], None)
        self._source: GameSheet | None = None

    @property
    def shape(self) -> Shape:
        return {"kind": "game"}

    def _find(self, grid: Grid) -> columns.Layout:
        head = list(islice(grid.rows(), 3))
        if len(head) < 3 or head[0][:2] != ["key", "0"]:
            raise LorelingoError(f"{self.file.name} lacks the three header rows of a game sheet.")
        self._names, self._types = head[1:]
        self._headings = [(name, kind == "str") for name, kind in zip_longest(self._names, self._types)]
        return _layout(2, 0, [column for column, kind in enumerate(self._types) if kind == "str"])

    def _row_key(self, row: Row, texts: list[int]) -> tuple[str, list[int]]:
        return (row[1], texts[1:]) if cell(row, 1).startswith("TEXT_") else (row[0], texts)

    def entries(self) -> Iterator[Entry]:
        named = cell(self._names, 1) in ("Singular", "Name") and self.file.name.rpartition("/")[2] != "Status.csv"
        language = self.language or ""
        letters = languages.letters(language)
        for _, row, _, keys in self._cells():
            for key, column in keys.items():
                text = cell(row, column)
                is_internal = text.startswith("（★") or not (key.startswith("TEXT_") or letters.search(text))
                skip = Skip.BLANKED if text.isspace() else Skip.INTERNAL if is_internal else None
                yield Entry(key, {language: text}, name=key, skip=skip, is_name=named and "/" not in key)

    def follow(self, source: Document) -> Document:
        self._source = source if isinstance(source, GameSheet) else None
        return self

    @cached_property
    def _numbered(self) -> dict[str, tuple[int, Row]]:
        return {row[0]: (place, row) for place, row, _, _ in self._cells()}

    @cached_property
    def _source_numbers(self) -> dict[str, str]:
        return {key: row[0] for _, row, _, keys in self._source._cells() for key in keys} if self._source else {}

    def _is_taken(self, number: str) -> bool:
        """A dump of an older patch has blank rows where the lines to come will stand."""
        return number in self._numbered and any(self._numbered[number][1][1:])

    def obstacle(self, key: str) -> Skip | None:
        return Skip.KEY_TAKEN if self._is_taken(self._source_numbers.get(key, "")) else None

    def _adopt(
        self, new: dict[int, list[Row]], source: Keyed, cells: dict[int, dict[int, str]]
    ) -> dict[int, list[Row]]:
        """A line whose blank row is waiting goes into `cells`. Only the others are added."""
        added: dict[int, list[Row]] = defaultdict(list)
        for after, rows in new.items():
            for row in (self._aligned(row, source) for row in rows):
                if row[0] in self._numbered:
                    after = self._numbered[row[0]][0]
                    cells[after] = {column: text for column, text in enumerate(row) if column and text}
                else:
                    added[after].append(
                        [Quoted(text) if kind == "str" else text for text, kind in zip(row, self._types, strict=False)]
                    )
        return added

    def _aligned(self, row: Row, source: Keyed) -> Row:
        """Patches add and remove columns."""
        if not isinstance(source, GameSheet) or source._headings == self._headings:
            return row
        aligned = [
            "" if kind == "str" else "False" if kind.startswith(("bit", "bool")) else "0" for kind in self._types
        ]
        for theirs, ours, size in SequenceMatcher(
            None, source._headings, self._headings, autojunk=False
        ).get_matching_blocks():
            aligned[ours : ours + size] = row[theirs : theirs + size]
        return aligned

    def remarks(self) -> list[str]:
        return ["keys in column 1 or as TEXT_ ids, text in the columns of type str"]
