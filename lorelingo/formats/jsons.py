"""JSON and JSON Lines: records keyed by language, lists of pairs, maps from source to target, and string tables."""

import json
import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple

from lorelingo import languages
from lorelingo.errors import LorelingoError
from lorelingo.formats import columns
from lorelingo.formats.document import Document, Entry, Reading
from lorelingo.formats.files import File

Path = tuple[str | int, ...]
MAX_DEPTH = 50


class Slot(NamedTuple):
    entry: Entry
    path: Path
    """Where its translation goes."""


def read(file: File, reading: Reading, language: str | None) -> Document:
    return (Json if file.suffix == ".json" else JsonLines)(file, reading, language)


def parse(text: str, where: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise LorelingoError(f"{where} is not valid JSON: {error}.") from error


def parse_lines(lines: Iterator[str], name: str) -> Iterator[Any]:
    return (parse(line, f"{name}, line {number},") for number, line in enumerate(lines, 1) if line.strip())


class Records:
    """Reads `{"en": …, "de": …, "terms": {…}}`, whatever the spelling of its keys."""

    def __init__(self, reading: Reading) -> None:
        self.reading = reading
        self.fields = lru_cache(maxsize=256)(self._fields)

    def _fields(self, labels: tuple[str, ...]) -> tuple[dict[str, str], str | None]:
        """The key of each language, and of the group."""
        short = [
            label if columns.role(label) or languages.spelled(label) or len(labels) < 12 else "" for label in labels
        ]
        layout = columns.with_roles(0, columns.assign(short, self.reading), labels)
        group = labels[layout.roles["group"]] if "group" in layout.roles else None
        return {language: labels[index] for language, index in layout.columns.items()}, group

    def entry(self, key: str, row: Mapping[str, Any]) -> Entry | None:
        fields, group = self.fields(tuple(row))
        if not any(isinstance(row[fields[source]], str) for source in self.reading.sources if source in fields):
            return None
        texts = {language: _text(row[label]) for language, label in fields.items()}
        terms = row.get("terms") or {}
        if not isinstance(terms, dict) or not all(isinstance(target, str) for target in terms.values()):
            raise LorelingoError(f'The terms of {key} are not of the form {{"source": "target"}}.')
        return Entry(key, texts, _text(row[group]) if group else "", terms)


def _text(value: object) -> str:
    return "" if value is None or isinstance(value, dict | list) else str(value)


def _children(node: Any) -> Iterator[tuple[Any, Any]]:
    return iter(node.items()) if isinstance(node, dict) else enumerate(node if isinstance(node, list) else ())


def _walk(node: Any, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    if len(path) > MAX_DEPTH:
        raise LorelingoError(f"The JSON is nested more than {MAX_DEPTH} deep.")
    yield path, node
    for name, child in _children(node):
        yield from _walk(child, (*path, name))


def _key(path: Path) -> str:
    return "/".join(str(part).replace("~", "~0").replace("/", "~1") for part in path)


def _strings(root: Any) -> dict[Path, str]:
    return {path: node for path, node in _walk(root) if isinstance(node, str) and path}


def _has(node: Any, name: Any) -> bool:
    return name in node if isinstance(node, dict) else isinstance(name, int) and name < len(node)


def _put(root: Any, path: tuple[Any, ...], text: str, model: Any) -> None:
    """Set a string. What is missing on the way is copied from `model`, which has the same shape."""
    node = root
    for depth, name in enumerate(path):
        last = depth == len(path) - 1
        if isinstance(node, list) and isinstance(name, int):
            node.extend(model[len(node) : name + 1] if isinstance(model, list) else [])
            node.extend([""] * (name + 1 - len(node)))
        model = model[name] if isinstance(model, dict | list) and _has(model, name) else None
        if last:
            node[name] = text
        elif not _has(node, name) or not isinstance(node[name], dict | list):
            node[name] = [] if isinstance(path[depth + 1], int) else {}
        node = node[name]


class Json(Document):
    def __init__(self, file: File, reading: Reading, language: str | None) -> None:
        super().__init__(file, reading, language)
        self._records = Records(reading)
        self._open()

    def _open(self) -> None:
        self.root = parse(self.file.text(self.reading), self.file.name)
        self._slots = [] if self.language else self._both_sides(self.root)
        if not self._slots:
            own = self.language = self.language or self.reading.sources[0]
            strings = _strings(self.root).items()
            self._slots = [
                Slot(Entry(_key(path), {own: text}, internal=_is_internal(path, text)), path) for path, text in strings
            ]

    def _both_sides(self, root: Any) -> list[Slot]:
        return self._trees(root) or self._rows(root, ()) or self._pairs(root) or self._map(root)

    def _rows(self, node: Any, path: Path) -> list[Slot]:
        target, slots = self.reading.target, []
        for place, row in _walk(node, path):
            if isinstance(row, dict) and (entry := self._records.entry(_key(place), row)):
                fields = self._records.fields(tuple(row))[0]
                if target in fields or any(languages.spelled(label) or label == "source" for label in fields.values()):
                    slots.append(Slot(entry, (*place, fields.get(target, target))))
        return slots

    def _trees(self, root: Any) -> list[Slot]:
        """`{"en": {…}, "de": {…}}`"""
        if not isinstance(root, dict) or not all(
            languages.spelled(name) and isinstance(tree, dict | list) for name, tree in root.items()
        ):
            return []
        fields = self._records.fields(tuple(root))[0]
        tables = {language: _strings(root[label]) for language, label in fields.items()}
        label = fields.get(self.reading.target, self.reading.target)
        return [
            Slot(
                Entry(_key(path), {language: table.get(path, "") for language, table in tables.items()}), (label, *path)
            )
            for path in tables.get(self.reading.sources[0], ())
        ]

    def _pairs(self, root: Any) -> list[Slot]:
        if not isinstance(root, list) or not root or not all(isinstance(row, list) for row in root):
            return []
        rows = [list(map(_text, row)) for row in root]
        layout = columns.find(rows[: columns.HEAD], self.reading)
        return (
            [
                Slot(
                    Entry(str(n), {code: row[at] for code, at in layout.columns.items() if at < len(row)}),
                    (n, layout.columns[self.reading.target]),
                )
                for n, row in islice(enumerate(rows), layout.header + 1, None)
            ]
            if layout.columns
            else []
        )

    def _map(self, root: Any) -> list[Slot]:
        """`{"source text": "target text"}`, told from a string table by keys that are in the source language."""
        if not isinstance(root, dict) or not root or not all(isinstance(value, str | None) for value in root.values()):
            return []
        source, target = self.reading.sources[0], self.reading.target
        keys, values = "\n".join(root), "\n".join(filter(None, root.values()))
        worded = languages.is_cjk(source) or 2 * sum(" " in key for key in root) > len(root)
        translated = languages.resemblance(values, target) > languages.resemblance(values, source)
        if languages.resemblance(keys, source) < 0.4 or not (worded or translated or not values):
            return []
        return [Slot(Entry(key, {source: key, target: value or ""}), (key,)) for key, value in root.items()]

    def entries(self) -> Iterator[Entry]:
        return (slot.entry for slot in self._slots)

    def write(self, texts: Mapping[str, str], source: Document | None) -> bytes:
        other = source._slots if isinstance(source, Json) else []
        for key, path in {slot.entry.key: slot.path for slot in [*other, *self._slots]}.items():
            if key in texts:
                _put(self.root, path, texts[key], source.root if isinstance(source, Json) else None)
        original = self.file.text(self.reading)
        indent = re.match(r"\s*[\[{]\r?\n([ \t]*)", original)
        text = _dump(self.root, original, indent[1] if indent else None).replace("\n", self.file.line_end(self.reading))
        return self.file.encode(text + original[len(original.rstrip()) :], self.reading)


def _is_internal(path: Path, text: str) -> bool:
    return path[-1] in ("id", "key", "type", "$schema") or str(path[0]).startswith("@") or columns.is_id(text)


def _dump(root: Any, original: str, indent: str | None = None) -> str:
    tight = indent is None and '": ' not in original and '":' in original
    escaped = original.isascii() and "\\u" in original
    return json.dumps(root, ensure_ascii=escaped, indent=indent, separators=(",", ":") if tight else None)


class JsonLines(Json):
    def _open(self) -> None:
        self.language = None

    def _line(self, number: int, line: str) -> tuple[Any, list[Slot]]:
        if not line.strip():
            return None, []
        root = {f"line {number}": (row := parse(line, f"{self.file.name}, line {number},"))}
        if isinstance(row, list) and len(row) == len(self.reading.languages):
            entry = Entry(f"line {number}", dict(zip(self.reading.languages, map(_text, row), strict=True)))
            return root, [Slot(entry, (entry.key, len(row) - 1))]
        return root, self._rows(row, (f"line {number}",))

    def entries(self) -> Iterator[Entry]:
        found, first = False, None
        for number, line in enumerate(self.file.lines(self.reading), 1):
            root, slots = self._line(number, line)
            first = first or root
            found = found or bool(slots)
            yield from (slot.entry for slot in slots)
        if first and not found:
            keys = ", ".join(str(name) for name, _ in _children(next(iter(first.values()))))
            raise columns.NoColumns(
                f"{self.file.name} has no key for {self.reading.sources[0]}. Its keys are: {keys[:200]}. "
                "Name them with --columns."
            )

    def write(self, texts: Mapping[str, str], source: Document | None) -> bytes:
        lines = []
        for number, line in enumerate(self.file.lines(self.reading), 1):
            root, slots = self._line(number, line)
            for slot in (slots := [slot for slot in slots if slot.entry.key in texts]):
                _put(root, slot.path, texts[slot.entry.key], None)
            lines.append(_dump(root[f"line {number}"], line) + line[len(line.rstrip()) :] if slots else line)
        return self.file.encode("".join(lines), self.reading)
