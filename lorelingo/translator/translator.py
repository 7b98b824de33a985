"""The one translator behind Python, the command line and the app."""

import copy
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, overload

from lorelingo import languages, sentences
from lorelingo.backends import loading
from lorelingo.checks import codes
from lorelingo.checks import language as language_checks
from lorelingo.errors import LorelingoError
from lorelingo.formats import Reading
from lorelingo.formats.jsons import Records
from lorelingo.hub.client import OWNER, Access
from lorelingo.markup import MARKUP, Markup, parser
from lorelingo.terms.glossary import Glossary, Term
from lorelingo.terms.lines import LineTerms
from lorelingo.translator import portions
from lorelingo.translator.assembly import assemble
from lorelingo.translator.enforcer import Effort, Enforcer
from lorelingo.translator.passages import Passage
from lorelingo.translator.records import Request, Translation
from lorelingo.translator.results import Reporter
from lorelingo.translator.segmenter import Segmenter, plain_sentences

MAX_CHARACTERS = 500_000
"""The longest single text."""
_SURROGATE = re.compile("[\ud800-\udfff]")

Line = str | Request | Mapping[str, Any]
GlossaryLike = Glossary | Mapping[str, str] | Iterable[Term] | str | os.PathLike[str]


class Translator:
    """Safe to share between threads. Small calls that arrive together are decoded together."""

    def __init__(self, system: loading.System, glossary: Glossary | None = None, markup: Markup = MARKUP) -> None:
        self.system, self.glossary, self.markup = system, glossary or Glossary(), markup
        self.name, self.sources, self.target = system.name, system.sources, system.target
        self._enforcer = Enforcer(system.backend, system.target)
        self._records = Records(Reading(self.sources, self.target))

    @classmethod
    def load(
        cls,
        model: str | Path | None = None,
        source: str | Sequence[str] | None = None,
        target: str | None = None,
        glossary: GlossaryLike | None = None,
        *,
        patterns: Sequence[str] = (),
        dialects: Sequence[str] = (),
        engine: str = "auto",
        access: Access = OWNER,
    ) -> "Translator":
        """`glossary` goes before the adapter's own.

        `patterns` are regular expressions for more kinds of codes, and `dialects` name the game's engine.
        """
        markup = Markup(patterns, dialects) if patterns or dialects else MARKUP
        sources = languages.normalize_all(source) if source else ()
        target = languages.normalize(target) if target else ""
        if target:
            language_checks.prepare(target)
        system = loading.load(model, sources, target, engine, access)
        return cls(system, _glossary(glossary, system) + system.own_glossary(), markup)

    def using(self, glossary: Glossary) -> "Translator":
        """The same model with only this glossary."""
        twin = copy.copy(self)
        twin.glossary = glossary
        return twin

    @overload
    def translate(self, texts: str | Request, *, beams: int | None = ..., retry: bool = ...) -> Translation: ...  # type: ignore[overload-overlap]
    @overload
    def translate(self, texts: Iterable[Line], *, beams: int | None = ..., retry: bool = ...) -> list[Translation]: ...
    def translate(self, texts: Any, *, beams: int | None = None, retry: bool = True) -> Translation | list[Translation]:
        """Each line is a string, a `Request`, or a row such as `{"ja": …, "en": …, "terms": {…}}`.

        `beams` fixes the width of the search. By default it is 2 where the model is unsure, and 1 elsewhere.
        Without `retry`, each sentence is decoded once, and terms are reported but not enforced.
        """
        if beams is not None and not 1 <= beams <= 16:
            raise LorelingoError("The number of beams must be from 1 to 16.")
        if isinstance(texts, str | Request | Mapping):
            return self.translate([texts], beams=beams, retry=retry)[0]
        requests, effort = [self._request(line) for line in texts], Effort(beams, retry)
        results = self._translate(requests, self.system.readable, effort)
        # A term that only the second source shows can be enforced only by translating from that source.
        missed = [
            n
            for n, result in enumerate(results)
            if retry and "missing_term" in result.flags and self._reads_both(requests[n])
        ]
        others = self._translate([requests[n] for n in missed], self.system.readable[::-1], effort)
        for n, other in zip(missed, others, strict=True):
            if sum(term.applied for term in other.terms) > sum(term.applied for term in results[n].terms):
                results[n] = other
        return results

    def stream(self, line: Line) -> Iterator[Translation]:
        """The translation of one long text so far, again and again until it is whole."""
        request = self._request(line)
        texts = {code: text for code, text in request.texts.items() if text.strip()}
        if len(texts) != 1 or request.terms:
            yield self.translate(request)
            return
        [(code, text)], whole = texts.items(), Translation("")
        for portion in portions.split(text, code, self.markup):
            yield (whole := portions.join(whole, self.translate(Request({code: portion})), self.target))

    def alternatives(self, line: Line, count: int = 3) -> list[Translation]:
        """Other translations of one line, with the same terms and markup."""
        ranked = (
            self._translate([self._request(line)], self.system.readable, Effort(count + 1, rank=rank))[0]
            for rank in range(count + 1)
        )
        return list({result.text: result for result in ranked}.values())

    def _request(self, line: Line) -> Request:
        if isinstance(line, str):
            line = Request({self.sources[0]: line})
        elif not isinstance(line, Request) or not all(code in self.sources for code in line.texts):
            row = {**line.texts, "terms": dict(line.terms)} if isinstance(line, Request) else line
            if not isinstance(row, Mapping) or not (entry := self._records.entry("a row", row)):
                raise LorelingoError(f"A row has no text under the key {' or '.join(self.sources)}.")
            line = Request({code: text for code, text in entry.texts.items() if code in self.sources}, entry.terms)
        if any(len(text) > MAX_CHARACTERS for text in line.texts.values()):
            raise LorelingoError(f"A text is longer than the limit of {MAX_CHARACTERS:,} characters.")
        if any(map(_SURROGATE.search, line.texts.values())):
            raise LorelingoError("A text holds half of a surrogate pair, which is no character.")
        return line

    def _reads_both(self, request: Request) -> bool:
        texts = [text for code in self.system.readable if (text := request.texts.get(code, "")).strip()]
        return len(texts) > 1 and self.markup.same_codes(*texts[:2])

    def _translate(
        self, requests: Sequence[Request], order: Sequence[str], effort: Effort, apart: bool = False
    ) -> list[Translation]:
        """A line whose codes come out changed is translated again `apart`, and after that left as it is."""
        lines = [self._passage(request, order, apart) for request in requests]
        self._decode(lines, effort)
        results = list(map(Reporter(self.target, self.glossary, self.markup).result, requests, lines))
        sources = [request.texts.get(line.language, "") for request, line in zip(requests, lines, strict=True)]
        own = [codes.without_terms(result.text, result.terms, self.markup) for result in results]
        broken = [n for n, text in enumerate(own) if not self.markup.same_codes(sources[n], text)]
        if apart:
            for n in broken:
                terms = [replace(term, applied=False, form="") for term in results[n].terms]
                results[n] = Translation(sources[n], terms, ["untranslated"], 0.0)
        elif broken:
            again = self._translate([requests[n] for n in broken], order, effort, apart=True)
            for n, result in zip(broken, again, strict=True):
                results[n] = result
        return results

    def _decode(self, lines: Sequence[Passage], effort: Effort) -> None:
        """The innermost passages first, since a sentence needs the translation of each span in it."""
        levels: dict[int, list[Passage]] = {}
        for line in lines:
            for depth, passage in line.nested():
                levels.setdefault(depth, []).append(passage)
        for depth in sorted(levels, reverse=True):
            for slot in (slot for passage in levels[depth] for slot in passage.slots.values()):
                if slot.span:
                    span, inner = slot.span
                    slot.text = span.open + assemble(inner, self.target) + span.close
                    shown = self.markup.flatten(slot.text)
                    slot.inner_words = parser.plain(shown).strip() if all(isinstance(one, str) for one in shown) else ""
            self._enforcer.translate([sentence for one in levels[depth] for sentence in one.sentences], effort)

    def _passage(self, request: Request, order: Sequence[str], apart: bool) -> Passage:
        language, *others = [code for code in order if request.texts.get(code, "").strip()] or order[:1]
        text, backend = request.texts.get(language, ""), self.system.backend
        if not text.strip() and any(other.strip() for other in request.texts.values()):
            raise LorelingoError(f"{self.name} needs the {languages.name(language)} text of each line.")
        terms = LineTerms(request.terms, self.glossary, language)
        passage = Segmenter(backend.unreadable, terms.match, language, apart).passage(self.markup.parse(text))
        if others and backend.reads_second and (own := passage.sentences):
            theirs = plain_sentences(self.markup.plain(request.texts[others[0]]), others[0])
            for mine, beside in sentences.align([sentence.text for sentence in own], theirs):
                for sentence in own[mine]:
                    sentence.second = " ".join(theirs[beside])
        return passage


def _glossary(given: GlossaryLike | None, system: loading.System) -> Glossary:
    if isinstance(given, str | os.PathLike):
        from lorelingo.terms import files

        return files.read(Path(given), Reading(system.sources, system.target)).glossary
    if isinstance(given, Mapping):
        return Glossary(Term(source, target) for source, target in given.items())
    return given if isinstance(given, Glossary) else Glossary(given or ())
