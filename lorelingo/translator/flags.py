"""What may be wrong with a translation."""

import unicodedata
from collections.abc import Iterable
from functools import cache

import regex

from lorelingo import languages

SEVERITY = {
    "broken_markup": 9.0,
    "conflict": 8.0,
    "unplaced": 7.0,
    "source_changed": 5.0,
    "untranslated": 5.0,
    "missing_term": 4.0,
    "forbidden_term": 4.0,
    "changed_number": 3.0,
    "repetition": 3.0,
    "unreviewed": 2.5,
    "source_script": 2.0,
    "odd_length": 2.0,
    "pieced": 1.5,
    "low_confidence": 1.0,
}
LOW_CONFIDENCE = 0.3

_REPEAT = regex.compile(
    r"(\b\p{L}[\p{L} ,'-]{2,60}?)(?:[ ,.-]+\1\b)+|(\p{L}.{1,30}?)(?:[, ]?\2){2,}|(\p{L})\3{4,}", regex.IGNORECASE
)
_ECHO = regex.compile(r"\b(\w+)\b\W+\1\b|([^\W\x00-\u2e7f]{2,})\W*\2|(\p{L})\3{2}", regex.IGNORECASE)
NUMBER = regex.compile(r"[0-9]+(?:(?:[.,]|[ \u00a0](?=[0-9]{3}\b))[0-9]+)*")
_HAN_NUMBER = regex.compile("[〇零一二兩两三四五六七八九十百千萬万半]")


def repeats(source: str, text: str) -> bool:
    """Whether the output says something over again, where the source does not."""
    if not (found := _REPEAT.search(text)):
        return False
    times = len(found[0]) // len(found[1] or found[2] or found[3])
    if times == 2 and len(found[0]) < 9 and len(found[0]) < len(text) - 4:  # "die die" is good German
        return False
    return (
        times > len(source)
        or not _ECHO.search(source)
        or (times > 4 and languages.weight(text) > 2 * languages.weight(source))
    )


def without_repeats(text: str) -> str:
    return _REPEAT.sub(lambda found: found[1] or found[2] or found[3], text)


def odd_length(source: str, text: str) -> bool:
    ratio = (languages.weight(text) + 12) / (languages.weight(source) + 12)
    return not 0.42 < ratio < 2.2


def _numbers(text: str) -> set[str]:
    found = NUMBER.findall(text if text.isascii() else unicodedata.normalize("NFKC", text))
    return {regex.sub(r"\D", "", number) for number in found}


@cache
def leftover(language: str, target: str) -> "regex.Pattern[str] | None":
    """Matches what is left of the source's script, where the target has another."""
    foreign = [script for script in languages.scripts(language) if script not in languages.scripts(target)]
    if foreign == ["Latin"]:
        return regex.compile(r"\b[a-z]{4,}\b", regex.ASCII)
    return regex.compile("[" + "".join(rf"\p{{Script={script}}}" for script in foreign) + "]+") if foreign else None


def of(source: str, text: str, language: str, target: str, terms: Iterable[str] = ()) -> set[str]:
    """The flags that the two texts show by themselves. Both are without their codes."""
    found = set()
    lost = _numbers(source)
    if lost and (lost := lost - _numbers(text)) and (_numbers(text) - _numbers(source) or not _HAN_NUMBER.search(text)):
        found.add("changed_number")
    if odd_length(source, text):
        found.add("odd_length")
    if pattern := leftover(language, target):
        for term in terms:
            text = text.replace(term, " ")
        if pattern.search(text):
            found.add("source_script")
    elif text == source and len(source.split()) > 3:
        found.add("untranslated")
    return found


def doubt(flags: Iterable[str], confidence: float) -> float:
    """For sorting: the more, the sooner a person should look."""
    return sum(SEVERITY.get(flag, 1.0) for flag in flags) + 1 - confidence
