"""Glossary files: tables, JSON, `source=target` lines and TBX."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import Any

from lorelingo import languages, storage
from lorelingo.errors import LorelingoError
from lorelingo.formats import File, Reading, columns, grids, jsontext, tables
from lorelingo.formats.table import cell
from lorelingo.terms.glossary import Glossary, Term

FIELDS = (
    *("source", "target", "strength", "case_sensitive", "alternatives", "forbidden", "variants", "note"),
    *("part_of_speech", "forms"),
)

Row = tuple[str, Mapping[str, Any]]
"""Where an entry stands, and its fields."""

_YES = {"1", "true", "yes", "y", "x", "是", "はい", "○"}
_FORBIDDEN = re.compile(r"deprecated|superseded|forbidden|notRecommended", re.IGNORECASE)
_FORMULA = re.compile(r"'*[=+@\t\r-]")


@dataclass
class Loaded:
    terms: list[Term] = field(default_factory=list)
    places: list[str] = field(default_factory=list)
    skipped: list[tuple[str, str]] = field(default_factory=list)
    """The place and the reason."""

    @property
    def glossary(self) -> Glossary:
        return Glossary(self.terms)


def read(path: Path, reading: Reading | None = None) -> Loaded:
    file, reading = File.at(path), replace(reading or Reading(), columns={}, filling=False, glossary=True)
    if file.suffix in (".tbx", ".xml"):
        rows = _tbx(file, reading)
    elif file.suffix in (".json", ".jsonl"):
        rows = _json(file, reading)
    else:
        rows = _table(file, reading)
    loaded = from_rows(rows)
    if not loaded.terms:
        cause = f"{loaded.skipped[0][0]} has {loaded.skipped[0][1]}" if loaded.skipped else "it is empty"
        raise LorelingoError(f"{path.name} holds no term: {cause}.")
    return loaded


def from_rows(rows: Iterable[Row]) -> Loaded:
    loaded = Loaded()
    for place, fields in rows:
        source, targets = _word(fields.get("source")), fields.get("target")
        target, *others = _words(targets) or [""] if isinstance(targets, list) else [_word(targets)]
        if not source or not (target or fields.get("forbidden")):
            loaded.skipped.append((place, "no target" if source else "no source"))
            continue
        term = Term(source, target, tuple(others))
        if len(fields) > 2:
            term = Term(
                source,
                target,
                (*others, *_words(fields.get("alternatives"))),
                tuple(_words(fields.get("forbidden"))),
                _word(fields.get("case_sensitive")).lower() in _YES,
                "prefer" if _word(fields.get("strength")).lower().startswith("prefer") else "must",
                _word(fields.get("note")),
                tuple(_words(fields.get("variants"))),
                _word(fields.get("part_of_speech")),
                tuple(_words(fields.get("forms"))),
            )
        loaded.terms.append(term)
        loaded.places.append(place)
    return loaded


def _word(value: object) -> str:
    return "" if value is None or isinstance(value, dict | list) else str(value).strip()


def _words(value: object) -> list[str]:
    return [word for item in (value if isinstance(value, list) else _word(value).split("|")) if (word := _word(item))]


def _table(file: File, reading: Reading) -> Iterator[Row]:
    found = grids.open_grids(file, reading)
    if found and isinstance(found[0], grids.Delimited) and not found[0].separator:
        if any("=" in line for line in islice(file.lines(reading), columns.HEAD)):
            yield from _assignments(file, reading)
            return
        found = [grids.Delimited(file, reading, ",")]
    for grid, layout in tables.layouts(file, found, reading):
        if not layout.columns:
            continue
        target = layout.columns[reading.target or "target"]
        sources = [column for column in layout.columns.values() if column != target]
        roles = layout.roles or ({"note": 2} if max(layout.columns.values()) < 2 else {})
        for number, row in islice(enumerate(grid.rows(), 1), layout.header + 1, None):
            if not "".join(row).strip() or (row[0].startswith(("//", "# ")) and not cell(row, target)):
                continue
            if isinstance(grid, grids.Delimited):
                row = [text[1:] if text[:1] == "'" and _FORMULA.match(text) else text for text in row]
            extras = {name: text for name, column in roles.items() if (text := cell(row, column))}
            for source in [column for column in sources if cell(row, column)] or sources[:1]:
                yield (
                    f"row {number}",
                    {**extras, "source": cell(row, source), "target": cell(row, target)},
                )


def _assignments(file: File, reading: Reading) -> Iterator[Row]:
    for number, line in enumerate(file.lines(reading), 1):
        text, *note = re.split(r"(?:^|(?<!:))//", line, maxsplit=1)
        if text.strip() and not text.startswith("# "):
            source, _, target = text.partition("=")
            yield f"line {number}", {"source": source, "target": target, "note": "".join(note)}


def _json(file: File, reading: Reading) -> Iterator[Row]:
    if file.suffix == ".jsonl":
        root: Any = list(jsontext.parse_lines(file.lines(reading), file.name))
    else:
        root = jsontext.parse(file.text(reading), file.name)
    if isinstance(root, dict):
        wrapped = next(
            (root[name] for name in ("terms", "glossary", "entries") if isinstance(root.get(name), list | dict)), root
        )
        if isinstance(root := wrapped, dict):
            root = [
                {**value, "source": key} if isinstance(value, dict) else [key, value] for key, value in root.items()
            ]
    layouts: dict[tuple[str, ...], columns.Layout] = {}
    for number, item in enumerate(root if isinstance(root, list) else [], 1):
        if not isinstance(item, dict):
            yield (
                f"entry {number}",
                dict(zip(("source", "target", "note"), item if isinstance(item, list) else [item], strict=False)),
            )
            continue
        if (labels := tuple(item)) not in layouts:
            layouts[labels] = columns.with_roles(0, columns.assign(labels, reading), labels)
        layout, values = layouts[labels], list(item.values())
        fields = {name: values[index] for name, index in layout.roles.items()}
        texts = {language: values[index] for language, index in layout.columns.items()}
        target = texts.pop(reading.target or "target", None)
        for source in texts.values() or [None]:
            yield f"entry {number}", {**fields, "source": source, "target": target}


def _tbx(file: File, reading: Reading) -> Iterator[Row]:
    from lorelingo.formats import xmltext

    for number, concept in enumerate(xmltext.parse(file).iter("{*}termEntry", "{*}conceptEntry"), 1):
        sets = {
            xmltext.language_of(element) or str(n): element
            for n, element in enumerate(concept.iter("{*}langSet", "{*}langSec"))
        }
        codes = (
            [languages.closest(code, sets) for code in reading.languages]
            if reading.languages
            else [*sets, None, None][:2]
        )
        allowed, forbidden = _tbx_terms(sets.get(codes[-1] or ""))
        note = next((element.text for element in concept.iter("{*}descrip", "{*}note")), "")
        stated = (
            one
            for one in concept.iter("{*}termNote", "{*}partOfSpeech")
            if one.get("type", "partOfSpeech") == "partOfSpeech"
        )
        part_of_speech = next((element.text for element in stated), "")
        for code in [code for code in codes[:-1] if code] or [""]:
            source, *variants = [text for texts in _tbx_terms(sets.get(code)) for text in texts] or [""]
            fields = {"source": source, "target": allowed, "forbidden": forbidden, "variants": variants}
            yield f"entry {number}", fields | {"note": note, "part_of_speech": part_of_speech}


def _tbx_terms(language_set: Any) -> tuple[list[str], list[str]]:
    """The allowed terms, the preferred first, and the forbidden ones."""
    allowed: list[str] = []
    forbidden: list[str] = []
    for term in () if language_set is None else language_set.iter("{*}term"):
        notes = term.getparent().iter("{*}termNote", "{*}administrativeStatus", "{*}usageStatus")
        status = " ".join(
            note.get("type", "") if note.text == "true" else note.text or ""
            for note in notes
            if note.get("type") != "usageNote"
        )
        kept = forbidden if _FORBIDDEN.search(status) else allowed
        kept.insert(0 if "preferred" in status else len(kept), "".join(term.itertext()))
    return allowed, forbidden


def to_row(term: Term) -> list[str]:
    """Its cells, in the order of `FIELDS`."""
    lists = ("|".join(words) for words in (term.alternatives, term.forbidden, term.variants))
    return [
        term.source,
        term.target,
        term.strength,
        "yes" * term.case_sensitive,
        *lists,
        term.note,
        term.part_of_speech,
        "|".join(term.forms),
    ]


def to_json(terms: Iterable[Term]) -> str:
    plain = asdict(Term("", ""))
    entries = [
        {name: value for name, value in asdict(term).items() if value != plain[name] or name == "target"}
        for term in terms
    ]
    return "[\n" + ",\n".join(json.dumps(entry, ensure_ascii=False) for entry in entries) + "\n]\n"


def write(terms: Iterable[Term], path: Path) -> None:
    """In CSV and TSV, an apostrophe stands before a cell that a spreadsheet would run. `read` takes it off again."""
    suffix = path.suffix.lower()
    if suffix == ".json":
        storage.write_file(path, to_json(terms))
    elif suffix == ".xlsx":
        from lorelingo.formats.workbooks import new_workbook

        storage.write_file(path, new_workbook(FIELDS, map(to_row, terms)))
    elif suffix in (".csv", ".tsv", ".txt"):
        text = io.StringIO()
        rows = (["'" + text if _FORMULA.match(text) else text for text in to_row(term)] for term in terms)
        csv.writer(text, delimiter="," if suffix == ".csv" else "\t", lineterminator="\n").writerows([FIELDS, *rows])
        storage.write_file(path, text.getvalue().encode("utf-8-sig" if suffix == ".csv" else "utf-8"))
    else:
        raise LorelingoError(f"A glossary is written as .tsv, .csv, .xlsx or .json, not as {path.name}.")
