"""Gives a forced term its form, and the words before it theirs: "einen Fledermaus" becomes "eine Fledermaus".

The model, shown the plain source, picks among each word's forms by a beam search from left to right, and then writes
the rest of the sentence again. No rule of any grammar is used.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from math import inf
from typing import NamedTuple

import regex

from lorelingo import lexicon
from lorelingo.backends.interface import USUAL, Draft, Question, Score
from lorelingo.lexicon import cased_as
from lorelingo.terms import renderings
from lorelingo.terms.glossary import Match
from lorelingo.terms.renderings import WORD
from lorelingo.translator import inflections
from lorelingo.translator.attempts import Candidate
from lorelingo.translator.inflections import Choice, Options
from lorelingo.translator.jobs import Job, Session

_AT_ONCE, _BEAM, _BEAM_MARGIN = 150, 3, 4.0
"""How many beginnings are scored in one call, how many go on, and how far they may trail the best."""
_TERM_WEIGHT = 0.5
"""The term's own probability counts half again. It alone tells its gender: an article's follows the source."""
_CLEAR_LEAD = 1.5
"""With less, the model is guessing."""
_TOKEN_REWARD = 0.5
"""So that an ending does not win by leaving words out."""


class Beginning(NamedTuple):
    text: str
    bonus: float = 0.0
    terms: tuple[tuple[str, str], ...] = ()
    """For each word of a term that is not yet scored: the text before it, and with it."""
    fit: float = 0.0
    """What those words add."""
    total: float = 0.0


@dataclass
class _Search:
    job: Job
    steps: list[tuple[str, Choice]]
    """What is left to choose, each after the text that leads up to it."""
    rest: str
    """The text after the last choice."""
    modifiers: list[str]
    """The first parts of terms that are compounds."""
    beam: list[Beginning] = field(default_factory=lambda: [Beginning("")])

    def extended(self) -> list[Beginning]:
        """The beam, taken on by as many steps as one call can score."""
        found = self.beam
        while self.steps and (found is self.beam or len(found) * len(self.steps[0][1].options) <= _AT_ONCE):
            lead, choice = self.steps.pop(0)
            found = [
                Beginning(
                    text := one.text + lead + form,
                    one.bonus + bonus,
                    one.terms + (((one.text + lead).rstrip(), text),) * choice.is_term,
                    one.fit,
                )
                for one in found
                for form, bonus in choice.options.items()
            ]
        return found

    def familiar(self, text: str) -> str:
        """With each compound cut down to its head, whose grammar a model knows far better."""
        for first in self.modifiers:
            text = regex.sub(rf"\b{first}(\p{{Ll}})", lambda found: cased_as(found[0], found[1]), text)
        return text


def repair(session: Session, jobs: list[Job]) -> None:
    if not lexicon.exists(session.target):
        return
    searches = [search for job in jobs if (search := _plan(job, session.target))]
    while going := [search for search in searches if search.steps and search.beam]:
        beams = [search.extended() for search in going]
        texts = [[text for one in found for text in (one.text, *sum(one.terms, ()))] for found in beams]
        for search, found, scores in zip(going, beams, _score(session, going, texts, whole=False), strict=True):
            ranked = sorted(_scored(found, scores) if scores else [], key=lambda one: -one.total)
            search.beam = [one for one in ranked[:_BEAM] if one.total > ranked[0].total - _BEAM_MARGIN]
    for search in searches:
        search.job.best.doubted |= not search.beam  # its budget ran out
    _finish(session, [search for search in searches if search.beam])


def _score(
    session: Session, searches: list[_Search], texts: Iterable[Iterable[str]], whole: bool
) -> list[dict[str, Score]]:
    """Empty for a search whose budget has run out."""
    distinct = [list(dict.fromkeys(filter(None, own))) for own in texts]
    questions = [
        (search.job, Question(search.job.plain.segment, list(map(search.familiar, own)), whole))
        for search, own in zip(searches, distinct, strict=True)
    ]
    found = session.score(questions)
    return [dict(zip(own, scores, strict=False)) for own, scores in zip(distinct, found, strict=True)]


def _scored(found: list[Beginning], scores: dict[str, Score]) -> Iterator[Beginning]:
    fits: dict[str, float] = {}
    for start, end in (term for one in found for term in one.terms):  # in its best form, so that no ending costs more
        fits[start] = max(fits.get(start, -inf), scores[end].total - (scores[start].total if start else 0))
    for one in found:
        fit = one.fit + _TERM_WEIGHT * sum(fits[start] for start, _ in one.terms)
        yield Beginning(one.text, one.bonus, (), fit, scores[one.text].total + one.bonus + fit)


def _finish(session: Session, searches: list[_Search]) -> None:
    """Each beginning gets the old ending. A new beginning may need another verb, so it also gets one of its own."""
    endings: dict[Job, Options] = {
        one.job: {own.text + one.rest: own.bonus + own.fit for own in one.beam} for one in searches
    }
    changed = [one for one in searches if one.beam[0].text + one.rest != one.job.plain.written(one.job.best)]
    changed = [one for one in changed if WORD.search(one.rest) and one.beam[0].text[-1].isalpha()]
    asked = [(one.job, one.job.plain.segment._replace(opening=one.beam[0].text)) for one in changed]
    for search, drafts in zip(changed, session.generate(asked, USUAL), strict=True):
        for draft in drafts:
            is_sound = search.job.plain.judge(draft).faults <= search.job.best.faults
            if is_sound and not renderings.is_inside_word(draft.text, len(search.beam[0].text)):
                endings[search.job][draft.text] = search.beam[0].bonus + search.beam[0].fit
    rivals = [search for search in searches if len(endings[search.job]) > 1]
    scores = _score(session, rivals, (endings[search.job] for search in rivals), whole=True)
    for search, own in zip(rivals, scores, strict=True):
        for text, score in own.items():
            endings[search.job][text] += score.total + _TOKEN_REWARD * score.tokens
    for search in searches:
        _adopt(search, endings[search.job])


def _adopt(search: _Search, endings: Options) -> None:
    job, old = search.job, search.job.best
    best = max(endings, key=endings.__getitem__)
    beginning = max((one.text for one in search.beam if best.startswith(one.text)), key=len, default="")
    runner_up = max((total for text, total in endings.items() if not text.startswith(beginning)), default=None)
    new = job.plain.judge(Draft(best, old.score))
    is_guess = runner_up is not None and endings[best] - runner_up < _CLEAR_LEAD
    new.forced = old.forced
    new.doubted = old.doubted or is_guess or _touches_a_noun(job, new)
    if new.faults <= old.faults:
        job.candidates = [new]
    else:
        old.doubted = True


def _place(job: Job, found: Candidate, char: str) -> tuple[int, int]:
    """Of the words that hold a slot, in the text as the model would write it."""
    start = len(job.plain.written(found, found.text[: found.text.index(char)]))
    return renderings.word_around(job.plain.written(found), start, start + len(job.plain.written(found, char)))


def _common_terms(job: Job, found: Candidate) -> Iterator[tuple[str, Match]]:
    """The forced terms but for names, which stay as they are."""
    for char in job.worded(found.forced):
        match = job.sentence.slots[char].match
        is_name = match and match.term.is_kept and not match.inflected and match.term.source[0].isupper()
        if match and not is_name and char in found.text:
            yield char, match


def _touches_a_noun(job: Job, found: Candidate) -> bool:
    """Two nouns in a row are seldom right."""
    text = job.plain.written(found)
    return any(inflections.joints(text, *_place(job, found, char)) for char, _ in _common_terms(job, found))


def _plan(job: Job, language: str) -> _Search | None:
    """None where there is nothing to choose."""
    best = job.best
    text, choices, modifiers = job.plain.written(best), list[Choice](), list[str]()
    for char, match in _common_terms(job, best):
        if not (words := lexicon.of(language)):
            return None
        start, end = _place(job, best, char)
        own = inflections.of_term(match, text, start, end, words, language)
        best.doubted |= match.inflected and not match.is_own and all(len(one.options) == 1 for one in own)
        choices += own + inflections.before(text, start, words) + inflections.joints(text, start, end)
        modifiers += (
            word[: -len(head)] for word in WORD.findall(match.term.target) if (head := words.head(word)) != word
        )
    steps, position = [], 0
    for choice in sorted(choices, key=lambda one: (one.start, not one.is_term)):
        if choice.start >= position:
            steps.append((text[position : choice.start], choice))
            position = choice.end
    has_choice = any(len(choice.options) > 1 for _, choice in steps)
    return _Search(job, steps, text[position:], modifiers) if has_choice else None
