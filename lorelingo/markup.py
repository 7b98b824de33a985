"""Tells codes from text: printf, braces, tags, variables, RPG Maker and FFXIV codes, and the user's own patterns."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

import regex

from lorelingo.errors import LorelingoError
from lorelingo.orthography import HELD

MAX_DEPTH = 40

Role = Literal["named", "value", "style", "break"]
"""`named` and `value` print something, and only `named` may change places. `break` divides the text around it."""


@dataclass(frozen=True)
class Code:
    raw: str
    role: Role


@dataclass(frozen=True)
class Span:
    """A pair of codes around text that is translated."""

    open: str
    inner: str
    close: str

    @property
    def raw(self) -> str:
        return self.open + self.inner + self.close

    @property
    def is_choice(self) -> bool:
        return self.open.startswith(("<If(", "<Switch("))

    @property
    def stands_apart(self) -> bool:
        return self.open.startswith(("(-", "<Case(", "<Default"))


Node = str | Code | Span

_NAME = r"[A-Za-z_][A-Za-z0-9_]*"
_ARGUMENTS = r"(?:\((?&balanced)\))"
_ATTRIBUTES = r"""(?:=[^<>\n]+|(?:\s+[\w:-]+\s*=\s*(?:"[^"<]*"|'[^'<]*'|[^\s<>"']+?))+)"""
_HEX = r"(?:[0-9A-F]{2})+"
_COLOUR = rf"<UI(?:Foreground|Glow)>{_HEX}</UI(?:Foreground|Glow)>"
_CODES = rf"""
(?(DEFINE)
  (?<balanced>(?:[^()\n]{{1,200}}+|\((?&balanced)\)){{0,20}}+)
  (?<braced>\{{(?:[^{{}}\n]{{1,200}}+|(?&braced)){{0,20}}+\}})
  (?<bracketed>\[(?:[^\[\]\n]{{1,200}}+|(?&bracketed)){{0,20}}+\])
)
(?<close>(?:<(?<name>UI)(?:Foreground|Glow)>01</UI(?:Foreground|Glow)>)+|\\(?<name>[Cc])\[0\]
  |</(?<name>[A-Za-z0-9][A-Za-z0-9:_-]*)>|\[/(?<name>[a-z]+)\]|\{{/(?<name>[a-z]+)\}}|(?<name>-)\))
|(?<open>(?=<(?<name>UI))(?:(?!<\w+>01<){_COLOUR})+|\\(?<name>[Cc])\[\d+\]|\((?<name>-))
|(?<value><(?!Emphasis|Case|If)(?<holder>[A-Z0-9][A-Za-z0-9]*){_ARGUMENTS}?>
   (?:{_HEX}|\w+Parameter\(\d+\))</(?P=holder)>)
|(?<break><Else/>|<[Bb][Rr]\s*/?>|(?:\\r)?\\n(?![\[<])|\\t|\\N(?![\[<]))
|(?<value><[A-Za-z][A-Za-z0-9:_-]*+(?:{_ARGUMENTS}|{_ATTRIBUTES})?\s*/>)
|(?<open><(?<name>[A-Za-z0-9][A-Za-z0-9:_-]*+)(?:{_ARGUMENTS}|{_ATTRIBUTES})?>
  |\[(?<name>[a-z]+)(?:=[^\]\n]{{1,200}})?\]|\{{(?<name>[a-z]+)(?:=[^}}\n]{{1,200}})?\}})
|(?<style>\{{\\[^}}\n]{{1,200}}\}}|\\[.|!><^{{}}$])
|(?<value>\{{(?::[^{{}}]{{0,20}})?\}})
|(?<named>\$?(?&braced)|%(?:\d+\$|\({_NAME}\))[-+\#0]*\d*(?:\.\d+)?(?:ll?|h|z)?[A-Za-z@]
  |%[A-Z_]{{2,}}%|%(?&braced)|\[[a-z]\w*[_.][\w.]+\]|\${_ARGUMENTS}
  |\${_NAME}(?:\.{_NAME}|\[\$?\w+\])*\|?|(?<![\w@])@{_NAME})
|(?<value>%%|%[-+\#0]*\d*(?:\.\d+)?(?:ll?|h|z)?[sdiufFeEgGxXc@]|(?<!\d)%[1-9](?!\d)|\\[A-Za-z]+(?&bracketed)|\\G
  |&(?:[a-z]{{2,8}}|\#\d+|\#x[0-9A-Fa-f]+);|https?://[!\#-;=?-~]*[A-Za-z0-9/]|[{HELD}])
"""
_STARTS_CODE = rf"[<\\{{%$\[&@(h{HELD}-]"
_MAY_HOLD_CODE = regex.compile(rf"[<\\{{%$\[&@{HELD}]|\(-|://")
_CONTROL_TOKEN = regex.compile(r"</?(?:s|pad|unk|extra_id_\d+)>")
_Token = tuple[int, int, str, str]


class Markup:
    """A parser for the built-in codes and for `patterns`, regular expressions whose matches are codes too."""

    def __init__(self, patterns: Sequence[str] = ()) -> None:
        self.patterns = tuple(patterns)
        try:
            self._own = regex.compile("|".join(f"(?:{pattern})" for pattern in patterns)) if patterns else None
        except regex.error as error:
            raise LorelingoError(f"A markup pattern is not a regular expression: {error}") from error
        self._codes = regex.compile(f"(?={_STARTS_CODE})(?:{_CODES})", regex.VERBOSE)
        self._parsed = lru_cache(maxsize=32)(self._parse)  # one line is asked about several times in a row

    def parse(self, text: str) -> Sequence[Node]:
        """The top level of `text`. The nodes' raw texts join to `text` again."""
        if not self._own and not _MAY_HOLD_CODE.search(text):
            return [text] if text else []
        return self._parsed(text)

    def _parse(self, text: str) -> list[Node]:
        tokens = list(self._tokens(text))
        partners = _pair(tokens)
        nodes: list[Node] = []
        position = 0
        for index, (start, end, kind, _) in enumerate(tokens):
            if start < position:
                continue
            node: Node | None
            if index in partners:
                close_start, close_end = tokens[partners[index]][:2]
                node, end = Span(text[start:end], text[end:close_start], text[close_start:close_end]), close_end
            else:
                node = _lone(text[start:end], kind)
            if node:
                nodes += [text[position:start], node] if start > position else [node]
                position = end
        return [*nodes, text[position:]] if position < len(text) else nodes

    def _tokens(self, text: str) -> Iterator[_Token]:
        position = 0
        own = [match.span() for match in self._own.finditer(text) if match[0]] if self._own else []
        for start, end in [*own, (len(text), len(text))]:
            for match in self._codes.finditer(text, position, start):
                kind = next(kind for kind in ("close", "open", "value", "named", "style", "break") if match[kind])
                yield match.start(), match.end(), kind, (match["name"] or "").lower()
            if end > start:
                yield start, end, "value", ""
            position = end

    def codes(self, text: str) -> list[str]:
        """Every code, in order, at any depth."""
        found = []
        for node in self.parse(text):
            if isinstance(node, Span):
                found += [node.open, *self.codes(node.inner), node.close]
            elif isinstance(node, Code):
                found.append(node.raw)
        return found

    def same_codes(self, one: str, other: str) -> bool:
        return sorted(self.codes(one)) == sorted(self.codes(other))

    def flatten(self, text: str) -> list[str | Code]:
        """What a reader sees: the text, with the first branch of each choice, and the codes that print."""
        flat: list[str | Code] = []
        for node in self.parse(text):
            if isinstance(node, Span):
                flat += self.flatten(node.inner.partition("<Else/>")[0] if node.is_choice else node.inner)
                flat += ["\n"] * node.stands_apart
            elif isinstance(node, str) or node.role in ("named", "value"):
                flat.append(node)
            elif node.role == "break":
                flat.append("\n")
        return flat

    def prints(self, text: str) -> bool:
        """Whether any code in it prints something."""
        return any(isinstance(node, Code) for node in self.flatten(text))

    def words(self, text: str) -> str:
        """All the text between the codes, in every branch."""
        nodes = self.parse(text)
        return " ".join(
            self.words(node.inner) if isinstance(node, Span) else node for node in nodes if not isinstance(node, Code)
        )

    def map_text(self, text: str, change: Callable[[str], str]) -> str:
        """`text` with all that is not a code changed."""
        return "".join(
            change(node)
            if isinstance(node, str)
            else node.open + self.map_text(node.inner, change) + node.close
            if isinstance(node, Span)
            else node.raw
            for node in self.parse(text)
        )

    def plain(self, text: str) -> str:
        """What a reader sees, without the codes."""
        return "".join(node if isinstance(node, str) else " " for node in self.flatten(text))


def _pair(tokens: list[_Token]) -> dict[int, int]:
    """The closing token of each opening token that has one."""
    partners: dict[int, int] = {}
    waiting: dict[str, list[int]] = defaultdict(list)
    depths: list[tuple[int, int]] = []
    for index, (_, _, kind, name) in enumerate(tokens):
        if kind == "open":
            waiting[name].append(index)
        elif kind == "close" and waiting[name]:
            opener, depth = waiting[name].pop(), 1
            partners[opener] = index
            while depths and depths[-1][0] > opener:
                depth = max(depth, depths.pop()[1] + 1)
            if depth > MAX_DEPTH:
                raise LorelingoError(f"The markup is nested more than {MAX_DEPTH} deep.")
            depths.append((opener, depth))
    return partners


def _lone(raw: str, kind: str) -> Code | None:
    """A token with no partner, or None where it is ordinary text."""
    if raw in ("(-", "-)") or _CONTROL_TOKEN.fullmatch(raw):
        return None
    if kind == "open" and raw[0] in "{[" and "=" not in raw:
        return Code(raw, "named")
    if kind == "open" and regex.fullmatch(r"<[a-z]{2,}\w*>|<t>", raw):
        return Code(raw, "value")
    roles: dict[str, Role] = {"value": "value", "named": "named", "break": "break"}
    return Code(raw, roles.get(kind, "style"))


MARKUP = Markup()
