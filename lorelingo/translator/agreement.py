"""Gives a forced term its form, and the words before it theirs: "einen Fledermaus" becomes "eine Fledermaus".

A dictionary offers each word's forms. The model, shown the plain source, picks among them by a beam search from left
to right, and then writes the rest of the sentence again. No rule of any grammar is used.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

from rapidfuzz.distance import Prefix

from lorelingo import lexicon
from lorelingo.backends.interface import USUAL, Draft, Question
from lorelingo.lexicon import Lexicon
from lorelingo.terms import renderings
from lorelingo.terms.glossary import Match
from lorelingo.terms.renderings import WORD
from lorelingo.translator.jobs import Job, Session

Options = dict[str, float]
"""Each way to go on, with what is added to its log-probability."""

_WORDS_BEFORE = 2
"""An article and an adjective."""
_SHORT_WORD = 3
"""Letters. Articles and prepositions are no longer, and change more than their ending."""
_LONGEST_ENDING = 2
_MOST_FORMS = 12
"""Of one word. More cost time, and are seldom the right ones."""
_STAYING = 0.5
"""What a word gains for being the one that the model wrote."""
_NOT_A_WORD = -4.0
_WRONG_NUMBER = -3.0
"""For the dictionary form, where the source is inflected. It is no ban, since many plurals look like the singular."""
_AT_ONCE, _BEAM, _BEAM_MARGIN = 48, 3, 5.0
"""How many beginnings are scored in one call, how many go on, and how far they may trail the best."""
_CLEAR_LEAD = 1.0
"""With less, the model is guessing."""
_TOKEN_REWARD = 0.5
"""So that an ending does not win by leaving words out."""


class Beginning(NamedTuple):
    text: str
    bonus: float = 0.0
    total: float = 0.0


@dataclass
class _Search:
    job: Job
    steps: list[Options]
    """What is left to choose."""
    rest: str
    """The text after the last choice."""
    beam: list[Beginning] = field(default_factory=lambda: [Beginning("")])

    def extended(self) -> list[Beginning]:
        """The beam, taken on by as many steps as one call can score."""
        found = self.beam
        while self.steps and (found is self.beam or len(found) * len(self.steps[0]) <= _AT_ONCE):
            options = self.steps.pop(0).items()
            found = [Beginning(one.text + text, one.bonus + bonus) for one in found for text, bonus in options]
        return found


def repair(session: Session, jobs: list[Job]) -> None:
    if not lexicon.exists(session.target):
        return
    searches = [search for job in jobs if (search := _plan(job, session.target))]
    while going := [search for search in searches if search.steps and search.beam]:
        asked = [(search, search.extended()) for search in going]
        questions = [
            (one.job, Question(one.job.plain.segment, [own.text for own in found], False)) for one, found in asked
        ]
        for (search, found), scores in zip(asked, session.score(questions), strict=True):
            scored = (one._replace(total=score.total + one.bonus) for one, score in zip(found, scores, strict=False))
            ranked = sorted(scored, key=lambda one: -one.total)
            search.beam = [one for one in ranked[:_BEAM] if one.total > ranked[0].total - _BEAM_MARGIN]
    for search in searches:
        search.job.best.doubted |= not search.beam  # its budget ran out
    _finish(session, [search for search in searches if search.beam])


def _finish(session: Session, searches: list[_Search]) -> None:
    """Each beginning gets the old ending. A new beginning may need another verb, so it also gets one of its own."""
    endings: dict[Job, Options] = {one.job: {own.text + one.rest: own.bonus for own in one.beam} for one in searches}
    changed = [one for one in searches if one.beam[0].text + one.rest != one.job.plain.written(one.job.best)]
    changed = [one for one in changed if WORD.search(one.rest)]
    asked = [(one.job, one.job.plain.segment._replace(opening=one.beam[0].text)) for one in changed]
    for search, drafts in zip(changed, session.generate(asked, USUAL), strict=True):
        for draft in drafts:
            is_sound = search.job.plain.judge(draft).faults <= search.job.best.faults
            if is_sound and not renderings.is_inside_word(draft.text, len(search.beam[0].text)):
                endings[search.job][draft.text] = search.beam[0].bonus
    rivals = [search for search in searches if len(endings[search.job]) > 1]
    scores = session.score([(one.job, Question(one.job.plain.segment, list(endings[one.job]))) for one in rivals])
    for search, own in zip(rivals, scores, strict=True):
        for text, score in zip(list(endings[search.job]), own, strict=False):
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
    new.forced, new.doubted = old.forced, old.doubted or is_guess
    if new.faults <= old.faults:
        job.candidates = [new]
    else:
        old.doubted = True


def _plan(job: Job, language: str) -> _Search | None:
    """None where there is nothing to choose."""
    best, plain = job.best, job.plain
    text, choices = plain.written(best), dict[tuple[int, int], Options]()
    for char in job.worded(best.forced):
        match = job.sentence.slots[char].match
        if not match or (match.term.is_kept and not match.inflected and match.term.source[0].isupper()):
            continue  # a name
        if not (words := lexicon.of(language)):
            return None
        start = len(plain.written(best, best.text[: best.text.index(char)]))
        start, end = renderings.word_around(text, start, start + len(plain.written(best, char)))
        own = _term_options(match, text, start, end, words, language)
        best.doubted |= match.inflected and not match.is_own and all(len(options) == 1 for options in own.values())
        choices = _options_before(text, start, words) | choices | own
    steps, position = [], 0
    for (start, end), options in sorted(choices.items()):
        if start >= position:
            steps.append({text[position:start] + form: bonus for form, bonus in options.items()})
            position = end
    return _Search(job, steps, text[position:]) if any(len(options) > 1 for options in steps) else None


def _options_before(text: str, start: int, words: Lexicon) -> dict[tuple[int, int], Options]:
    found = {}
    for word in list(WORD.finditer(text, 0, start))[: -_WORDS_BEFORE - 1 : -1]:
        if text[word.end() : start] != " ":
            break
        start, forms = word.start(), [form for form in words.forms(word[0]) if _is_close(word[0], form)]
        if len(forms) < 2 and len(word[0]) == _SHORT_WORD:  # such as zum and zur, each a lemma of its own
            forms = [form for letter in words.alphabet()[:_MOST_FORMS] if words.lemma(form := word[0][:-1] + letter)]
        found[word.span()] = dict.fromkeys(forms[:_MOST_FORMS], 0.0) | {word[0]: _STAYING}
    return found


def _is_close(word: str, form: str) -> bool:
    """Whether only the ending differs, which keeps a tense or a comparative as it is."""
    longer = max(len(word), len(form))
    return longer <= _SHORT_WORD or longer - Prefix.similarity(word, form) <= _LONGEST_ENDING


def _term_options(
    match: Match, text: str, start: int, end: int, words: Lexicon, language: str
) -> dict[tuple[int, int], Options]:
    """The forms of each word of the term, up to one such as "of", after which nothing agrees with the sentence."""
    term, written = match.term, text[start:end]
    if term.forms:
        cased = (
            written[0] + form[1:] if form[0].lower() == written[0].lower() else form
            for form in (term.target, *term.forms)
        )
        is_whole = written.lower() in (form.lower() for form in (*term.targets, *term.forms))
        own = {form: _WRONG_NUMBER * (match.inflected and form.lower() == term.target.lower()) for form in cased}
        return {(start, end): own if is_whole or written.lower().startswith(term.target.lower()) else {written: 0.0}}
    found: dict[tuple[int, int], Options] = {}
    for word in WORD.finditer(text, start, end):
        if found and len(word[0]) <= _SHORT_WORD and word[0].islower():
            break
        found[word.span()] = {
            form: bonus
            for form, bonus in _word_options(match, word[0], word.end() == end, words).items()
            if form == word[0]
            or renderings.find(term, text[start : word.start()] + form + text[word.end() : end], language, match.is_own)
        }
    return found


def _word_options(match: Match, word: str, is_last: bool, words: Lexicon) -> Options:
    # The model may have given it an ending that no dictionary has.
    stems = (part for part in WORD.findall(match.term.target) if word.startswith(part))
    stem = next((part for part in stems if len(word) - len(part) <= _LONGEST_ENDING), word)
    forms = words.compound_forms(stem) or words.compound_forms(word)
    options = dict.fromkeys(sorted(forms, key=len)[:_MOST_FORMS], 0.0)
    options[word] = _STAYING if word in forms or len(forms) < 2 else _NOT_A_WORD
    if match.inflected and is_last and stem in options:
        options[stem] += _WRONG_NUMBER
    return options
