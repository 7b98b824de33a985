"""From a translated passage to the record that the caller gets: its text, its terms and its flags."""

import math
from dataclasses import dataclass

from lorelingo import checks
from lorelingo.checks.terms import rendering
from lorelingo.markup import Markup
from lorelingo.terms.glossary import Glossary, Term
from lorelingo.translator.assembly import assemble
from lorelingo.translator.passages import Passage
from lorelingo.translator.records import Request, TermResult, Translation

LOW_CONFIDENCE = 0.3
"""The mean probability of a token. Few lines fall below it, and most of those are wrong."""


@dataclass(frozen=True)
class Reporter:
    target: str
    glossary: Glossary
    markup: Markup

    def result(self, request: Request, line: Passage) -> Translation:
        source, text = request.texts.get(line.language, ""), assemble(line, self.target)
        decoded = [sentence for _, passage in line.nested() for sentence in passage.sentences]
        asked = self._asked(request, line)
        pair = checks.Pair(source, text, line.language, self.target, list(asked), self.markup, by_model=True)
        confidence = math.exp(min((sentence.score for sentence in decoded), default=0.0))
        flags = [flag for sentence in decoded for flag in sentence.flags]
        flags += checks.flags_of(pair) if decoded or asked else ["untranslated"] * line.has_unread_letters
        flags += ["low_confidence"] * (confidence < LOW_CONFIDENCE)
        terms = [_term_result(term, written, pair) for term, written in asked.items() if term.target]
        return Translation(text, terms, checks.distinct(flags), confidence)

    def _asked(self, request: Request, line: Passage) -> dict[Term, str]:
        """The terms of every source and of the row, each with its spelling in the source that was translated."""
        asked: dict[Term, str] = {}
        for _, passage in line.nested():
            for slot in passage.slots.values():
                if slot.term:
                    asked.setdefault(slot.term, slot.source)
        for code, other in request.texts.items():
            if code != line.language:
                known = {term.target for term in asked}
                matches = self.glossary.match(self.markup.plain(other), code)
                asked |= {one.term: "" for one in matches if one.term.target not in known and not one.is_verb_use}
        own = (Term(source, target) for source, target in request.terms.items() if target)
        return asked | {term: "" for term in own if term not in asked}


def _term_result(term: Term, written: str, pair: checks.Pair) -> TermResult:
    if not (found := rendering(term, pair)):
        return TermResult(term.source, term.target, False, written, term.is_required)
    target = found.target if found.target in term.targets else term.target
    return TermResult(term.source, target, True, written, term.is_required, found.text)
