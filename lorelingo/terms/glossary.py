"""Glossary entries, and finding them in text."""

import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from itertools import chain
from string import digits
from typing import Literal, NamedTuple

import ahocorasick
import regex

from lorelingo import languages
from lorelingo.terms import usage

Strength = Literal["must", "prefer"]


@dataclass(frozen=True, slots=True)
class Term:
    source: str
    target: str
    """Empty for an entry that only forbids."""
    alternatives: tuple[str, ...] = ()
    forbidden: tuple[str, ...] = ()
    case_sensitive: bool = False
    strength: Strength = "must"
    note: str = ""
    variants: tuple[str, ...] = ()
    """Other spellings of the source."""
    part_of_speech: str = ""
    forms: tuple[str, ...] = ()
    """The target's inflected forms. If there are any, no dictionary's are used."""

    @property
    def targets(self) -> tuple[str, ...]:
        return (self.target, *self.alternatives) if self.target else ()

    @property
    def is_required(self) -> bool:
        return self.strength == "must" and bool(self.target)

    @property
    def is_kept(self) -> bool:
        """Whether it is a name that stays as it is."""
        return self.source == self.target

    @property
    def word_class(self) -> usage.WordClass:
        """Where none is given, a capital shows a noun or a name."""
        return usage.named(self.part_of_speech) if self.part_of_speech else "noun" if self.target[:1].isupper() else ""


class Match(NamedTuple):
    start: int
    end: int
    term: Term
    inflected: bool = False
    is_verb_use: bool = False
    """Whether the text uses it as a verb, and nothing says that the entry is meant for that."""
    is_own: bool = False
    """Whether it was given for this very line, and so in the form that the line needs."""
    is_parted: bool = False
    """Whether it is one of two words that the text runs together."""


_LOOKALIKES = str.maketrans("’‘ʼ`‐‑･·‧\n\t", "''''--・・・  ")
_CLUSTER = regex.compile(r"\s+|\X")
_LETTER = f"[{languages.ALPHABETS}]"
_WORD = regex.compile(f"{_LETTER}{{3,}}")


def fold(text: str, keep_case: bool = False) -> str:
    """`text` without differences of width, case, spacing and apostrophe."""
    text = unicodedata.normalize("NFKC", text).translate(_LOOKALIKES)
    if "  " in text or "\r" in text:
        text = regex.sub(r"\s+", " ", text)
    return text if keep_case else text.lower()


@cache
def _stays_one(char: str) -> bool:
    return len(fold(char)) == 1


def _offsets(text: str) -> list[int]:
    """For each character of `fold(text)`, and for its end, the place in `text`."""
    places = [cluster.start() for cluster in _CLUSTER.finditer(text) for _ in fold(cluster[0])]
    return [*places, len(text)]


@cache
def _kind(char: str) -> str:
    if regex.match(r"[\p{Katakana}ー]", char):
        return "katakana"
    if regex.match(r"\p{Hiragana}", char):
        return "hiragana"
    if regex.match(r"[\p{Han}々]", char):
        return "han"
    return "word" if regex.match(r"(?V1)[[\w]--[\p{Thai}\p{Hangul}\p{Lao}\p{Khmer}]]", char) else ""


def _stands_alone(text: str, start: int, end: int, language: str) -> bool:
    """Whether `text[start:end]` is not just part of a longer word."""
    before = text[start - 1 : start].rstrip(digits * text[start].isalpha())  # an amount may touch its unit: 50HP
    for inside, outside in ((text[start], before), (text[end - 1], text[end : end + 1])):
        kind = _kind(inside)
        if not kind or not outside or kind != _kind(outside):
            continue
        if kind in ("word", "katakana") or (kind == "han" and end - start == 1 and language == "ja"):
            return False
    if end - start <= 3 and start and all(_kind(char) == "hiragana" for char in text[start - 1 : end]):
        return text[start - 1] in "はがをにのともでへ"
    return not text.startswith("'t", end)


@lru_cache(maxsize=200_000)
def lemma_of(word: str, language: str) -> str:
    import simplemma

    try:
        return simplemma.lemmatize(word, language).lower()
    except ValueError:  # no dictionary for this language
        return word


@lru_cache(maxsize=200_000)
def _dictionary_forms(word: str, language: str) -> list[str]:
    """What an inflected word may be a form of. One that no dictionary knows just loses a plural ending."""
    import simplemma

    if (lemma := lemma_of(word, language)) != word:
        return [lemma]
    singulars = usage.singulars(word, language)
    return singulars if singulars and not simplemma.is_known(word, language) else []


