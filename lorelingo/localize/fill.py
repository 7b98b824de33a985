"""`fill`: translates what is missing, and leaves all else as it was."""

from collections import Counter
from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from lorelingo import storage
from lorelingo.errors import LorelingoError
from lorelingo.formats import Reading
from lorelingo.localize import review
from lorelingo.localize.journal import Journal
from lorelingo.localize.output import Output
from lorelingo.localize.plan import Plan
from lorelingo.translator import Request, Translator

_CHUNK = 1024
"""Lines between two saves. Chunks ignore what is saved, so a resumed run has the batches of an unbroken one."""


class Fill:
    def __init__(
        self,
        source: Path,
        output: Path,
        translator: Translator,
        reading: Reading | None = None,
        beams: int | None = None,
    ) -> None:
        self.translator, self.beams = translator, beams
        self.reading = replace(reading or Reading(translator.sources, translator.target), filling=True)
        self.output = Output(source, output, self.reading)
        self.workbook = self.output.beside(".review.xlsx")
        self.rows: list[review.Row] = []
        """After a run, what the workbook holds: the most doubtful first."""
        self.counts: Counter[str] = Counter()

    def run(self, corrections: review.Corrections | None = None) -> Generator[tuple[int, int], None, None]:
        """Yields how many distinct lines are translated, of how many. `corrections` go before the workbook's."""
        self.counts.clear()
        path = self.output.beside(".journal")
        is_new = not path.exists()
        with closing(Journal(path, self.reading.target)) as journal:
            try:
                plans, memory = self._plan(journal, corrections or {})
            except LorelingoError:
                if is_new:
                    journal.close()
                    path.unlink()
                raise
            yield from self._draft(plans, memory, journal)
            records = {plan.name: plan.records for plan in plans}
            journal.keep_records(records)
            self.output.write((plan.name, plan.content()) for plan in plans)
            for record in (record for own in records.values() for record in own.values()):
                del record.written[1:]
            journal.keep_records(records)
        self.rows = sorted((row for plan in plans for row in plan.rows.values()), key=lambda row: -row.doubt)
        if self.rows or self.workbook.exists():
            review.write(self.workbook, self.rows, self.reading)

    def _plan(self, journal: Journal, given: review.Corrections) -> tuple[list[Plan], dict[str, str]]:
        """The plans, and for each missing source that people have translated elsewhere, their commonest choice."""
        corrections, earlier = review.read(self.workbook, self.reading), self.output.earlier()
        markup = self.translator.markup
        plans = [Plan(name, bundle, self.reading, markup) for name, bundle in self.output.bundles.items()]
        pairs: Counter[tuple[str, str]] = Counter()
        for plan in plans:
            own = corrections.get(plan.name, {}) | given.get(plan.name, {})
            pairs.update(plan.make(journal.records(plan.name), earlier.get(plan.name), own))
            self.counts["edits"] += sum(bool(plan.records[key].edit) for key in plan.rows)
        if not any(plan.records for plan in plans):
            raise LorelingoError(f"The input holds no {' or '.join(self.reading.sources)} text.")
        wanted = {entry.source(self.reading.sources) for plan in plans for entry in plan.missing}
        found = Counter({pair: count for pair, count in pairs.items() if pair[0] in wanted and pair[0] != pair[1]})
        memory: dict[str, str] = {}
        for (source, text), _ in found.most_common():
            if markup.same_codes(source, text):
                memory.setdefault(source, text)
        return plans, memory

    def _draft(self, plans: list[Plan], memory: dict[str, str], journal: Journal) -> Iterator[tuple[int, int]]:
        requests: dict[str, Request] = {}
        waiting = []
        for plan, entry in ((one, entry) for one in plans for entry in one.missing):
            if text := memory.get(entry.source(self.reading.sources)):
                plan.draft(entry, text, [])
                self.counts["reused"] += 1
            elif entry.source(self.translator.system.readable):
                request = Request({code: entry.texts.get(code, "") for code in self.reading.sources}, entry.terms)
                requests[key := self._key(request)] = request
                waiting.append((plan, entry, key))
            else:
                plan.draft(entry, "", ["untranslated"])
                del plan.texts[entry.key]
        drafts = {key: draft for key in requests if (draft := journal.draft(key))}
        self.counts.update(drafts=len(waiting), translated=len(requests) - len(drafts))
        keys = list(requests)
        yield len(drafts), len(keys)
        for start in range(0, len(keys), _CHUNK):
            if chunk := [key for key in keys[start : start + _CHUNK] if key not in drafts]:
                results = self.translator.translate([requests[key] for key in chunk], beams=self.beams)
                journal.keep_drafts(new := dict(zip(chunk, results, strict=True)))
                drafts |= new
                yield len(drafts), len(keys)
        for plan, entry, key in waiting:
            plan.draft(entry, drafts[key].text, drafts[key].flags, drafts[key].confidence)

    def _key(self, request: Request) -> str:
        """All that decides a draft. Of the glossary that is only the line's terms, so a new term redoes few lines."""
        translator = self.translator
        terms = [
            replace(match.term, note="")
            for code, text in request.texts.items()
            for match in translator.glossary.match(translator.markup.words(text), code)
        ]
        return storage.digest(translator.system.stamp, self.beams, translator.markup.patterns, request, terms)

    def summary(self) -> str:
        counts, name = self.counts, self.output.path.name
        if not self.rows:
            return f"Nothing is missing. Wrote {name}."
        return (
            f"Wrote {name}: {counts['drafts']:,} drafts ({counts['translated']:,} lines newly translated), "
            f"{counts['reused']:,} reused translations and {counts['edits']:,} kept edits. "
            f"{sum(bool(row.flags) for row in self.rows):,} rows are flagged in {self.workbook.name}."
        )
