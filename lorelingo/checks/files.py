"""`check`: the findings in people's bilingual files."""

from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from lorelingo import checks
from lorelingo.checks.consistency import inconsistent
from lorelingo.errors import LorelingoError
from lorelingo.formats import Entry, Reading, trees
from lorelingo.formats.gettext import Catalogue
from lorelingo.formats.rules import Rules, with_edge_newlines
from lorelingo.markup import MARKUP, Markup, TooDeep
from lorelingo.terms.glossary import Glossary
from lorelingo.terms.lines import LineTerms

FLAGS = (*checks.CHECKS, "inconsistent")


@dataclass(frozen=True)
class Checker:
    target: str
    glossary: Glossary = field(default_factory=Glossary)
    markup: Markup = MARKUP

    def flags(self, sources: Mapping[str, str], text: str, own_terms: Mapping[str, str], rules: Rules) -> list[str]:
        """Of several sources, a person followed one, so the translation is held to the one that it fits best."""
        try:
            found = []
            for code, source in sources.items():
                matches = LineTerms(own_terms, self.glossary, code).match(self.markup.words(source))
                terms = [match.term for match in matches if not match.is_verb_use]
                found.append(checks.flags_of(checks.Pair(source, text, code, self.target, terms, self.markup, rules)))
        except TooDeep:
            return ["broken_markup"]
        return min(found, key=lambda flags: checks.doubt(flags, 1.0))


@dataclass(slots=True)
class Row:
    file: str
    key: str
    source: str
    target: str
    flags: list[str]


@dataclass
class Findings:
    rows: list[Row]
    """Only the flagged ones."""
    checked: int
    empty: int
    """How many lines have no translation yet."""


def check(paths: Sequence[Path], reading: Reading, checker: Checker, ignored: Collection[str] = ()) -> Findings:
    if unknown := next((flag for flag in ignored if flag not in FLAGS), None):
        raise LorelingoError(f"There is no check {unknown!r}. Choose from {', '.join(FLAGS)}.")
    rows, meanings, empty = [], list[Hashable](), 0
    for name, key, entry, context in _entries(paths, reading):
        sources = {code: text for code in reading.sources if (text := entry.texts.get(code, "")).strip()}
        text = entry.texts.get(reading.target, "")
        if entry.skip or not sources:
            continue
        if not text.strip():
            empty += 1
            continue
        flags = checker.flags(sources, text, entry.terms, entry.rules)
        if "gettext" in entry.rules.bans and with_edge_newlines(entry.source(reading.sources), text) != text:
            flags = checks.ordered([*flags, "broken_markup"])
        rows.append(Row(name, key, entry.source(reading.sources), text, flags))
        meanings.append((*sources.values(), context))
    if not rows:
        pair = f"{','.join(reading.sources)}→{reading.target}"
        raise LorelingoError(f"{paths[0].name} holds no translated {pair} line to check.")
    for number in inconsistent([(meaning, row.target) for meaning, row in zip(meanings, rows, strict=True)]):
        rows[number].flags = checks.ordered([*rows[number].flags, "inconsistent"])
    for row in rows if ignored else ():
        row.flags = [flag for flag in row.flags if flag not in ignored]
    return Findings([row for row in rows if row.flags], len(rows), empty)


def _entries(paths: Sequence[Path], reading: Reading) -> Iterator[tuple[str, str, Entry, Hashable]]:
    """Each after its translation's file and key, and with what sets it apart from others of the same source."""
    for bundle in trees.bundles(paths, reading):
        documents = bundle.open(reading)
        holder = documents.get(reading.target) or next(iter(documents.values()))
        for entry in trees.join(documents):
            if isinstance(holder, Catalogue):
                # gettext gives a message a context just so that it can be translated otherwise. Each catalogue is a
                # context too, for a single word.
                is_word = " " not in entry.source(reading.sources)
                yield holder.file.name, entry.key.replace("\x04", " / "), entry, (entry.key, holder.file.name * is_word)
            else:
                yield holder.file.name, entry.name or entry.key, entry, ""
