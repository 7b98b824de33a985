"""Finds a term's target in a translation: as it is, with an ending, in a compound, or inflected."""

from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

import regex

from lorelingo import languages, lexicon, orthography
from lorelingo.terms.glossary import Term, fold

_SPACED = rf"[{languages.ALPHABETS}\p{{Armenian}}\p{{Georgian}}0-9]"
_IN_WORD = regex.compile(_SPACED)
_WORD_START, _WORD_END = regex.compile(rf"(?r){_SPACED}*+"), regex.compile(rf"{_SPACED}*+")
WORD = regex.compile(r"[\p{L}\p{M}]+")
_LONGEST_ENDING = 3
_SHORTEST_PART = 4
"""Without a dictionary, a shorter target that stands inside a word is taken to be there by accident."""


class Rendering(NamedTuple):
    start: int
    end: int
    target: str
    """The glossary's spelling."""
    text: str
    """What stands there."""
    inflected: bool = False
    """Whether that is another form of it."""


def comparable(text: str) -> str:
    """`text` without case, width or Chinese script, and of the same length."""
    return text.lower() if text.isascii() else "".join(map(_comparable_char, text))


@cache
def _comparable_char(char: str) -> str:
    return orthography.simplified_char(fold(char)[:1] or char)


def is_inside_word(text: str, place: int) -> bool:
    return 0 < place < len(text) and bool(_IN_WORD.match(text[place - 1]) and _IN_WORD.match(text[place]))


def _substrings(wanted: str, text: str) -> Iterator[tuple[int, int]]:
    needle, haystack = comparable(wanted), comparable(text)
    start = haystack.find(needle) if needle else -1
    while start >= 0:
        yield start, start + len(needle)
        start = haystack.find(needle, start + len(needle))


def occurrences(wanted: str, text: str) -> Iterator[tuple[int, int]]:
    """Where `wanted` stands, and is not just part of a word."""
    return (place for place in _substrings(wanted, text) if not any(is_inside_word(text, edge) for edge in place))


def places(wanted: str, text: str) -> list[tuple[int, int]]:
    """For showing a rendering that is known to be there: its occurrences, or else the words that hold it."""
    return list(occurrences(wanted, text)) or list(_substrings(wanted, text))


def word_around(text: str, start: int, end: int) -> tuple[int, int]:
    """The stretch, widened to whole words."""
    left = _WORD_START.match(text, 0, start) if is_inside_word(text, start) else None
    right = _WORD_END.match(text, end) if is_inside_word(text, end) else None
    return left.start() if left else start, right.end() if right else end


def _whole(wanted: str, text: str, _: str) -> Iterator[tuple[int, int]]:
    return occurrences(wanted, text)


def _parts(wanted: str, text: str, language: str) -> Iterator[tuple[int, int]]:
    """Where `wanted` has an ending, or is part of a compound: Tor in Tores and Stadttor, but not in Torte or Motor."""
    for start, end in _substrings(wanted, text):
        first, last = word_around(text, start, end)
        before, after = text[first:start], text[end:last]
        if not (words := lexicon.of(language)):
            fits = end - start >= _SHORTEST_PART and (not before or len(after) <= _LONGEST_ENDING)
        else:
            stem = wanted.split()[-1]
            known = words.forms(stem)
            is_ending = stem + after in known or (
                len(after) <= _LONGEST_ENDING and after.isalpha() and (len(known) < 2 or not words.lemma(stem + after))
            )
            fits = (not after or is_ending or words.ends_compound(after)) and (
                not before or words.begins_compound(before)
            )
        if fits:
            yield start, end


def _inflections(wanted: str, text: str, language: str) -> Iterator[tuple[int, int]]:
    """Where each word of `wanted` stands in one of its forms. The first may end a compound."""
    parts = WORD.findall(wanted)
    if not parts or not (words := lexicon.of(language)):
        return
    forms = [{form.lower() for form in (part, *words.compound_forms(part))} for part in parts]
    found = list(WORD.finditer(text))
    for run in zip(*(found[n:] for n in range(len(parts))), strict=False):
        if any(word[0].lower() not in own for word, own in zip(run[1:], forms[1:], strict=True)):
            continue
        first = run[0][0]
        size = max((len(form) for form in forms[0] if first.lower().endswith(form)), default=0)
        if size == len(first) or (size > _SHORTEST_PART and words.begins_compound(first[:-size])):
            yield run[0].end() - size, run[-1].end()


def _separated(wanted: str, text: str, language: str) -> Iterator[tuple[int, int]]:
    """Where a verb stands with its particle later in the text, as angreifen does in "greift den Ork an"."""
    found, words = list(WORD.finditer(text)), lexicon.of(language)
    for place, particle in enumerate(found if words else ()):
        stem = wanted.removeprefix(particle[0])
        if words and stem != wanted and len(stem) > _SHORTEST_PART:
            yield from (word.span() for word in found[:place] if word[0].lower() in words.forms(stem))


def find(term: Term, text: str, language: str, verbatim: bool = False) -> Rendering | None:
    """The plainest rendering. With `verbatim`, a target must be there letter for letter, if perhaps with an ending."""

    def found() -> Iterator[Rendering]:
        listed = (*term.targets, *term.forms)
        inflecting = () if verbatim or term.forms or term.is_kept else term.targets
        verbs = inflecting if term.word_class == "verb" else ()
        for search, options in ((_whole, listed), (_parts, listed), (_inflections, inflecting), (_separated, verbs)):
            for option in options:
                for start, end in search(option, text, language):
                    yield Rendering(start, end, option, text[start:end], search in (_inflections, _separated))

    def lost_capital(one: Rendering) -> bool:
        return one.target[0].isupper() and text[one.start].islower()

    # The dictionary forms of a noun may belong to a verb as well, so there the capital always counts.
    def counts(one: Rendering) -> bool:
        is_strict = term.case_sensitive or (one.inflected and not is_inside_word(text, one.start))
        return not (is_strict and lost_capital(one))

    return next(filter(counts, found()), None)


def forbidden(term: Term, text: str, language: str) -> list[tuple[int, int]]:
    """Where a forbidden target stands as a word of its own, in any form, and not as part of an allowed one."""
    if not term.forbidden:
        return []
    places = {
        place for word in term.forbidden for place in (*occurrences(word, text), *_inflections(word, text, language))
    }
    allowed = [place for target in (*term.targets, *term.forms) for place in occurrences(target, text)]
    return _apart(
        (start, end)
        for start, end in sorted(places)
        if not is_inside_word(text, start) and not any(first <= start and end <= last for first, last in allowed)
    )


def _apart(places: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
    kept: list[tuple[int, int]] = []
    for place in places:
        kept += [place] * (not kept or place[0] >= kept[-1][1])
    return kept


def spelling(found: Rendering, text: str) -> str:
    """The user's spelling, but with the form and first letter that its place in the sentence calls for."""
    if found.inflected:
        return found.text
    start, wanted = found.start, found.target
    opens = not any(char.isalnum() for char in text[:start]) and text[start].isupper() and wanted.split()[0].islower()
    return text[start] + wanted[1:] if opens or is_inside_word(text, start) else wanted
