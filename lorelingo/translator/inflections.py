"""The other ways to write a forced term, and the words around it. A dictionary offers them."""

from typing import NamedTuple

import regex
from rapidfuzz.distance import Prefix

from lorelingo.lexicon import Lexicon
from lorelingo.terms import renderings
from lorelingo.terms.glossary import Match
from lorelingo.terms.renderings import WORD

Options = dict[str, float]
"""Each way to go on, with what is added to its log-probability."""

_NOUN_BEFORE, _NOUN_AFTER = regex.compile(r"(?<=\w \p{Lu}\p{Ll}+ )"), regex.compile(r" \p{Lu}\p{Ll}")
_WORDS_BEFORE = 2
"""An article and an adjective."""
_SHORT_WORD = 3
"""Letters. Articles and prepositions are no longer, and change more than their ending."""
_LONGEST_ENDING = 2
_MOST_FORMS = 12
"""Of one word. More cost time, and are seldom the right ones."""
_STAYING = 0.5
"""What a word gains for being the one that the model wrote."""
_HYPHEN = 1.0
"""A model that is shown two words in the source leans to two in its translation."""
_NOT_A_WORD = -4.0
_WRONG_NUMBER = -3.0
"""For the dictionary form, where the source is inflected. It is no ban, since many plurals look like the singular."""


class Choice(NamedTuple):
    start: int
    end: int
    options: Options
    is_term: bool = False


def before(text: str, start: int, words: Lexicon) -> list[Choice]:
    found = []
    for word in list(WORD.finditer(text, 0, start))[: -_WORDS_BEFORE - 1 : -1]:
        if text[word.end() : start] != " ":
            break
        start, forms = word.start(), [form for form in words.forms(word[0]) if _is_close(word[0], form)]
        if len(forms) < 2 and len(word[0]) == _SHORT_WORD:  # such as zum and zur, each a lemma of its own
            forms = [form for letter in words.alphabet()[:_MOST_FORMS] if words.lemma(form := word[0][:-1] + letter)]
        found.append(Choice(word.start(), word.end(), dict.fromkeys(forms[:_MOST_FORMS], 0.0) | {word[0]: _STAYING}))
    return found


def _is_close(word: str, form: str) -> bool:
    """Whether only the ending differs, which keeps a tense or a comparative as it is."""
    longer = max(len(word), len(form))
    return longer <= _SHORT_WORD or longer - Prefix.similarity(word, form) <= _LONGEST_ENDING


def joints(text: str, start: int, end: int) -> list[Choice]:
    """Where a term touches another word with a capital, the two may be one compound, and so want a hyphen."""
    touching = {start - 1: _NOUN_BEFORE.match(text, start), end: _NOUN_AFTER.match(text, end)}
    places = [place for place, noun in touching.items() if noun and text[start].isupper()]
    return [Choice(place, place + 1, {" ": 0.0, "-": _HYPHEN}) for place in places]


def of_term(match: Match, text: str, start: int, end: int, words: Lexicon, language: str) -> list[Choice]:
    """The forms of each word of the term, up to one such as "of", after which nothing agrees with the sentence."""
    term = match.term
    if term.forms:
        return [Choice(start, end, _listed_forms(match, text[start:end]), True)]
    found: list[Choice] = []
    for word in WORD.finditer(text, start, end):
        if found and len(word[0]) <= _SHORT_WORD and word[0].islower():
            break
        left, right = text[start : word.start()], text[word.end() : end]
        options = {
            form: bonus
            for form, bonus in _known_forms(match, word[0], not right, words).items()
            if form == word[0] or renderings.find(term, left + form + right, language, match.is_own)
        }
        found.append(Choice(word.start(), word.end(), options, True))
    return found


def _listed_forms(match: Match, written: str) -> Options:
    term = match.term
    is_whole = written.lower() in (form.lower() for form in (*term.targets, *term.forms))
    if not is_whole and not written.lower().startswith(term.target.lower()):
        return {written: 0.0}
    cased = (
        written[0] + form[1:] if form[0].lower() == written[0].lower() else form for form in (term.target, *term.forms)
    )
    return {form: _WRONG_NUMBER * (match.inflected and form.lower() == term.target.lower()) for form in cased}


def _known_forms(match: Match, word: str, is_last: bool, words: Lexicon) -> Options:
    # The model may have given it an ending that no dictionary has.
    stems = (part for part in WORD.findall(match.term.target) if word.startswith(part))
    stem = next((part for part in stems if len(word) - len(part) <= _LONGEST_ENDING), word)
    forms = words.compound_forms(stem) or words.compound_forms(word)
    options = dict.fromkeys(sorted(forms, key=len)[:_MOST_FORMS], 0.0)
    options[word] = _STAYING if word in forms or len(forms) < 2 else _NOT_A_WORD
    if match.inflected and is_last and stem in options:
        options[stem] += _WRONG_NUMBER
    return options