class Glossary:
    """Terms in order of precedence: of two for the same source, the first is used."""

    def __init__(self, terms: Iterable[Term] = ()) -> None:
        self.terms = list(terms)

    def __len__(self) -> int:
        return len(self.terms)

    def __iter__(self) -> Iterator[Term]:
        return iter(self.terms)

    def __add__(self, other: "Glossary") -> "Glossary":
        return _Layered(self, other) if self and other else self or other

    @cached_property
    def _index(self) -> tuple[ahocorasick.Automaton, set[str]]:
        entries: dict[str, list[tuple[str, Term]]] = {}
        for term in self.terms:
            for source in (term.source, *term.variants):
                if key := fold(source).strip():
                    entries.setdefault(key, []).append((source, term))
        automaton = ahocorasick.Automaton()
        for key, candidates in entries.items():
            automaton.add_word(key, (len(key), candidates))
        automaton.make_automaton()
        return automaton, set(" ".join(entries).replace("-", " ").split())

    def match(self, text: str, language: str, any_use: bool = False) -> list[Match]:
        """The terms in `text`, in order and without overlap. The longest wins.

        A noun is no match for a verb, nor a verb for a noun, unless `any_use` is set.
        """
        if not self.terms:
            return []
        folded = fold(text)
        found = list(self._search(folded, language))
        if not found:
            return []
        aligned = len(folded) == len(text) and (text.isascii() or all(map(_stays_one, text)))
        places = None if aligned else _offsets(text)
        taken: list[Match] = []
        used = bytearray(len(folded))
        for start, end, inflected, candidates in sorted(found, key=lambda hit: (hit[0] - hit[1], hit[2], hit[0])):
            if any(used[start:end]):
                continue
            first, last = (
                (places[min(start, len(places) - 1)], places[min(end, len(places) - 1)]) if places else (start, end)
            )
            use = "" if any_use else usage.of(text, first, last, inflected, language)
            fitting = [one for one in candidates if one[1].word_class in (use, "")] if use else candidates
            if last > first and (term := _choose(fitting, text[first:last], inflected)):
                taken.append(Match(first, last, term, inflected, use == "verb" != term.word_class))
                used[start:end] = b"\1" * (end - start)
        return sorted(taken, key=lambda match: match.start)

    def _search(self, folded: str, language: str) -> Iterator[tuple[int, int, bool, list[tuple[str, Term]]]]:
        automaton, words = self._index
        if not len(automaton):
            return
        for last, (size, candidates) in automaton.iter(folded):
            if _stands_alone(folded, last + 1 - size, last + 1, language):
                yield last + 1 - size, last + 1, False, candidates
        if languages.is_cjk(language):
            return
        code = languages.base(language)
        lemmas = {
            word: lemma for word in _WORD.findall(folded) for lemma in _dictionary_forms(word, code) if lemma in words
        }
        for word in _WORD.finditer(folded) if lemmas else ():
            if word[0] not in lemmas:
                continue
            lemma, left = lemmas[word[0]], max(0, word.start() - 80)
            nearby = folded[left : word.start()] + lemma + folded[word.end() : word.end() + 80]
            for last, (size, candidates) in automaton.iter(nearby):
                start, end = left + last + 1 - size, left + last + 1 + len(word[0]) - len(lemma)
                if start <= word.start() and end >= word.end() and _stands_alone(folded, start, end, language):
                    yield start, end, True, candidates


class _Layered(Glossary):
    """Two glossaries, each with the index that it has already."""

    def __init__(self, first: Glossary, second: Glossary) -> None:
        self._layers = first, second
        self.terms = first.terms + second.terms

    def _search(self, folded: str, language: str) -> Iterator[tuple[int, int, bool, list[tuple[str, Term]]]]:
        return chain.from_iterable(layer._search(folded, language) for layer in self._layers)


def _choose(candidates: list[tuple[str, Term]], written: str, inflected: bool) -> Term | None:
    """Of the entries that differ only in case, the one written like the text, else one that ignores case."""
    if len(candidates) == 1 and not candidates[0][1].case_sensitive:
        return candidates[0][1]
    written = fold(written, keep_case=True)
    for source, term in candidates:
        source = fold(source, keep_case=True)
        if source[:2] == written[:2] if inflected else source == written:
            return term
    return next((term for _, term in candidates if not term.case_sensitive), None)
