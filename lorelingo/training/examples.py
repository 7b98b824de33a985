"""Turns lines into sentence pairs, cut and masked as the translator would show them to the model."""

import random
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import regex

from lorelingo import languages, sentences
from lorelingo.families.tokenizer import Inline, Prompt
from lorelingo.formats import Entry
from lorelingo.markup import Markup
from lorelingo.orthography import HELD
from lorelingo.terms import mine as mining
from lorelingo.terms import renderings
from lorelingo.terms.glossary import Glossary, Term
from lorelingo.terms.lines import LineTerms
from lorelingo.translator.passages import ANY_HELD
from lorelingo.translator.segmenter import plain_sentences
from lorelingo.translator.standins import TAUGHT

_MINED_PAIRS = 40_000
_MARKED_MOST = 3
_MOST_RATIO = 2.5
"""Of two sentences' lengths. Beyond it they were cut or aligned wrongly."""
_SWAPPED, _KEPT, _AS_STAND_IN = 0.2, 0.2, 0.12
"""Of the marked terms, the shares that become another word on both sides, the source's own word, and a stand-in."""


class Example(NamedTuple):
    source: str
    second: str
    target: str
    language: str
    terms: dict[str, str]


def _masked(text: str, markup: Markup, codes: dict[str, str]) -> str:
    """The same code gets the same private-use character in every language."""
    return "".join(
        node if isinstance(node, str) else codes.setdefault(node.raw, chr(ord(HELD[0]) + len(codes)))
        for node in markup.flatten(text)
    )


def of(entry: Entry, sources: Sequence[str], target: str, markup: Markup, dropped: Counter[str]) -> Iterator[Example]:
    """Examples from each source that the entry has, with another source beside it. Counts the rest by their reason."""
    codes: dict[str, str] = {}
    cut = {
        code: plain_sentences(_masked(entry.texts.get(code, ""), markup, codes), code) for code in (*sources, target)
    }
    present = [code for code in sources if cut[code]]
    for language in present if cut[target] else ():
        own, other = cut[language], next((cut[code] for code in present if code != language), [])
        beside = {n: theirs for mine, theirs in sentences.align(own, other) for n in range(mine.start, mine.stop)}
        for mine, theirs in sentences.align(own, cut[target]):
            source, translation = (
                languages.gap(language).join(own[mine]),
                languages.gap(target).join(cut[target][theirs]),
            )
            second = ANY_HELD.sub("", " ".join(other[beside[mine.start].start : beside[mine.stop - 1].stop]))
            if not 1 / _MOST_RATIO < languages.length_ratio(source, language, translation, target) < _MOST_RATIO:
                dropped["lengths too unlike"] += 1
                continue
            if codes:
                held = ANY_HELD.findall(source)
                if Counter(held) != Counter(ANY_HELD.findall(translation)) or len(held) > len(TAUGHT):
                    dropped["codes differ or are too many"] += 1
                    continue
                for char, stand_in in zip(held, TAUGHT, strict=False):
                    source, translation = source.replace(char, stand_in, 1), translation.replace(char, stand_in, 1)
            yield Example(source, second, translation, language, entry.terms)


def lexicon(examples: Iterable[Example], language: str, target: str) -> Glossary:
    """Aligned phrases, which stand in for a glossary's terms."""
    pairs = [(example.source, example.target) for example in examples if example.language == language][:_MINED_PAIRS]
    found = mining.mine(pairs, language, target, common=True, least=2)
    return Glossary(
        Term(one.term.source, one.term.target, case_sensitive=True)
        for one in found
        if len(one.term.target) > 1 and one.lines < 30 + len(pairs) // 100 and not one.term.target.endswith("X")
    )


class Mark(NamedTuple):
    """A term's place in the source, and in the target."""

    start: int
    end: int
    first: int
    last: int
    lemma: str
    """The glossary's spelling, where the target inflects it or makes it part of a compound. Else empty."""


def marks(example: Example, glossary: Glossary, target: str) -> list[Mark]:
    """The terms that the target holds too, and only once. Inflected ones teach the model to fit a term in."""
    found: list[Mark] = []
    for match in LineTerms(example.terms, glossary, example.language).match(example.source):
        place = renderings.find(match.term, example.target, target)
        if not place or len(renderings.places(place.text, example.target)) > 1:
            continue
        if not any(place.start < mark.last and mark.first < place.end for mark in found):
            is_plain = not place.inflected and renderings.word_around(example.target, *place[:2]) == place[:2]
            found.append(Mark(match.start, match.end, place.start, place.end, "" if is_plain else place.target))
    return found


def words_of(targets: Iterable[str], language: str) -> list[str]:
    """Stretches of target text that can pose as terms."""
    pattern = (
        r"[\p{Script=Han}\p{Script=Katakana}ー]{2,5}"
        if languages.is_cjk(language)
        else r"(?<=\w )\p{L}{5,}(?:-\p{L}+)?"
    )
    return sorted({word for text in targets for word in regex.findall(pattern, text)})


def marked(row: dict[str, Any], second: str, words: Sequence[str], chance: random.Random) -> tuple[Prompt, str]:
    """The example with some target terms written into its source. Swapped terms can only be got right by copying."""
    source, target = row["source"], row["target"]
    chosen = chance.sample(row["marks"], chance.randint(1, min(_MARKED_MOST, len(row["marks"]))))
    stand_ins = (stand_in for stand_in in TAUGHT if stand_in not in source)
    parts: list[str | Inline] = [""]
    changes, position = [], 0
    for start, end, first, last, lemma in sorted(Mark(**mark) for mark in chosen):
        term, draw = target[first:last], chance.random()
        parts[-1] = f"{parts[-1]}{source[position:start]}"
        if lemma:
            parts += [Inline(lemma), ""]
        elif draw < _AS_STAND_IN and (stand_in := next(stand_ins, None)):
            term = stand_in
            parts[-1] = f"{parts[-1]}{term}"
        else:
            if draw < _AS_STAND_IN + _KEPT and source[start:end].isascii():
                term = source[start:end].title() if term[0].isupper() else source[start:end]
            elif draw < _AS_STAND_IN + _KEPT + _SWAPPED and words:
                alike = (word for word in chance.choices(words, k=8) if word[0].isupper() == term[0].isupper())
                term = next(alike, term)
            parts += [Inline(term), ""]
        changes.append((first, last, term))
        position = end
    parts[-1] = f"{parts[-1]}{source[position:]}"
    for first, last, term in sorted(changes, reverse=True):
        target = target[:first] + term + target[last:]
    return Prompt(tuple(parts), second), target
