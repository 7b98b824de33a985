"""Recovers a character that a model wanted and its vocabulary lacks, such as t5's Ö."""

from collections.abc import Callable

import regex

from lorelingo import languages, lexicon
from lorelingo.orthography import GAP

_WORD_WITH_GAP = regex.compile(rf"(?<![\p{{L}}{GAP}])(\p{{L}}*+){GAP}(\p{{L}}*+)(?!{GAP})")


def recovered(
    text: str, source: str, language: str, is_known: Callable[[str], bool], rarity: Callable[[str], int] = len
) -> str:
    """Each gap gets the letter that makes a word of it. Where no dictionary can say, it gets what the source has."""
    if not (words := lexicon.of(language)):
        copied = [char for run in languages.letters(language).findall(source) for char in run if not is_known(char)]
        if len(copied) != text.count(GAP):
            return text
        return regex.sub(GAP, lambda _: copied.pop(0), text)
    lacking = [char for letter in words.alphabet() for char in (letter, letter.upper()) if not is_known(char)]

    def fill(gapped: "regex.Match[str]") -> str:
        before, after = gapped.groups()
        in_capitals = (before + after).isupper()
        letters = [char for char in lacking if char.isupper() == in_capitals or not before]
        options = sorted((before + char + after for char in letters), key=rarity)
        if not before and not after and text[: gapped.start()].strip():  # alone in mid-sentence, it is a symbol
            return gapped[0]
        tests = (words.lemma, lambda word: words.knows(word.capitalize() if in_capitals else word))
        return next((word for is_word in tests for word in options if is_word(word)), gapped[0])

    return _WORD_WITH_GAP.sub(fill, text)
