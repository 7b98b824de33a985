"""JSON and JSON Lines: records keyed by language, lists of pairs, maps from source to target, and string tables."""

from collections.abc import Iterator, Mapping
from functools import cached_property, lru_cache
from itertools import islice
from typing import Any, NamedTuple

from lorelingo import languages
from lorelingo.errors import LorelingoError
from lorelingo.formats import columns
from lorelingo.formats.document import Document, Entry, Reading, Shape, Skip
from lorelingo.formats.files import File, Splice, spliced
from lorelingo.formats.jsonstrings import Strings, key_of, name_of, walk
from lorelingo.formats.jsontext import JsonText, Path, parse


class Slot(NamedTuple):
    entry: Entry
    path: Path
    """Where its translation goes."""


def read(file: File, reading: Reading, language: str | None, shape: Shape) -> Document:
    if file.suffix in (".jsonl", ".ndjson"):
        return JsonLines(file, reading)
    root, kind = parse(file.text(reading), file.name), shape and shape["kind"]
    if language or kind == "strings":
        return StringTable(file, reading, language or reading.sources[0], Strings(root))
    if isinstance(root, dict) and kind in (None, "trees"):
        labels = Records(reading).fields(tuple(root))[0]
        by_language = (
            languages.spelled(name, reading.languages) and isinstance(root[name], dict | list) for name in root
        )
        if reading.sources[0] in labels and (kind or all(by_language)):
            return Trees(file, reading, root, labels)
    if (rows := _rows(file, reading, root, shape)) or not kind:
        return rows or StringTable(file, reading, reading.sources[0], Strings(root))
    raise LorelingoError(f"{file.name} no longer has the structure that it was written with.")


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
        for place, labels, row in walk(node, path):
            if not isinstance(row, dict) or not (entry := self.entry(key_of(place), row)):
                continue
            fields, roles = self.fields(tuple(row))
            spellings = (languages.spelled(label, self.reading.languages) for label in fields.values())
            if target in fields or "source" in fields.values() or any(spellings):
                if self.reading.filling:
                    entry.name = _text(row[roles["key"]]) if "key" in roles else name_of(labels)
                    entry.context = "\t".join(_text(row[label]) for label in row if label not in fields.values())
                # `id` may be taken by a key, where Indonesian is the target.
                label = fields.get(target) or (languages.name(target) if target in row else target)
                slots.append(_slot(entry, (*place, label), row.get(label)))
        return slots


def _text(value: object) -> str:
    return "" if value is None or isinstance(value, dict | list) else str(value)


def _slot(entry: Entry, path: Path, held: object) -> Slot:
    """`held` is the value that is there now."""
    entry.skip = Skip.STRUCTURE if held and isinstance(held, dict | list) else None
    return Slot(entry, path)


def _pair(key: str, row: list[Any], places: Mapping[str, int], path: Path) -> Slot:
    entry = Entry(key, {code: _text(row[at]) for code, at in places.items() if at < len(row)})
    return _slot(entry, path, dict(enumerate(row)).get(int(path[-1])))


def _rows(file: File, reading: Reading, root: Any, shape: Shape) -> Document | None:
    """The file as rows that each hold both sides, if it is such."""
    source, target, kind = reading.sources[0], reading.target, shape and shape["kind"]
    if kind in (None, "records") and ((slots := Records(reading).slots(root, ())) or kind):
        return Rows(file, reading, slots, {"kind": "records"})
    if kind in (None, "pairs") and isinstance(root, list) and root and all(isinstance(row, list) for row in root):
        if not shape:
            layout = columns.find([list(map(_text, row)) for row in root[: columns.HEAD]], reading)
            shape = {"kind": "pairs", "header": layout.header, "columns": layout.columns}
        below = islice(enumerate(root), shape["header"] + 1, None) if (places := shape["columns"]) else ()
        return Rows(file, reading, [_pair(str(n), row, places, (n, places[target])) for n, row in below], shape)
    if isinstance(root, dict) and (kind == "map" or (not kind and _is_map(root, source, target))):
        slots = [_slot(Entry(key, {source: key, target: _text(value)}), (key,), value) for key, value in root.items()]
        return Rows(file, reading, slots, {"kind": "map"})
    return None


