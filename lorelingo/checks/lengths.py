"""Whether a translation leaves text out or adds some, judged by what is usual for its pair of languages.

The bounds were chosen on people's translations of software, so that each flags a few lines in a thousand.
"""

import regex

from lorelingo import languages, sentences
from lorelingo.checks.pair import Pair
from lorelingo.markup.choices import PLURAL
from lorelingo.markup.parser import codes

_SLACK = 5
"""Characters added to both sides, since short lines vary more."""
_MUCH_SHORTER, _SHORTER = 0.6, 0.68
_MUCH_LONGER, _LONGER = 2.3, 1.6
"""Ratios, where 1 is usual. The milder bound needs a second sign: a sentence less or more, or no end."""
RETRY_BELOW, RETRY_ABOVE = 0.5, _MUCH_LONGER
"""A flag costs a glance, but a retry may spoil a sound draft."""
_LABEL = 20
"""Characters. One word often says what two or three do, so a shorter source gets the lower bound."""
_SPACES = regex.compile(r"\s{2,}")


def ratio(source: str, language: str, text: str, target: str) -> float:
    if "  " in source or "  " in text:  # columns are lined up with them
        source, text = _SPACES.sub(" ", source), _SPACES.sub(" ", text)
    return languages.length_ratio(source, language, text, target, _SLACK)


def _ratio(pair: Pair) -> float:
    """Usual for a plural message, since languages differ in their number of branches."""
    if "plural" in pair.source and any(code.rule == PLURAL for code in codes(pair.markup.parse(pair.source))):
        return 1.0
    return ratio(pair.source_words, pair.language, pair.words, pair.target)


def _more_sentences(pair: Pair) -> int:
    return len(sentences.split(pair.words, pair.target)) - len(sentences.split(pair.source_words, pair.language))


def omits(pair: Pair) -> bool:
    is_label = languages.length(pair.source_words, pair.language) < _LABEL
    if (found := _ratio(pair)) < (RETRY_BELOW if is_label else _MUCH_SHORTER):
        return True
    if found >= _SHORTER or not languages.marks_sentences(pair.target):
        return False
    breaks_off = sentences.ends_sentence(pair.source_words) and not sentences.ends_sentence(pair.words)
    return breaks_off or _more_sentences(pair) < 0


def adds(pair: Pair) -> bool:
    return _ratio(pair) > _LONGER and languages.marks_sentences(pair.language) and _more_sentences(pair) > 0


def is_odd(pair: Pair) -> bool:
    return _ratio(pair) > _MUCH_LONGER
