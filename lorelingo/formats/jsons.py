"""JSON and JSON Lines: records keyed by language, lists of pairs, maps from source to target, and string tables."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple

from lorelingo import languages
from lorelingo.errors import LorelingoError
from lorelingo.formats import columns
from lorelingo.formats.document import Document, Entry, Reading, Shape, Skip
from lorelingo.formats.files import File, Splice, spliced
from lorelingo.formats.jsontext import JsonText, Path, parse

MAX_DEPTH = 50
_MESSAGE_KEYS = ("message", "defaultMessage")
"""In WebExtension and FormatJS files, an object with one of these is one message, and the rest of it is about that."""
_ABOUT_A_MESSAGE = {"description", "placeholders", "id", "comment", "context", "meaning"}
_SETTING_KEYS = ("id", "key", "type", "$schema")
_LOWER_CASE_PATH = re.compile(r"[a-z]+(?:/[a-z]+)+")


class Slot(NamedTuple):
    entry: Entry
    path: Path
    """Where its translation goes."""


def read(file: File, reading: Reading, language: str | None, shape: Shape) -> Document:
    if file.suffix in (".jsonl", ".ndjson"):
        return JsonLines(file, reading)
    return Json(file, reading, language, shape)


class Records:
    """Reads `{"en": …, "de": …, "terms": {…}}`, whatever the spelling of its keys."""

    def __init__(self, reading: Reading) -> None:
        self.reading = reading
        self.fields = lru_cache(maxsize=256)(self._fields)

    def _fields(self, labels: tuple[str, ...]) -> tuple[dict[str, str], dict[str, str]]:
        """The key of each language, and of each role."""
        wanted = self.reading.languages
        short = [
            label if len(labels) < 12 or columns.role(label) or languages.spelled(label, wanted) else ""
            for label in labels
        ]
        layout = columns.with_roles(0, columns.assign(short, self.reading), labels)
        return {code: labels[at] for code, at in layout.columns.items()}, {
            role: labels[at] for role, at in layout.roles.items()
        }

    def entry(self, key: str, row: Mapping[str, Any]) -> Entry | None:
        fields, roles = self.fields(tuple(row))
        if not any(isinstance(row[fields[source]], str) for source in self.reading.sources if source in fields):
            return None
        texts = {language: _text(row[label]) for language, label in fields.items()}
        terms = row.get("terms") or {}
        if not isinstance(terms, dict) or not all(isinstance(target, str) for target in terms.values()):
            raise LorelingoError(f'The terms of {key} are not of the form {{"source": "target"}}.')
        return Entry(key, texts, _text(row[roles["group"]]) if "group" in roles else "", terms)

    def slots(self, node: Any, path: Path) -> list[Slot]:
        """Of each record at any depth."""
        target, slots = self.reading.target, []
        for place, row in _walk(node, path):
            if not isinstance(row, dict) or not (entry := self.entry(_key(place), row)):
                continue
            fields, roles = self.fields(tuple(row))
            spellings = (languages.spelled(label, self.reading.languages) for label in fields.values())
            if target in fields or "source" in fields.values() or any(spellings):
                if self.reading.filling:
                    entry.name = _text(row[roles["key"]]) if "key" in roles else _name(place[len(path) :])
                    entry.context = "\t".join(_text(row[label]) for label in row if label not in fields.values())
                # `id` may be taken by a key, where Indonesian is the target.
                label = fields.get(target) or (languages.name(target) if target in row else target)
                slots.append(Slot(entry, (*place, label)))
        return slots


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


def _name(path: Path) -> str:
    """A place in a list is no name."""
    return "" if any(isinstance(step, int) for step in path) else _key(path)


def _pair(key: str, row: list[str], places: Mapping[str, int], path: Path) -> Slot:
    return Slot(Entry(key, {code: row[at] for code, at in places.items() if at < len(row)}), path)


class Json(Document):
    def __init__(self, file: File, reading: Reading, language: str | None, shape: Shape) -> None:
        super().__init__(file, reading, language)
        self._records, self._text = Records(reading), file.text(reading)
        self._root = parse(self._text, file.name)
        self._columns = shape["columns"] if shape else None
        kinds: dict[str, Callable[[], list[Slot]]] = {
            "trees": lambda: self._trees(is_known=bool(shape)),
            "records": lambda: self._records.slots(self._root, ()),
            "pairs": self._pairs,
            "map": lambda: self._map(is_known=bool(shape)),
            "strings": self._string_table,
        }
        for kind in [shape["kind"]] if shape else ["strings"] if language else kinds:
            self._slots = kinds[kind]()
            if self._slots:
                break
        self.shape = {"kind": kind, "columns": self._columns}

    def _string_table(self) -> list[Slot]:
        own = self.language = self.language or self.reading.sources[0]
        messages = {path for path, node in _walk(self._root) if isinstance(node, dict) and _is_message(node)}
        slots = []
        for path, text in _strings(self._root).items():
            is_aside = any(path[:n] in messages and path[n] not in _MESSAGE_KEYS for n in range(len(path)))
            skip = Skip.NO_MESSAGE if is_aside else Skip.INTERNAL if _is_internal(path, text) else None
            context = _key(tuple(step for step in path if isinstance(step, str)))
            slots.append(Slot(Entry(_key(path), {own: text}, name=_name(path), context=context, skip=skip), path))
        return slots

    def _trees(self, is_known: bool) -> list[Slot]:
        """`{"en": {…}, "de": {…}}`"""
        root, target = self._root, self.reading.target
        if not isinstance(root, dict) or not all(
            is_known or (languages.spelled(name, self.reading.languages) and isinstance(tree, dict | list))
            for name, tree in root.items()
        ):
            return []
        self._labels = self._records.fields(tuple(root))[0]
        tables = {language: _strings(root[label]) for language, label in self._labels.items()}
        slots = []
        for path, source in tables.get(self.reading.sources[0], {}).items():
            texts = {language: table.get(path, "") for language, table in tables.items()}
            entry = Entry(
                _key(path), texts, name=_name(path), skip=Skip.INTERNAL if _is_internal(path, source) else None
            )
            slots.append(Slot(entry, (self._labels.get(target, target), *path)))
        return slots

    def _pairs(self) -> list[Slot]:
        root = self._root
        if not isinstance(root, list) or not root or not all(isinstance(row, list) for row in root):
            return []
        rows = [list(map(_text, row)) for row in root]
        if not self._columns:
            layout = columns.find(rows[: columns.HEAD], self.reading)
            self._columns = layout.header, layout.columns
        header, places = self._columns
        below = islice(enumerate(rows), header + 1, None) if places else ()
        return [_pair(str(n), row, places, (n, places[self.reading.target])) for n, row in below]

    def _map(self, is_known: bool) -> list[Slot]:
        """`{"source text": "target text"}`, told from a string table by keys that are in the source language."""
        root = self._root
        source, target = self.reading.sources[0], self.reading.target
        if not isinstance(root, dict):
            return []
        slots = [Slot(Entry(key, {source: key, target: _text(value)}), (key,)) for key, value in root.items()]
        if is_known or not all(isinstance(value, str | None) for value in root.values()):
            return slots if is_known else []
        keys, values = "\n".join(root), "\n".join(filter(None, root.values()))
        worded = languages.is_cjk(source) or 2 * sum(" " in key for key in root) > len(root)
        translated = languages.resemblance(values, target) > languages.resemblance(values, source)
        return slots if languages.resemblance(keys, source) >= 0.4 and (worded or translated or not values) else []

    def entries(self) -> Iterator[Entry]:
        return (slot.entry for slot in self._slots)

    def write(self, texts: Mapping[str, str], source: Document | None) -> bytes:
        own, other = JsonText(self._text), source if isinstance(source, Json) else self
        likeness = own if other is self else JsonText(other._text)

        def model(path: Path) -> tuple[JsonText, Path]:
            if self.shape["kind"] == "trees":
                return own, (self._labels[self.reading.sources[0]], *path[1:])
            return likeness, path

        paths = {slot.entry.key: slot.path for slot in [*other._slots, *self._slots]}
        splices = own.splices({path: texts[key] for key, path in paths.items() if key in texts}, model)
        return self.file.splice(splices, self.reading)


def _is_message(node: Mapping[str, Any]) -> bool:
    texts = [key for key in _MESSAGE_KEYS if isinstance(node.get(key), str)]
    return len(texts) == 1 and node.keys() - texts <= _ABOUT_A_MESSAGE


def _is_internal(path: Path, text: str) -> bool:
    """`"type": "weapon"` and `ui/icon.png` are settings. `"type": "Type"` and `On/Off` are labels."""
    if str(path[0]).startswith("@"):  # Flutter's notes
        return True
    if path[-1] in _SETTING_KEYS and text.isascii() and " " not in text:
        return text != str(path[-1]).title()
    is_choice = "/" in text and text.replace("/", "").isalpha() and not _LOWER_CASE_PATH.fullmatch(text)
    return columns.is_id(text) and not is_choice


class JsonLines(Document):
    def __init__(self, file: File, reading: Reading) -> None:
        super().__init__(file, reading)
        self._records = Records(reading)

    def _slots(self, number: int, row: Any) -> list[Slot]:
        key, codes = f"line {number}", self.reading.languages
        if isinstance(row, list) and len(row) == len(codes):
            places = {code: at for at, code in enumerate(codes)}
            return [_pair(key, list(map(_text, row)), places, (key, len(row) - 1))]
        return self._records.slots(row, (key,))

    def _rows(self) -> Iterator[tuple[int, str, Any, list[Slot]]]:
        """Each line's place in the text, its text, its value and its slots."""
        start = 0
        for number, line in enumerate(self.file.lines(self.reading), 1):
            if line.strip():
                row = parse(line, f"{self.file.name}, line {number},")
                yield start, line, row, self._slots(number, row)
            start += len(line)

    def entries(self) -> Iterator[Entry]:
        found, first = False, None
        for _, _, row, slots in self._rows():
            first, found = first or [row], found or bool(slots)
            yield from (slot.entry for slot in slots)
        if first and not found:
            keys = ", ".join(str(name) for name, _ in _children(first[0]))
            raise columns.NoColumns(
                f"{self.file.name} has no key for {self.reading.sources[0]}. Its keys are: {keys[:200]}. "
                "Name them with --columns."
            )

    def write(self, texts: Mapping[str, str], source: Document | None) -> bytes:
        splices = []
        for start, line, _, slots in self._rows():
            if new := {slot.path[1:]: texts[slot.entry.key] for slot in slots if slot.entry.key in texts}:
                splices.append(Splice(start, start + len(line), spliced(line, JsonText(line).splices(new))))
        return self.file.splice(splices, self.reading)
