"""The stretches of a text that might be terms."""

from collections import Counter
from collections.abc import Iterable, Iterator

import regex

from lorelingo import languages

_KATAKANA = r"\p{Script=Katakana}[\p{Script=Katakana}ー]+(?:・[\p{Script=Katakana}ー]+)*"
_HAN = r"[\p{Script=Han}々]"
_JAPANESE = [regex.compile(pattern) for pattern in (_KATAKANA, _HAN + "{2,8}", rf"{_HAN}*{_KATAKANA}{_HAN}*")]
_CAPITALS = regex.compile(r"\p{Lu}[\p{L}’'-]+\p{Ll}(?: (?:of |the |of the )?\p{Lu}(?:[’'-]?\p{L})+){0,3}")
_WORD = regex.compile(r"\p{L}[\p{L}’'-]*\p{L}")
_CJK_RUN = regex.compile(r"[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}ー々·・‧]+")
_CLAUSE = regex.compile(r"[\p{L}’' -]+")
_LONGEST_CHINESE = 5
_SHORTEST_COMMON = 4
"""Letters. Most shorter words are grammar."""


def of(text: str, language: str, common: bool) -> set[str]:
    """What looks like a name. `common` takes ordinary words too, where the language marks its names."""
    if language == "ja":
        return {phrase for pattern in _JAPANESE for phrase in pattern.findall(text)}
    if languages.is_cjk(language):
        return set(grams(text, language, _LONGEST_CHINESE))
    names = {name.removesuffix("’s").removesuffix("'s").removeprefix("The ") for name in _CAPITALS.findall(text)}
    return names | {word for word in _WORD.findall(text) if len(word) >= _SHORTEST_COMMON} if common else names


def grams(text: str, language: str, longest: int) -> Iterator[str]:
    """Every run of up to `longest` words, or CJK characters."""
    if languages.is_cjk(language):
        for run in _CJK_RUN.findall(text):
            yield from (run[n : n + size] for size in range(2, longest + 1) for n in range(len(run) - size + 1))
    else:
        for words in map(str.split, _CLAUSE.findall(text)):
            yield from (
                " ".join(words[n : n + size]) for size in range(1, longest + 1) for n in range(len(words) - size + 1)
            )


def lower_case_words(texts: Iterable[str], language: str) -> Counter[str]:
    if languages.is_cjk(language):
        return Counter()
    return Counter(word for text in texts for word in _WORD.findall(text) if word.islower())


def is_marked_as_name(phrase: str, texts: Iterable[str]) -> bool:
    """By katakana, or by a capital that no start of a sentence explains."""
    if not phrase[0].isupper():
        return bool(regex.search(r"\p{Script=Katakana}", phrase))
    places = ((text, text.find(phrase, 1)) for text in texts)
    return any(text[:place].removesuffix(" ").removesuffix(",")[-1:].isalpha() for text, place in places if place > 0)
