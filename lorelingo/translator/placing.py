"""Finds a place for a slot that the model did not write."""

from collections.abc import Iterable

import regex
from rapidfuzz import fuzz

from lorelingo.terms.renderings import comparable, is_inside_word
from lorelingo.translator.passages import ANY_HELD, Sentence

_PAUSE = ",.!?;:，。！？；：、…"
_WORD = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}ー]|[\w'’]+")
_LEAST_LIKENESS = 60
"""Per cent. Below it, words share their letters by chance."""
_MOST_WORDS = 12
# What a place costs, in characters of distance from the ideal one.
_INSIDE_WORD, _BEFORE_PAUSE = 99, 9
_AFTER_SAME_PAUSE = -8
"""A gain, where the slot follows a comma or a stop in the source too."""


def nearest(options: Iterable[str], text: str) -> tuple[int, int] | None:
    """The stretch of whole words, or of CJK characters, that is most like one of `options`."""
    words = [found.span() for found in _WORD.finditer(text)]
    haystack, best, place = comparable(text), _LEAST_LIKENESS - 1.0, None
    for option in map(comparable, filter(None, options)):
        for first, (start, _) in enumerate(words):
            for _, end in words[first : first + _MOST_WORDS]:
                if end - start > 2 * len(option) + 2 or ANY_HELD.search(text, start, end):
                    break
                if (likeness := fuzz.ratio(haystack[start:end], option)) > best:
                    best, place = likeness, (start, end)
    return place


def put_back(sentence: Sentence, text: str, char: str, spaced: bool) -> str:
    """Insert a slot near its place in the source, and between the ordered slots that it stood between."""
    source, slot = sentence.text, sentence.slots[char]
    at = source.index(char)
    anchors = [held for held in sentence.slots if slot.ordered and sentence.slots[held].ordered and held in text]
    low = max((text.index(held) + 1 for held in anchors if source.index(held) < at), default=0)
    high = max(low, min((text.index(held) for held in anchors if source.index(held) > at), default=len(text)))
    closes = not any(other.isalnum() for other in source[at + 1 :])
    ideal = len(text.rstrip(_PAUSE)) if closes else at / len(source) * len(text)
    after_pause = source[at - 1] in _PAUSE

    def cost(place: int) -> float:
        is_at_edge = place in (0, len(text)) and not closes and at > 0
        return (
            abs(place - ideal)
            + _INSIDE_WORD * (is_inside_word(text, place) or is_at_edge)
            + _BEFORE_PAUSE * (text[place : place + 1] in _PAUSE and not closes)
            + _AFTER_SAME_PAUSE * (after_pause and text[max(0, place - 1) : place] in _PAUSE)
        )

    place = min(range(low, high + 1), key=cost)
    before, after = text[:place], text[place:]
    if slot.text.isspace():
        return before.rstrip() + char + after.lstrip()
    left, right = (
        " " if spaced and (neighbour == " " or slot.kind == "carried") else ""
        for neighbour in (source[at - 1], source[at + 1 : at + 2])
    )
    if not left and not right:
        return before + char + after
    return before.rstrip() + left * bool(before) + char + right * (after[:1] not in _PAUSE) + after.lstrip()
