"""Whether a translation says something over again, where its source does not."""

import re
from typing import Literal

import regex

from lorelingo.checks.pair import Pair

Repeat = Literal["", "doubled", "loop"]
"""A `loop` can be cut. What is only `doubled` may be meant."""

_REPEAT = regex.compile(
    r"(\b\p{L}[\p{L} ,'-]{2,60}?)(?:[ ,.-]+\1\b)+|(\p{L}.{1,30}?)(?:[, ]?\2){2,}|(\p{L})\3{4,}", regex.IGNORECASE
)
_SOURCE_ECHO = regex.compile(
    r"\b(\w{1,30}+(?:\W\w{1,30}+){0,3}?)\b\W{1,5}+\1\b|([^\W\x00-\u2e7f]{2,12})\W{0,5}+\2|(\p{L})\3{2}",
    regex.IGNORECASE,
)
_GRAMMATICAL = 5
"""Letters. Words up to this size come twice in good text: nous nous, die die, that that."""
_WORD, _UNSPACED = re.compile(r"\w+"), re.compile("[\u0e00-\u17ff\u2e80-\u9fff]")
_WITHIN_WORD, _ANYWHERE = re.compile(r"(\w{1,31}?)\1\1"), re.compile(r"(\w\w).{0,60}\1|(\w)\2\2")
_LONGEST_UNIT = 30
"""Words."""
_MANY = 5
"""Times. Even a source that echoes is not translated with so many, at twice its length."""


def kind(source: str, text: str) -> Repeat:
    worst: Repeat = ""
    for found in _REPEAT.finditer(text) if _may_repeat(text) else ():
        unit = found[1] or found[2] or found[3]
        times = found[0].lower().count(unit.lower())
        is_runaway = times >= _MANY and len(text) > 2 * len(source.encode(errors="replace"))
        if (_SOURCE_ECHO.search(source) and not is_runaway) or unit.lower() * 2 in source.lower():
            continue
        is_all = len(found[0]) >= len(text.rstrip(".!?。！？ "))
        is_word_formation = times == 2 and found[0].lower() == f"{unit}-{unit}".lower()  # orang-orang
        if times > 2 or (is_all and not is_word_formation):
            return "loop"
        if len(unit) > _GRAMMATICAL and not is_word_formation:
            worst = "doubled"
    return worst


def _may_repeat(text: str) -> bool:
    """A quick test that clears nearly every line. `_REPEAT` takes longer than all other checks together."""
    if _UNSPACED.search(text):
        return bool(_ANYWHERE.search(text))
    words, last = _WORD.findall(text.lower()), dict[str, int]()
    for place, word in enumerate(words):
        for size in range(place - last.get(word, -_LONGEST_UNIT), min(place, _LONGEST_UNIT) + 1):
            if words[place - size] == word and words[place - size : place] == words[place : place + size]:
                return True
        last[word] = place
    return any(_WITHIN_WORD.search(word) for word in words if len(word) - len(set(word)) > 3)


def without_loops(text: str) -> str:
    def cut(found: "regex.Match[str]") -> str:
        unit = found[1] or found[2] or found[3]
        is_cut = len(found[0]) >= 3 * len(unit) or found.start() == 0  # twice in mid-sentence may be meant
        return unit if is_cut and kind("", found[0]) == "loop" else found[0]

    return _REPEAT.sub(cut, text)


def repeats(pair: Pair) -> bool:
    found = kind(pair.source_words, pair.words)
    return found == "loop" or (found == "doubled" and pair.by_model)
