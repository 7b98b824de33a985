"""Whether a translation has its source's codes."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Protocol

from lorelingo.checks.pair import Pair
from lorelingo.formats import printf
from lorelingo.formats.rules import Rules
from lorelingo.markup import Code, Markup, Node, Span, choices

CODES_DIFFER = "its codes differ from the source's"
_PAIRED = "paired"
_DIRECTIVES = ("numbered directive", "directive", "other directive", "percent sign")
_NOT_COMPARED = ("reading", "ruby base")
"""A reading belongs to the source's script."""
_ADDRESSES = ("URL", "mail address", "Unix path", "relative path", "command")
_USAGE = re.compile(r"\[[^\W\d_a-z][^a-z]*\]|<[^\W\d_]{2}[\w ./-]*>")
"""As in `copy [OPTION] <file>`, where the words are for reading, and so are translated."""
_PLURAL_HEAD = re.compile(r"\{\s*([\w.]+)")
_KEYWORD = re.compile(r'([\w-]+)\s*[{=]"?$')
_CATEGORIES = {"zero", "one", "two", "few", "many", "other"}


class Worded(Protocol):
    @property
    def source(self) -> str: ...
    @property
    def target(self) -> str: ...


def differ(pair: Pair) -> bool:
    text = without_terms(pair.text, pair.terms, pair.markup)
    return bool(pair.rules.fault(pair.source, pair.text)) or all(
        fault(source, text, pair.markup, pair.rules) for source in {pair.source, pair.rules.plural or pair.source}
    )


def without_terms(text: str, terms: Iterable[Worded], markup: Markup) -> str:
    """A term's target may bring codes of its own, as [Dietrich] does."""
    for term in terms:
        if markup.codes(term.target) and not markup.codes(term.source):
            text = text.replace(term.target, " ")
    return text


def fault(source: str, text: str, markup: Markup, rules: Rules) -> str | None:
    """How the codes differ. printf's directives are compared by their arguments, so `%2$s … %1$d` matches `%d … %s`."""
    expected, found = (list(_comparable(markup.parse(one))) for one in (source, text))
    if _are_undone(expected, found) or (expected and _open_braces(text) != _open_braces(source)):
        return CODES_DIFFER
    if expected == found:
        return None
    one, other = (" ".join(code.raw for code in side if code.rule in _DIRECTIVES) for side in (expected, found))
    cause = None
    is_checked = rules.dialect not in ("", *printf.BRACE_DIALECTS)  # by the file's own, stricter rules
    if is_checked or printf.arguments(one, "c") is not None:
        expected, found = ([code for code in side if code.rule not in _DIRECTIVES] for side in (expected, found))
        cause = None if is_checked else printf.mismatch(one, other, "c", rules.may_omit)
        cause = CODES_DIFFER if cause and not other else cause
    ours, theirs = (Counter(code.raw for code in side if not _is_extra(code, source)) for side in (found, expected))
    lost, gained = list((theirs - ours).elements()), list((ours - theirs).elements())
    if not markup.dialects and _only_usage_differs(lost, gained, source, text):
        return cause
    return cause if not gained and (rules.may_omit or not lost) else CODES_DIFFER


def _comparable(nodes: Iterable[Node]) -> Iterator[Code]:
    for node in nodes:
        if isinstance(node, Code) and node.rule == "dollar variable":  # the bar only shows where its name ends
            yield Code(node.raw.removesuffix("|"), node.role, node.rule)
        elif isinstance(node, Code):
            yield from [node] * (node.rule not in _NOT_COMPARED and node.rule != choices.PLURAL)
        elif isinstance(node, Span) and node.rule == choices.PLURAL:  # languages differ in their number of branches
            head = _PLURAL_HEAD.match(node.open)
            name = head[1] if head and _has_sound_branches(node) else node.open
            yield from (Code(name, "style"), *dict.fromkeys(_comparable(node.inner)))
        elif isinstance(node, Span):
            is_ruby = node.rule in _NOT_COMPARED or node.close in ("</ruby>", "</rb>", "{/rb}")
            yield from [] if is_ruby else [Code(node.open, "style", _PAIRED), Code(node.close, "style", _PAIRED)]
            yield from _comparable(node.inner)


def _has_sound_branches(plural: Span) -> bool:
    openers = [plural.open, *(one.raw for one in plural.inner if isinstance(one, Code) and one.role == "branch")]
    keywords = {found[1] for opener in openers if (found := _KEYWORD.search(opener)) and not found[1].isdigit()}
    return "other" in keywords and keywords <= _CATEGORIES


def _are_undone(expected: list[Code], found: list[Code]) -> bool:
    """Whether codes that form a pair in the source are reversed, or cross another pair."""
    paired = {code.raw for code in expected if code.rule == _PAIRED}
    before, after = (sum(code.raw in paired and code.rule != _PAIRED for code in side) for side in (expected, found))
    return after > before


def _open_braces(text: str) -> int:
    return text.count("{") - text.count("}")


def _is_extra(code: Code, source: str) -> bool:
    """A translator may add an address of their own. One that the source has may also have gained an ending."""
    return code.rule in _ADDRESSES and code.raw not in source


def _only_usage_differs(lost: list[str], gained: list[str], source: str, text: str) -> bool:
    """Whether all that differs is such words, with each bracket still there."""
    return all(map(_USAGE.fullmatch, lost + gained)) and all(
        source.count(mark) == text.count(mark) for mark in {code[0] for code in lost + gained}
    )
