"""Sentence boundaries."""

import math
from collections.abc import Sequence
from itertools import accumulate

import regex

from lorelingo import languages

CLOSERS = "\"'”’»」』）)】》］]"
_END = regex.compile(
    rf"(?:[。！？]|(?<=[{languages.CJK}])[!?｡])[。！？!?…]*[”’」』）)】》]*+(?![とって、，])\s*"
    rf"|[.!?…]+[{regex.escape(CLOSERS)}]*\s+(?=[\p{{Pi}}\p{{Ps}}\"'„¿¡]*[\p{{Lu}}\p{{Lo}}\p{{Co}}])"
)
_ABBREVIATION = regex.compile(
    r"(?:\b(?:Mrs?|Ms|Dr|Prof|St|Sr|Jr|Mt|Lt|Sgt|Capt|Col|Gen|Gov|Sen|Rep|Rev|Fig|Vol|Inc|Ltd|Co|Nr|vs|bzw|ca|cf)"
    r"|(?:^|[\s.(])(?!I\.)\p{L}|^\d{1,2})\.\s+$"
)
_BREAKS = [regex.compile(pattern) for pattern in (r"[;:；：]\s*", r"[,，、](?!\d)\s*", r"\s+", r"(?s).")]
MAX_WEIGHT = 450
"""The longest sentence that goes to a model whole: about 80 English words or 150 CJK characters."""


def split(text: str) -> list[str]:
    """Sentences, each with the spaces after it, so that they join to `text` again."""
    pieces, start = [], 0
    for end in _END.finditer(text):
        if not _ABBREVIATION.search(text[max(start, end.start() - 8) : end.end()]):
            pieces.append(text[start : end.end()])
            start = end.end()
    pieces.append(text[start:])
    return [part for piece in pieces if piece for part in _shorten(piece)]


def ends_sentence(text: str) -> bool:
    return text.rstrip().rstrip(CLOSERS).endswith(tuple(".!?…。！？"))


def _shorten(sentence: str) -> list[str]:
    """Halve an overlong sentence at the strongest break near its middle."""
    if languages.weight(sentence) <= MAX_WEIGHT:
        return [sentence]
    size = len(sentence)
    for pattern in _BREAKS:
        if cuts := [match.end() for match in pattern.finditer(sentence, size // 4, size * 3 // 4)]:
            break
    cut = min(cuts, key=lambda place: abs(place - size // 2))
    return _shorten(sentence[:cut]) + _shorten(sentence[cut:])


_BEADS = {(1, 1): 0.0, (1, 2): 0.45, (2, 1): 0.45, (1, 3): 0.9, (3, 1): 0.9}


def align(one: Sequence[str], other: Sequence[str]) -> list[tuple[slice, slice]]:
    """Which sentences of a text and its translation belong together, judged by their lengths."""
    if len(one) == len(other):
        return [(slice(n, n + 1), slice(n, n + 1)) for n in range(len(one))]
    whole = [(slice(0, len(one)), slice(0, len(other)))]
    if min(len(one), len(other)) < 2 or len(one) * len(other) > 2500:
        return whole
    left, right = ([0.0, *accumulate(map(languages.weight, side))] for side in (one, other))
    best: dict[tuple[int, int], tuple[float, list[tuple[slice, slice]]]] = {(0, 0): (0.0, [])}
    for i in range(len(one)):
        for j in range(len(other)):
            for (a, b), penalty in _BEADS.items() if (i, j) in best else ():
                if i + a <= len(one) and j + b <= len(other):
                    ratio = (left[i + a] - left[i] + 10) / ((right[j + b] - right[j]) * left[-1] / right[-1] + 10)
                    cost = best[i, j][0] + penalty + abs(math.log(ratio))
                    if cost < best.get((i + a, j + b), (math.inf,))[0]:
                        best[i + a, j + b] = cost, [*best[i, j][1], (slice(i, i + a), slice(j, j + b))]
    return best.get((len(one), len(other)), (0.0, whole))[1]
