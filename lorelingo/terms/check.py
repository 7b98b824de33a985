"""Finds duplicates, conflicts and suspect entries in a glossary."""

from collections.abc import Iterator
from typing import NamedTuple

import regex

from lorelingo.terms.files import Loaded
from lorelingo.terms.glossary import Term, fold

_BRACKETS = list(zip("(（[「《", ")）]」》", strict=True))
_LONGEST, _MOST_GROWTH = 90, 12
"""In UTF-8 bytes, since a glossary need not name its languages: some 15 words, and a note taken for a target."""


class Problem(NamedTuple):
    kind: str
    """skipped, duplicate, conflict or suspect."""
    place: str
    detail: str


def check(loaded: Loaded) -> list[Problem]:
    problems = [Problem("skipped", place, reason) for place, reason in loaded.skipped]
    first: dict[str, list[tuple[Term, str]]] = {}
    for term, place in zip(loaded.terms, loaded.places, strict=True):
        shown = f"{term.source} → {term.target}"
        rivals = first.setdefault(fold(term.source), [])
        earlier = next(
            (
                pair
                for pair in rivals
                if (pair[0].source == term.source or not (pair[0].case_sensitive or term.case_sensitive))
                and {pair[0].word_class, term.word_class} != {"noun", "verb"}
            ),
            None,
        )
        if earlier and earlier[0].target == term.target:
            problems.append(Problem("duplicate", place, f"{shown} repeats {earlier[1]}"))
        elif earlier:
            problems.append(
                Problem("conflict", place, f"{shown}, but {earlier[1]} has {earlier[0].source} → {earlier[0].target}")
            )
        else:
            problems += [Problem("suspect", place, f"{shown}: {doubt}") for doubt in _doubts(term)]
        rivals.append((term, place))
    return problems


def _doubts(term: Term) -> Iterator[str]:
    source, target = term.source, term.target
    if set(term.forbidden) & set(term.targets):
        yield "a target is also forbidden"
    if not regex.search(r"\p{L}", source):
        yield "the source has no letters"
    elif regex.fullmatch(r"[A-Za-z\p{Hiragana}\p{Katakana}]", source):
        yield "a single letter matches too much"
    elif source == target and regex.fullmatch(r"[A-Z]?[a-z]+", source) and _is_word(source):
        yield "an ordinary word is kept as it is"
    if any(
        text.count(left) != text.count(right) or regex.search(r"^[,;，、'’]|[,;，、-]$", text)
        for text in (source, target)
        for left, right in _BRACKETS
    ):
        yield "it looks like a fragment"
    size = len(source.encode(errors="replace"))
    if size > _LONGEST or len(target.encode(errors="replace")) > _MOST_GROWTH * max(4, size):
        yield "it is too long for a term"
    if "\ufffd" in source + target:
        yield "it holds a broken character"


def _is_word(text: str) -> bool:
    import simplemma

    return bool(simplemma.is_known(text.lower(), "en")) and simplemma.lemmatize(text.lower(), "en").islower()
