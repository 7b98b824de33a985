"""The review workbook: drafts out, corrections in. Its language columns hold only what people wrote."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from lorelingo import languages, storage
from lorelingo.errors import LorelingoError
from lorelingo.formats import Entry, File, Reading, grids
from lorelingo.translator import flags

_MOST_ROWS, _LONGEST_CELL = 1_048_575, 32_767


@dataclass
class Row:
    file: str
    key: str
    texts: Mapping[str, str]
    draft: str = ""
    correction: str = ""
    flags: list[str] = field(default_factory=list)
    confidence: float = 1.0
    note: str = ""

    @property
    def doubt(self) -> float:
        return flags.doubt(self.flags, self.confidence) - bool(self.correction and not self.flags)


class Correction(NamedTuple):
    source: str
    text: str
    new: bool = True
    """False if it stands in the workbook as `fill` wrote it."""


Corrections = dict[str, dict[str, Correction]]
"""By file and key."""


def _seal(text: str) -> str:
    """Tells whether a person has changed a cell, whatever a spreadsheet does to its spaces."""
    return storage.digest("".join(text[: _LONGEST_CELL // 8].split()))[:8]


def write(path: Path, rows: list[Row], reading: Reading) -> None:
    header = ["file", "key", *reading.sources, "draft", reading.target, "flags", "note", "seal"]
    cells = (
        [
            row.file,
            row.key,
            *(row.texts.get(code, "") for code in reading.sources),
            row.draft,
            row.correction,
            ", ".join(row.flags),
            row.note,
            f"{_seal(row.draft)} {_seal(row.correction)}",
        ]
        for row in rows[:_MOST_ROWS]
    )
    widths = [18, 18, *[50] * (len(reading.sources) + 2), 22, 30, 4]
    storage.write_file(path, grids.new_workbook(header, cells, widths))


def read(path: Path, reading: Reading) -> Corrections:
    """A correction goes in the target language's column. A draft that was typed over counts too."""
    found: Corrections = defaultdict(dict)
    for grid in grids.open_grids(File.at(path), reading)[:1] if path.is_file() else ():
        header, *rows = grid.rows()
        if missing := {"file", "key", reading.target} - set(header):
            raise LorelingoError(
                f"{path.name} has lost its column {min(missing)!r}. Put it back, or move the file away."
            )
        sources = [label for label in header if languages.spelled(label) and label != reading.target]
        for cells in (dict(zip(header, row, strict=False)) for row in rows):
            draft, text = cells.get("draft", ""), cells.get(reading.target, "")
            draft_seal, _, text_seal = cells.get("seal", "").partition(" ")
            new = bool(text.strip()) and _seal(text) != text_seal
            if not new and draft.strip() and draft_seal and _seal(draft) != draft_seal:
                text, new = draft, True
            if text.strip():
                source = Entry("", cells).source(sources or reading.sources)
                found[cells.get("file", "")][cells.get("key", "")] = Correction(source, text, new)
    return found
