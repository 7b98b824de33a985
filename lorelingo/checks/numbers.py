"""Whether a translation has its source's numbers."""

import unicodedata
from collections import Counter

import regex

from lorelingo.checks.pair import Pair

NUMBER = regex.compile(r"\d+(?:[.,'’ \u00a0\u202f，]\d{3}(?!\d))*")
"""With its thousands. A decimal point parts two numbers, so 1.5 matches 1,5 and not 15."""
_DIGIT = regex.compile(r"\d")
_SIGNED, _OPPOSITE = regex.compile(r"(?<![^\s(])([+-])(\d++)"), str.maketrans("+-", "-+")
_SCALED = regex.compile(r"(?<![\d.,])(\d{1,9}+(?:\.\d{1,9}+)?)([千萬万億亿])")
_HAN_NUMERAL = regex.compile("[〇零一二兩两三四五六七八九十百千萬万億亿半]")


def _numbers(text: str) -> Counter[str]:
    text = _SCALED.sub(lambda found: f"{float(found[1]) * unicodedata.numeric(found[2]):.0f}", text)
    found = ("".join(str(unicodedata.decimal(char, "")) for char in number) for number in NUMBER.findall(text))
    return Counter(number.lstrip("0") for number in found)


def _runs(text: str) -> Counter[str]:
    return _numbers(regex.sub(r"\D", ";", text))


def differ(pair: Pair) -> bool:
    if not _DIGIT.search(pair.source_words):
        return False
    for sign, number in _SIGNED.findall(pair.source_words):
        if sign + number not in pair.words and sign.translate(_OPPOSITE) + number in pair.words:
            return True
    expected, found = _numbers(pair.source_words), _numbers(pair.words)
    lost, gained = expected - found, found - expected
    if not lost or not _runs(pair.source_words) - _runs(pair.words):  # "4 256" may be one number or two
        return False
    # With no other number in its place, one that is said once for twice, or in Han numerals, is still there.
    return bool(gained) or (bool(lost.keys() - found.keys()) and not _HAN_NUMERAL.search(pair.words))
