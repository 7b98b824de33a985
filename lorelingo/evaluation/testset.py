"""Test sets, and other engines' output for them."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from lorelingo import languages, orthography
from lorelingo.corpus import sources
from lorelingo.errors import LorelingoError
from lorelingo.formats import Entry, File, Reading, jsontext
from lorelingo.markup import MARKUP
from lorelingo.terms.glossary import Glossary
from lorelingo.terms.lines import LineTerms
from lorelingo.translator import Request


@dataclass(frozen=True)
class TestSet:
    reading: Reading
    rows: list[Entry]
    """Those with both a source and a reference."""
    places: list[int]
    """Each one's place among all the file's rows."""
    total: int

    __test__ = False

    @classmethod
    def read(cls, inputs: sources.Inputs, reading: Reading) -> "TestSet":
        return cls.of(list(sources.entries(inputs, reading)), reading)

    @classmethod
    def of(cls, entries: Sequence[Entry], reading: Reading) -> "TestSet":
        def has(entry: Entry, codes: Sequence[str]) -> bool:
            return any(entry.texts.get(code, "").strip() for code in codes)

        places = [
            number
            for number, entry in enumerate(entries)
            if has(entry, reading.sources) and has(entry, [reading.target]) and not entry.internal
        ]
        if not places:
            pair = f"{','.join(reading.sources)}→{reading.target}"
            raise LorelingoError(f"The test set has no {pair} row with both a source and a reference.")
        total = 1 + max(number for number, entry in enumerate(entries) if has(entry, reading.languages))
        return cls(reading, [entries[number] for number in places], places, total)

    @property
    def references(self) -> list[str]:
        return [row.texts[self.reading.target] for row in self.rows]

    @property
    def sources(self) -> list[str]:
        return [row.source(self.reading.sources) for row in self.rows]

    def requests(self, with_terms: bool = True) -> list[Request]:
        return [
            Request({code: row.texts.get(code, "") for code in self.reading.sources}, row.terms if with_terms else {})
            for row in self.rows
        ]

    def terms(self, glossary: Glossary) -> list[list[tuple[str, ...]]]:
        """For each row, the targets of the terms that it lists and of those that the glossary finds in it."""
        found = []
        for row in self.rows:
            matches = (
                match.term
                for code in self.reading.sources
                for match in LineTerms(row.terms, glossary, code).match(MARKUP.words(row.texts.get(code, "")))
            )
            listed = [(target,) for target in row.terms.values() if target]
            found.append(listed + sorted({term.targets for term in matches if term.target} - set(listed)))
        return found

    def in_other_script(self) -> bool:
        references, target = self.references, self.reading.target
        return 5 * sum(orthography.in_other_script(text, target) for text in references) > len(references)

    def outputs(self, lines: Sequence[str], name: str) -> list[str]:
        """Another engine's lines, which answer either every row of the file or every row that is scored."""
        used = max((number for number, line in enumerate(lines, 1) if line.strip()), default=0)
        for size, places in ((len(self.rows), range(len(self.rows))), (self.total, self.places)):
            if used <= size <= len(lines):
                return [lines[place] for place in places]
        hint = " Some rows span lines, so give it as JSON Lines." * any("\n" in text for text in self.sources)
        raise LorelingoError(f"{name} has {used:,} lines, but the test set has {len(self.rows):,} references.{hint}")

    def read_outputs(self, path: Path) -> list[str]:
        """From plain lines, or from JSON Lines as `translate --jsonl` writes them."""
        file, target = File.at(path), self.reading.target
        lines = file.lines(Reading(target=target))
        if file.suffix != ".jsonl":
            return self.outputs([line.rstrip("\r\n") for line in lines], path.name)
        texts = []
        for row in jsontext.parse_lines(lines, path.name):
            fields = (
                {languages.spelled(key, (target,)) or key: text for key, text in row.items()}
                if isinstance(row, dict)
                else {}
            )
            if not isinstance(text := fields.get("text", fields.get(target, row)), str):
                raise LorelingoError(f'Each row of {path.name} needs its translation under "text".')
            texts.append(text)
        return self.outputs(texts, path.name)