def _is_map(root: dict[str, Any], source: str, target: str) -> bool:
    """`{"source text": "target text"}`, told from a string table by keys that are in the source language."""
    if not root or not all(isinstance(value, str | None) for value in root.values()):
        return False
    keys, values = "\n".join(root), "\n".join(filter(None, root.values()))
    worded = languages.is_cjk(source) or 2 * sum(" " in key for key in root) > len(root)
    translated = languages.resemblance(values, target) > languages.resemblance(values, source)
    return languages.resemblance(keys, source) >= 0.4 and (worded or translated or not values)


class Rows(Document):
    def __init__(self, file: File, reading: Reading, slots: list[Slot], shape: Shape) -> None:
        super().__init__(file, reading)
        self._slots, self.shape = slots, shape

    def entries(self) -> Iterator[Entry]:
        return (slot.entry for slot in self._slots)

    def write(self, texts: Mapping[str, str], source: Document | None) -> bytes:
        new = {slot.path: texts[slot.entry.key] for slot in self._slots if slot.entry.key in texts}
        return self.file.splice(JsonText(self.file.text(self.reading)).splices(new), self.reading)


class StringTable(Document):
    """One language's strings, nested in any way."""

    def __init__(self, file: File, reading: Reading, language: str | None, own: Strings) -> None:
        super().__init__(file, reading, language)
        self.shape, self._own = {"kind": "strings"}, own
        self._model, self._model_file = own, file
        """The source's strings, in whose likeness the missing ones are added."""

    def entries(self) -> Iterator[Entry]:
        return (entry for _, entry in self._own.entries(self.language or ""))

    def follow(self, source: Document) -> Document:
        if isinstance(source, StringTable):
            self._model, self._model_file = source._own, source.file
        return self

    @cached_property
    def _labels(self) -> dict[str, Path]:
        return {key_of(labels): labels for labels in self._model.texts}

    def obstacle(self, key: str) -> Skip | None:
        return None if key not in self._labels or self._own.has_room(self._labels[key], self._model) else Skip.STRUCTURE

    def write(self, texts: Mapping[str, str], source: Document | None) -> bytes:
        own, likeness = (JsonText(file.text(self.reading)) for file in (self.file, self._model_file))
        new = {self._own.place(labels, self._model): texts[key] for key, labels in self._labels.items() if key in texts}
        origins = self._own.origins

        def model(path: Path) -> tuple[JsonText, Path]:
            return likeness, origins[path] if path in origins else (*origins[path[:-1]], path[-1])

        return self.file.splice(own.splices(new, model), self.reading)


class Trees(StringTable):
    """`{"en": {…}, "de": {…}}`"""

    def __init__(self, file: File, reading: Reading, root: dict[str, Any], labels: dict[str, str]) -> None:
        self._tables = {code: Strings(root[label], (label,)) for code, label in labels.items()}
        own = self._tables.get(reading.target) or Strings(None, (reading.target,))
        super().__init__(file, reading, None, own)
        self.shape, self._model = {"kind": "trees"}, self._tables[reading.sources[0]]

    def entries(self) -> Iterator[Entry]:
        for labels, entry in self._model.entries(self.reading.sources[0]):
            entry.texts = {code: table.texts.get(labels, "") for code, table in self._tables.items()}
            entry.skip = self.obstacle(entry.key) or entry.skip
            yield entry


class JsonLines(Document):
    def __init__(self, file: File, reading: Reading) -> None:
        super().__init__(file, reading)
        self._records = Records(reading)

    def _slots(self, number: int, row: Any) -> list[Slot]:
        key, codes = f"line {number}", self.reading.languages
        if isinstance(row, list) and len(row) == len(codes):
            places = {code: at for at, code in enumerate(codes)}
            return [_pair(key, row, places, (key, len(row) - 1))]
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
            keys = ", ".join(first[0]) if isinstance(first[0], dict) else "none"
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
