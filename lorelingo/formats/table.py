"""A grid with its header found: which rows are data, and which column is which."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from lorelingo.errors import LorelingoError
from lorelingo.formats.columns import Layout
from lorelingo.formats.document import Shape
from lorelingo.formats.grids import Grid

Row = list[str]


def cell(row: Sequence[str], column: int | None) -> str:
    return row[column] if column is not None and column < len(row) else ""


def _cells(row: Sequence[str]) -> tuple[str, ...]:
    return tuple(text for text in row if text.strip())


@dataclass
class Table:
    grid: Grid
    layout: Layout
    preamble: list[Row]
    """The header, and the titles above it."""

    @classmethod
    def of(cls, grid: Grid, layout: Layout) -> "Table":
        return cls(grid, layout, [list(row) for row in islice(grid.rows(), layout.header + 1)])

    @classmethod
    def like(cls, grid: Grid, shape: Shape, name: str) -> "Table":
        """A later version, in which a person may have added columns, or sorted the header in among the rows."""
        layout, preamble = Layout(-1, shape["columns"], shape["roles"]), list(shape["preamble"])
        labels = preamble[-1] if preamble else []
        wanted = {cell(labels, column) for column in layout.columns.values()}
        if "" not in wanted and len(wanted) == len(layout.columns):
            ours = wanted | {cell(labels, column) for column in layout.roles.values()}
            header = max(grid.rows(), key=lambda row: len(ours.intersection(row)), default=labels)
            # With no header left, or one that is renamed throughout, the columns are taken to be where they were.
            header = header if len(ours.intersection(header)) > 1 or wanted <= set(header) else labels
            for label in (label for label in sorted(wanted) if header.count(label) != labels.count(label)):
                raise LorelingoError(f"{name} must have one column headed {label!r}, as it had. Mend it, or delete it.")
            if header[: len(labels)] != labels:
                layout.columns, layout.roles = (
                    {part: header.index(labels[at]) for part, at in places.items() if cell(labels, at) in header}
                    for places in (layout.columns, layout.roles)
                )
            preamble[-1] = header
        return cls(grid, layout, preamble)

    @property
    def shape(self) -> Shape:
        return {"columns": self.layout.columns, "roles": self.layout.roles, "preamble": self.preamble}

    @property
    def labels(self) -> Row:
        return self.preamble[-1] if self.preamble else []

    def rows(self) -> Iterator[tuple[int, Row]]:
        """The data, with each row's place in the grid."""
        rows = islice(enumerate(self.grid.rows()), self.layout.header + 1, None)
        if self.layout.header >= 0 or not self.preamble:
            yield from rows
            return
        above = Counter(map(_cells, self.preamble))
        for number, row in rows:
            if above[cells := _cells(row)]:
                above[cells] -= 1
            else:
                yield number, row

    def describe(self, column: int) -> str:
        label = cell(self.labels, column).strip()
        return f"column {column + 1}" + (f" ({label[:40]})" if label else "")
