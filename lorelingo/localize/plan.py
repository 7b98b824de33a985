"""Decides, for each entry of one file, whose translation it gets: the input's, a person's edit, or a draft."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from lorelingo import formats
from lorelingo.errors import LorelingoError
from lorelingo.formats import Entry, File, Reading, trees
from lorelingo.formats.document import Human
from lorelingo.localize.journal import Record, Records, mark
from lorelingo.localize.review import Correction, Row
from lorelingo.markup import Markup


class Plan:
    def __init__(self, name: str, bundle: trees.Bundle, reading: Reading, markup: Markup) -> None:
        self.name, self.bundle, self.reading, self.markup = name, bundle, reading, markup
        self.texts: dict[str, str] = {}
        """What goes into the file, by key."""
        self.records: Records = {}
        self.rows: dict[str, Row] = {}
        """What a person may want to look at."""
        self.missing: list[Entry] = []

    def make(
        self, known: Records | None, earlier: File | None, corrections: Mapping[str, Correction]
    ) -> Iterator[tuple[str, str]]:
        """Yields each source with its human translation. `earlier` is the file as the output holds it now."""
        documents = self.bundle.open(self.reading)
        first = next(iter(documents.values()))
        entries = list(trees.join(documents)) if set(documents) != {self.reading.target} else []
        old = dict(known or {})
        held = self._harvest(old, entries, earlier, self.reading.target if first.language else None, known is None)
        refused = self._correct(old, corrections)
        moved = {record.source: record.edit for record in old.values() if record.edit}
        for entry in entries:
            source = entry.source(self.reading.sources)
            if entry.internal or not source:
                if self.reading.target in documents and self.reading.target not in entry.texts:
                    self.texts[entry.key] = source
                continue
            given = entry.texts.get(self.reading.target, "")
            record = self._decide(entry, source, given, old.pop(entry.key, None), moved)
            record.written += held.get(entry.key, ())
            if entry.key in refused:
                row = self._row(entry)
                row.correction, row.note = refused[entry.key], "Not used: its codes differ from the source's."
                row.flags.append("broken_markup")
            if record.edit or (given.strip() and not entry.locked and not record.drafted):
                yield source, record.edit or given
        self.records |= {key: record for key, record in old.items() if record.edit}  # the row may come back

    def _harvest(
        self, old: Records, entries: list[Entry], earlier: File | None, language: str | None, foreign: bool
    ) -> dict[str, list[int]]:
        """Note in `old` what people have changed in the output. Returns the marks of all that it holds."""
        if not earlier:
            return {}
        target, sources = self.reading.target, self.reading.sources
        # The output is UTF-8 wherever the input's encoding could not hold it, so that encoding is not assumed.
        document = formats.open_document(earlier, replace(self.reading, encoding=None), language)
        current = {entry.key: entry for entry in entries}
        held = {}
        for entry in document.entries():
            text, now = entry.texts.get(target, ""), current.get(entry.key)
            if foreign and entries:
                source = now.source(sources) if now else ""
                stated = entry.source(sources[:1])
                if text.strip() and (not now or (stated and stated not in now.texts.values())):
                    raise LorelingoError(f"The output holds a {self.name} that `fill` did not write. Choose another.")
                if now and source:
                    given = mark(now.texts.get(target, ""))
                    old[entry.key] = Record(mark(source), given, [given, mark(source)])
            if text.strip() and (record := old.get(entry.key)):
                held[entry.key] = [mark(text)]
                accepted = document.marks_drafts and record.drafted and not entry.locked and len(record.written) == 1
                if accepted or mark(text) not in record.written:
                    record.edit, record.note = text, ""
        return held

    def _correct(self, old: Records, corrections: Mapping[str, Correction]) -> dict[str, str]:
        """Returns the corrections that would break the game."""
        refused = {}
        for key, (source, text, new) in corrections.items():
            record = old.setdefault(key, Record(mark(source)))
            if not new and record.edit:
                continue
            if not self.markup.same_codes(source, text):
                refused[key] = text
            elif record.source == mark(source):
                record.edit, record.note = text, ""
            else:
                record.note = f"Before the source changed: {text}"
        return refused

    def _decide(self, entry: Entry, source: str, given: str, old: Record | None, moved: Mapping[int, str]) -> Record:
        record = self.records[entry.key] = Record(mark(source), mark(given))
        is_ours = bool(old and given and record.given in old.written and (old.drafted or old.edit))
        wanted = not given.strip() and not entry.locked
        if old and old.source == record.source:
            record.note, record.drafted = old.note, is_ours and not old.edit
            if wanted or is_ours or old.given == record.given:
                record.edit = old.edit
        elif wanted and record.source in moved:
            record.edit = moved[record.source]
        elif old:
            wanted = wanted or (is_ours and old.drafted and not old.edit)
            if old.edit or (not wanted and old.given == record.given and not entry.key.startswith(("row ", "line "))):
                record.note = f"Before the source changed: {old.edit or given}"
        if record.edit:
            self.texts[entry.key] = Human(record.edit)
            self._row(entry).correction = record.edit
        elif wanted:
            record.drafted = True
            self.missing.append(entry)
        if record.note:
            row = self._row(entry)
            row.note, row.draft = record.note, given
            row.flags.append("source_changed")
        record.written = [mark(record.edit or given)]
        return record

    def _row(self, entry: Entry) -> Row:
        return self.rows.setdefault(entry.key, Row(self.name, entry.key, entry.texts))

    def draft(self, entry: Entry, text: str, flags: list[str], confidence: float = 1.0) -> None:
        row = self._row(entry)
        row.draft, row.flags, row.confidence = text, row.flags + flags, confidence
        self.texts[entry.key] = text
        self.records[entry.key].written[0] = mark(text)

    def content(self) -> bytes:
        files, target = self.bundle.files, self.reading.target
        if not self.texts and (own := files.get(target) or files.get(None)):
            return own.read()
        documents = self.bundle.open(self.reading)
        first = next(iter(documents.values()))
        if target in documents:
            return documents[target].write(self.texts, first)
        return (first if None in documents else first.blank()).write(self.texts, None)
