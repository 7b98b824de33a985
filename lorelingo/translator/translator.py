"""The one translator behind Python, the command line and the app."""

import copy
import math
import os
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, overload

from lorelingo import languages, sentences
from lorelingo.errors import LorelingoError
from lorelingo.formats import Reading
from lorelingo.formats.jsons import Records
from lorelingo.hub.client import OWNER, Access
from lorelingo.markup import MARKUP, Markup
from lorelingo.terms.glossary import Glossary, LineTerms, Term
from lorelingo.translator import flags, loading, placing, portions
from lorelingo.translator.enforcer import Enforcer
from lorelingo.translator.passages import Passage, Segmenter, assemble, plain_sentences
from lorelingo.translator.records import Request, TermResult, Translation

MAX_CHARACTERS = 500_000
"""The longest single text."""

Line = str | Request | Mapping[str, Any]
GlossaryLike = Glossary | Mapping[str, str] | Iterable[Term] | str | os.PathLike[str]


@dataclass(frozen=True)
class _Options:
    beams: int | None = None
    retry: bool = True
    rank: int = 0
    apart: bool = False


class Translator:
    """Safe to share between threads. Small calls that arrive together are decoded together."""

    def __init__(self, system: loading.System, glossary: Glossary | None = None, markup: Markup = MARKUP) -> None:
        self.system, self.glossary, self.markup = system, glossary or Glossary(), markup
        self.name, self.sources, self.target = system.name, system.sources, system.target
        self._enforcer = Enforcer(system.decoder, system.target)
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
        engine: str = "auto",
        access: Access = OWNER,
    ) -> "Translator":
        """`glossary` goes before the adapter's own. `patterns` are regular expressions for more kinds of codes."""
        markup = Markup(patterns) if patterns else MARKUP
        sources = languages.normalize_all(source) if source else ()
        system = loading.load(model, sources, languages.normalize(target) if target else "", engine, access)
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
        requests, options = [self._request(line) for line in texts], _Options(beams, retry)
        results = self._translate(requests, self.system.readable, options)
        # A term that only the second source shows can be enforced only by translating from that source.
        missed = [
            n
            for n, result in enumerate(results)
            if retry and "missing_term" in result.flags and self._reads_both(requests[n])
        ]
        for n, other in zip(
            missed, self._translate([requests[n] for n in missed], self.system.readable[::-1], options), strict=True
        ):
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
        for portion in portions.split(text, self.markup):
            yield (whole := portions.join(whole, self.translate(Request({code: portion})), self.target))

    def alternatives(self, line: Line, count: int = 3) -> list[Translation]:
        """Other translations of one line, with the same terms and markup."""
        ranked = (
            self._translate([self._request(line)], self.system.readable, _Options(count + 1, rank=rank))[0]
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
        check_length(line)
        return line

    def _reads_both(self, request: Request) -> bool:
        texts = [text for code in self.system.readable if (text := request.texts.get(code, "")).strip()]
        return len(texts) > 1 and self.markup.same_codes(*texts[:2])

    def _translate(self, requests: Sequence[Request], order: Sequence[str], options: _Options) -> list[Translation]:
        decoder = self.system.decoder
        segmenter = Segmenter(self.markup, decoder.tokenizer, decoder.scheme.term_mark, options.apart)
        lines = [self._passage(request, order, segmenter) for request in requests]
        levels: dict[int, list[Passage]] = {}
        for line in lines:
            for depth, passage in line.nested():
                levels.setdefault(depth, []).append(passage)
        for depth in sorted(levels, reverse=True):
            for slot in (slot for passage in levels[depth] for slot in passage.slots.values()):
                if slot.span:
                    span, inner = slot.span
                    slot.text = span.open + assemble(inner, self.target, decoder.simplified) + span.close
                    slot.gist = "" if self.markup.prints(slot.text) else self.markup.plain(slot.text).strip()
            batch = [sentence for passage in levels[depth] for sentence in passage.sentences]
            self._enforcer.translate(batch, options.beams, options.retry, options.rank)
        results = [self._result(request, line) for request, line in zip(requests, lines, strict=True)]
        sources = [request.texts.get(line.language, "") for request, line in zip(requests, lines, strict=True)]
        broken = [n for n, result in enumerate(results) if not self.markup.same_codes(sources[n], result.text)]
        if options.apart:
            for n in broken:
                results[n] = Translation(
                    sources[n], [replace(term, applied=False) for term in results[n].terms], ["untranslated"], 0.0
                )
        elif broken:
            for n, result in zip(
                broken, self._translate([requests[n] for n in broken], order, replace(options, apart=True)), strict=True
            ):
                results[n] = result
        return results

    def _passage(self, request: Request, order: Sequence[str], segmenter: Segmenter) -> Passage:
        language, *others = [code for code in order if request.texts.get(code, "").strip()] or order[:1]
        text = request.texts.get(language, "")
        if not text.strip() and any(other.strip() for other in request.texts.values()):
            raise LorelingoError(f"{self.name} needs the {languages.name(language)} text of each line.")
        terms = LineTerms(request.terms, self.glossary, language)
        passage = segmenter.passage(text, language, terms.match)
        if others and self.system.decoder.scheme.second_source and (own := passage.sentences):
            theirs = plain_sentences(self.markup.plain(request.texts[others[0]]), others[0])
            for mine, beside in sentences.align([sentence.text for sentence in own], theirs):
                for sentence in own[mine]:
                    sentence.second = " ".join(theirs[beside])
        return passage

    def _result(self, request: Request, line: Passage) -> Translation:
        text = assemble(line, self.target, self.system.decoder.simplified)
        passages = [passage for _, passage in line.nested()]
        decoded = [sentence for passage in passages for sentence in passage.sentences]
        asked = {
            slot.term: slot.source for passage in passages for slot in reversed(passage.slots.values()) if slot.term
        }
        for code, other in request.texts.items():
            if code != line.language:
                known = {term.target for term in asked}
                asked |= {
                    found.term: ""
                    for found in self.glossary.match(self.markup.plain(other), code)
                    if found.term.target not in known
                }
        asked |= {
            Term(source, target): ""
            for source, target in request.terms.items()
            if target and Term(source, target) not in asked
        }
        words = self.markup.words(text)
        found = set().union(*(sentence.flags for sentence in decoded))
        terms = []
        for term, written in asked.items():
            place = placing.find(term.targets, words) or placing.find(term.targets, text)
            if term.target:
                terms.append(
                    TermResult(
                        term.source, place[2] if place else term.target, bool(place), written, term.strength == "must"
                    )
                )
            if placing.find(term.forbidden, words.replace(place[2], " ") if place else words):
                found.add("forbidden_term")
        if any(term.required and not term.applied for term in terms):
            found.add("missing_term")
        confidence = math.exp(min((sentence.score for sentence in decoded), default=0.0))
        if confidence < flags.LOW_CONFIDENCE:
            found.add("low_confidence")
        source = self.markup.words(request.texts.get(line.language, ""))
        if decoded:
            found |= flags.of(source, words, line.language, self.target, [term.target for term in terms])
        elif not terms and any(unicodedata.category(char)[0] == "L" for char in source):
            found.add("untranslated")
        return Translation(text, terms, sorted(found, key=list(flags.SEVERITY).index), confidence)


def check_length(request: Request) -> None:
    if any(len(text) > MAX_CHARACTERS for text in request.texts.values()):
        raise LorelingoError(f"A text is longer than the limit of {MAX_CHARACTERS:,} characters.")


def _glossary(given: GlossaryLike | None, system: loading.System) -> Glossary:
    if isinstance(given, str | os.PathLike):
        from lorelingo.terms import files

        return files.read(Path(given), Reading(system.sources, system.target)).glossary
    if isinstance(given, Mapping):
        return Glossary(Term(source, target) for source, target in given.items())
    return given if isinstance(given, Glossary) else Glossary(given or ())
