"""Finds slots in a model's output, and puts back those that it never saw."""

from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from functools import cache

import regex

from lorelingo import orthography
from lorelingo.terms.glossary import fold
from lorelingo.translator.passages import ANY_HELD, Sentence

_SPACED = regex.compile(r"[\p{Latin}\p{Cyrillic}\p{Greek}0-9]")
_PAUSE = ",.!?;:，。！？；：、…"


def comparable(text: str) -> str:
    """`text` without case, width or Chinese script, and of the same length."""
    if text.isascii():
        return text.lower()
    return "".join(map(_comparable_char, text))


@cache
def _comparable_char(char: str) -> str:
    return orthography.simplified_char(fold(char)[:1] or char)


def _joined(text: str, place: int) -> bool:
    return 0 < place < len(text) and bool(_SPACED.match(text[place - 1]) and _SPACED.match(text[place]))


def occurrences(wanted: str, text: str, whole: bool = False) -> Iterator[tuple[int, int]]:
    """Where `wanted` stands. A longer word may be part of a compound or carry an ending, unless `whole`."""
    needle, haystack = comparable(wanted), comparable(text)
    start = haystack.find(needle) if needle else -1
    while start >= 0:
        end = start + len(needle)
        joins = _joined(text, start) + _joined(text, end)
        if joins <= (0 if whole or len(needle) < 4 else 1 if len(needle) < 7 else 2):
            yield start, end
        start = haystack.find(needle, end)


def glued(stand_in: str, text: str) -> list[tuple[int, int]]:
    """Where a stand-in has grown into a word, as in `X1s`."""
    return [found.span() for found in regex.finditer(regex.escape(stand_in) + r"(?!\d)", text)]


def find(options: Iterable[str], text: str, exact: bool = False, whole: bool = False) -> tuple[int, int, str] | None:
    """The first of `options` that stands in `text`, with its place. With `exact`, a capital must be there."""
    places = ((*place, option) for option in options for place in occurrences(option, text, whole))
    return next((place for place in places if not (exact and place[2][0].isupper() and text[place[0]].islower())), None)


def spelling(wanted: str, text: str, start: int, end: int) -> str:
    """The user's spelling, but with the case that a compound or the start of a sentence gives its first letter."""
    opens = not any(char.isalnum() for char in text[:start]) and text[start].isupper() and wanted.split()[0].islower()
    return text[start] + wanted[1:] if opens or _joined(text, start) else wanted


def nearest(options: Iterable[str], text: str) -> tuple[int, int] | None:
    """The stretch of whole words, or of CJK characters, that is most like one of `options`."""
    words = [found.span() for found in regex.finditer(r"[\p{Han}\p{Hiragana}\p{Katakana}ー]|[\w'’]+", text)]
    haystack, best, place = comparable(text), 0.59, None
    for option in filter(None, options):
        matcher = SequenceMatcher(None, "", comparable(option), autojunk=False)
        for first, (start, _) in enumerate(words):
            for _, end in words[first : first + 12]:
                if end - start > 2 * len(option) + 2 or ANY_HELD.search(text, start, end):
                    break
                matcher.set_seq1(haystack[start:end])
                if matcher.quick_ratio() > best and (ratio := matcher.ratio()) > best:
                    best, place = ratio, (start, end)
    return place


def put_back(sentence: Sentence, text: str, char: str, spaced: bool) -> str:
    """Insert a slot near its place in the source, and between the ordered slots that it stood between."""
    source, slot = sentence.text, sentence.slots[char]
    at = source.index(char)
    anchors = [held for held in sentence.slots if held in text and sentence.slots[held].ordered and slot.ordered]
    low = max((text.index(held) + 1 for held in anchors if source.index(held) < at), default=0)
    high = max(low, min((text.index(held) for held in anchors if source.index(held) > at), default=len(text)))
    closes = not any(other.isalnum() for other in source[at + 1 :])
    ideal = len(text.rstrip(_PAUSE)) if closes else at / len(source) * len(text)
    after_pause = source[at - 1] in _PAUSE

    def cost(place: int) -> float:
        inside = _joined(text, place) or (place in (0, len(text)) and not closes and at > 0)
        misplaced = text[place : place + 1] in _PAUSE and not closes
        return (
            abs(place - ideal) + 99 * inside + 9 * misplaced - 8 * (after_pause and text[max(0, place - 1)] in _PAUSE)
        )

    place = min(range(low, high + 1), key=cost)
    before, after = text[:place], text[place:]
    if slot.text.isspace():
        return before.rstrip() + char + after.lstrip()
    if not spaced:
        return before + char + after
    left, right = (
        " " if neighbour == " " or slot.kind == "carried" else ""
        for neighbour in (source[at - 1], source[at + 1 : at + 2])
    )
    if not left and not right:
        return before + char + after
    return before.rstrip() + left * bool(before) + char + right * (after[:1] not in _PAUSE) + after.lstrip()
