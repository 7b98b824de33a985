"""Sentence boundaries. sentencex knows each language's stops and abbreviations."""

import math
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

import regex
import sentencex

from lorelingo import languages
from lorelingo.orthography import HELD

CLOSERS = "\"'”’»」』）)】》］]“«"
MAX_LENGTH = 450
"""The longest sentence that goes to a model whole, by `languages.length`: about 80 English words."""
_STOP = r"[\p{Sentence_Terminal}…\u037e]"
_INNER_STOP = regex.compile(rf"(?:{_STOP}|;)[^\p{{L}}\p{{N}}{HELD}\p{{Sentence_Terminal}}…;]*+[\p{{L}}\p{{N}}{HELD}]")
_LAST_STOP = regex.compile(_STOP)
_APOSTROPHE = regex.compile(r"(?<=\p{L})['’](?=\p{L})")
_QUOTE = regex.compile(r"""[\p{Quotation_Mark}\p{Ps}\p{Pe}`<>\r\n]""")
_AFTER_STOP = regex.compile(rf"{_STOP}*+(?:[”’»」』\p{{Pe}}]|[\"'“«](?!\w))*+(?<gap>(?:[{HELD}]*+\s++(?!\p{{Ll}}))?)")
_HELD_OPENING = regex.compile(rf"{_STOP}\s++\K[{HELD}]")
_LOWER_OPENING = regex.compile(r"(?<![.\d])[.!?]\s++\K\p{Ll}")
_LACKS_SPACE = regex.compile(r"(?<=\p{Ll}[!?])\p{Lu}[\p{Ll} ']")
_GOES_ON = regex.compile(r"[\p{Pi}\p{Ps}\"']*+[\p{Ll},;:、，]")
_QUOTATIVE = regex.compile(r"(?<=[」』）])と|って")
_MARKS = [regex.compile(r"[;:；：]\s*"), regex.compile(r"[,，、](?!\d)\s*")]
_BREAKS = [*_MARKS, regex.compile(r"\s+"), regex.compile(r"(?s).")]


def split(text: str, language: str, silent: str = "") -> list[str]:
    """Sentences, each with the spaces after it, so that they join to `text` again.

    `silent` are the characters that hold the place of codes which print nothing, such as a pause.
    """
    cuts = [0, *_ends(text, language, silent), len(text)] if _INNER_STOP.search(text) else [0, len(text)]
    return [part for start, end in pairwise(cuts) if end > start for part in _shorten(text[start:end], language)]


def _ends(text: str, language: str, silent: str) -> Iterator[int]:
    # sentencex keeps a quotation whole, but a model drops sentences there as anywhere. So it is shown no quotes.
    shown = _QUOTE.sub(" ", _APOSTROPHE.sub("a", text)).translate(dict.fromkeys(map(ord, silent), " "))
    shown = _HELD_OPENING.sub("X", shown)  # a name or a variable may begin a sentence
    if is_casual := text.islower():  # with no capital anywhere, lower case says nothing
        shown = _LOWER_OPENING.sub("X", shown)
    shown = shown if languages.is_cjk(language) else shown.replace("…", "!")
    last = 0
    for sentence in sentencex.get_sentence_boundaries(languages.base(language), shown)[:-1]:
        stop = sentence["start_index"] + len(sentence["text"].rstrip())
        if stop <= last or not (after := _AFTER_STOP.match(text, stop)):
            continue
        end = after.end()
        while end < len(text) and (text[end] in silent or text[end].isspace()):
            end += 1
        # With nothing after it, a Latin stop is inside a name such as game.Save, unless CJK text or a code is near.
        is_apart = end > after.start("gap") or not text[stop - 2 : end + 1].isascii()
        is_dotted_code = text[stop - 1] == "." and end == stop and not text[stop - 2 : stop - 1].isalpha()
        is_numbering = text[last:stop].rstrip(".").strip().isdigit()
        runs_on = _GOES_ON.match(shown if is_casual else text, end) or _QUOTATIVE.match(text, end)
        if (is_apart or _LACKS_SPACE.match(text, end)) and not (is_dotted_code or is_numbering or runs_on):
            yield (last := end)


def ends_sentence(text: str) -> bool:
    return bool(_LAST_STOP.match(text.rstrip().rstrip(CLOSERS)[-1:]))


def clauses(sentence: str) -> list[str]:
    """Its two halves, if a mark parts it near the middle."""
    cut = _middle(sentence, _MARKS)
    return [sentence[:cut], sentence[cut:]] if cut else []


def _middle(sentence: str, breaks: Sequence["regex.Pattern[str]"]) -> int:
    """Where the strongest break near the middle ends. 0 if there is none."""
    size = len(sentence)
    for pattern in breaks:
        if cuts := [match.end() for match in pattern.finditer(sentence, size // 4, size * 3 // 4)]:
            return min(cuts, key=lambda place: abs(place - size // 2))
    return 0


def _shorten(sentence: str, language: str) -> list[str]:
    if languages.length(sentence, language) <= MAX_LENGTH:
        return [sentence]
    cut = _middle(sentence, _BREAKS)
    return _shorten(sentence[:cut], language) + _shorten(sentence[cut:], language)


_BEADS = {(1, 1): 0.0, (1, 2): 0.45, (2, 1): 0.45, (1, 3): 0.9, (3, 1): 0.9}
"""How many sentences of each side may belong together, and what that costs (Gale and Church 1993)."""
_SLACK = 0.05
"""A share of the text that is added to both sides, since the ratio of short sentences says little."""
_MOST_CELLS = 2500
"""Longer texts stay whole, since the search takes quadratic time."""


def align(one: Sequence[str], other: Sequence[str]) -> list[tuple[slice, slice]]:
    """Which sentences of a text and its translation belong together, judged by their lengths."""
    if len(one) == len(other):
        return [(slice(n, n + 1), slice(n, n + 1)) for n in range(len(one))]
    whole = [(slice(0, len(one)), slice(0, len(other)))]
    if min(len(one), len(other)) < 2 or len(one) * len(other) > _MOST_CELLS:
        return whole
    left, right = ([0.0, *accumulate(map(len, side))] for side in (one, other))
    best: dict[tuple[int, int], tuple[float, list[tuple[slice, slice]]]] = {(0, 0): (0.0, [])}
    for i in range(len(one)):
        for j in range(len(other)):
            for (a, b), penalty in _BEADS.items() if (i, j) in best else ():
                if i + a <= len(one) and j + b <= len(other):
                    ratio = ((left[i + a] - left[i]) / left[-1] + _SLACK) / (
                        (right[j + b] - right[j]) / right[-1] + _SLACK
                    )
                    cost = best[i, j][0] + penalty + abs(math.log(ratio))
                    if cost < best.get((i + a, j + b), (math.inf,))[0]:
                        best[i + a, j + b] = cost, [*best[i, j][1], (slice(i, i + a), slice(j, j + b))]
    return best.get((len(one), len(other)), (0.0, whole))[1]
