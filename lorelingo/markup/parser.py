"""Builds a line's tree from its tokens, and answers questions about it."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import takewhile

from lorelingo.errors import LorelingoError
from lorelingo.markup.nodes import Code, Node, Span, Token
from lorelingo.markup.scanner import Scanner

MAX_DEPTH = 40
Nodes = tuple[Node, ...]


class TooDeep(LorelingoError):
    """One line's fault, which need not stop the others."""


class Markup:
    """A parser for these `dialects`, or for all, and for `patterns`, regular expressions whose matches are codes."""

    def __init__(self, patterns: Sequence[str] = (), dialects: Sequence[str] = ()) -> None:
        self.patterns = tuple(patterns)
        self.dialects = tuple(name.strip().lower() for names in dialects for name in names.split(","))
        self._scanner = Scanner(self.patterns, self.dialects)
        self._parsed = lru_cache(maxsize=32)(self._parse)  # one line is asked about several times in a row

    def parse(self, text: str) -> Nodes:
        """The nodes' raw texts join to `text` again."""
        if not self._scanner.may_hold_code(text):
            return (text,) if text else ()
        return self._parsed(text)

    def _parse(self, text: str) -> Nodes:
        tokens = list(self._scanner.tokens(text))
        return _Tree(text, tokens).nodes(0, len(tokens), 0, len(text))

    def codes(self, text: str) -> list[str]:
        """Every code, in order, at any depth."""
        return [code.raw for code in codes(self.parse(text))]

    def same_codes(self, one: str, other: str) -> bool:
        return sorted(self.codes(one)) == sorted(self.codes(other))

    def flatten(self, text: str) -> list[str | Code]:
        return flatten(self.parse(text))

    def words(self, text: str) -> str:
        return words(self.parse(text))

    def plain(self, text: str) -> str:
        return plain(self.parse(text))

    def map_text(self, text: str, change: Callable[[str], str]) -> str:
        """`text` with all that is not a code changed."""

        def changed(node: Node) -> str:
            if isinstance(node, Span):
                return node.open + "".join(map(changed, node.inner)) + node.close
            return change(node) if isinstance(node, str) else node.raw

        return "".join(map(changed, self.parse(text)))


def codes(nodes: Iterable[Node]) -> Iterator[Code]:
    """A span gives a code for each of its ends."""
    for node in nodes:
        if isinstance(node, Span):
            yield from (Code(node.open, "style", node.rule), *codes(node.inner), Code(node.close, "style", node.rule))
        elif isinstance(node, Code):
            yield node


def flatten(nodes: Iterable[Node]) -> list[str | Code]:
    """What a reader sees: the text, with the first branch of each choice, and the codes that print."""
    flat: list[str | Code] = []
    for node in nodes:
        if isinstance(node, Span):
            flat += flatten(takewhile(lambda one: not (isinstance(one, Code) and one.role == "branch"), node.inner))
            flat += ["\n"] * (node.shape == "aside")
        elif isinstance(node, str) or node.role in ("named", "value"):
            flat.append(node)
        elif node.role != "style":
            flat.append("\n")
    return flat


def words(nodes: Iterable[Node]) -> str:
    """All the text between the codes, with each branch on a line of its own."""
    shown = (node for node in nodes if not isinstance(node, Code) or node.role == "branch")
    return " ".join(
        words(node.inner) if isinstance(node, Span) else node if isinstance(node, str) else "\n" for node in shown
    )


def plain(nodes: Iterable[Node]) -> str:
    """What a reader sees, without the codes."""
    return "".join(node if isinstance(node, str) else " " for node in flatten(nodes))


class _Tree:
    def __init__(self, text: str, tokens: list[Token]) -> None:
        self._text, self._tokens, self._partners = text, tokens, _pair(text, tokens)

    def nodes(self, first: int, last: int, position: int, end: int, depth: int = 0) -> Nodes:
        """Of the text from `position` to `end`, which holds the tokens from `first` to `last`."""
        if depth > MAX_DEPTH:
            raise TooDeep(f"The markup is nested more than {MAX_DEPTH} deep.")
        text, found, index = self._text, list[Node](), first
        while index < last:
            token, partner = self._tokens[index], self._partners.get(index, last)
            raw, stop = text[token.start : token.end], token.end
            node: Node | None
            if partner < last:  # else the pair crosses the end of the span that it begins in
                close = self._tokens[partner]
                inner = self.nodes(index + 1, partner, token.end, close.start, depth + 1)
                node = Span(raw, inner, text[close.start : close.end], token.shape, token.rule)
                index, stop = partner, close.end
            else:
                role = token.alone if token.kind == "open" or token.kind == "close" else token.kind
                node = Code(raw, role, token.rule) if role else None
            if node:
                found += [text[position : token.start], node] if token.start > position else [node]
                position = stop
            index += 1
        return (*found, text[position:end]) if position < end else tuple(found)


def _pair(text: str, tokens: list[Token]) -> dict[int, int]:
    """The closing token of each opening token that has one."""
    partners: dict[int, int] = {}
    waiting: dict[str, list[int]] = defaultdict(list)
    for index, token in enumerate(tokens):
        if token.kind == "open":
            waiting[token.name].append(index)
            if text[token.start] == "<":
                waiting[""].append(index)
        elif token.kind == "close":
            openers = waiting[token.name]
            while openers and openers[-1] in partners:
                openers.pop()
            if openers:
                partners[openers.pop()] = index
    return partners
