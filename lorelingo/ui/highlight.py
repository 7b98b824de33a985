"""A translation as HTML, with its terms, codes and doubtful parts marked on both sides."""

from collections.abc import Iterator, Sequence

import regex

from lorelingo import pages
from lorelingo.checks import language, numbers
from lorelingo.markup import Code, Markup, Node
from lorelingo.terms import renderings
from lorelingo.translator import Translation

Stretch = tuple[str, str]
"""Some text, and how it is marked."""


def render(source: str, result: Translation, pair: tuple[str, str], markup: Markup, locale: str) -> str:
    doubtful = [numbers.NUMBER] * ("changed_number" in result.flags)
    leftover = [pattern] if "source_script" in result.flags and (pattern := language.leftover(*pair)) else []
    written = [(term.written or term.source, "applied" if term.applied else "missed") for term in result.terms]
    targets = [(term.form or term.target, "applied") for term in result.terms if term.applied]
    sides = [
        (pair[0], list(_stretches(markup.parse(source), written, doubtful))),
        (pair[1], list(_stretches(markup.parse(result.text), targets, doubtful + leftover))),
    ]
    marked = any(kind for _, stretches in sides for _, kind in stretches)
    return pages.render("translation", locale=locale, sides=sides * marked, terms=result.terms, flags=result.flags)


def _stretches(
    nodes: Sequence[Node], terms: Sequence[Stretch], doubtful: Sequence["regex.Pattern[str]"]
) -> Iterator[Stretch]:
    for node in nodes:
        if isinstance(node, Code):
            yield node.raw, "code"
        elif not isinstance(node, str):
            yield from ((node.open, "code"), *_stretches(node.inner, terms, doubtful), (node.close, "code"))
        else:
            places = [(*place, kind) for term, kind in terms for place in renderings.places(term, node)]
            places += [
                (found.start(), found.end(), "doubt") for pattern in doubtful for found in pattern.finditer(node)
            ]
            position = 0
            for start, end, kind in sorted(places, key=lambda place: (place[0], -place[1])):
                if start >= position:
                    yield from ((node[position:start], ""), (node[start:end], kind))
                    position = end
            yield node[position:], ""
