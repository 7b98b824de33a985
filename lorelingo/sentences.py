"""Sentence boundaries."""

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
