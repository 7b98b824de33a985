"""Messages that choose a branch by number or gender. Their structure is code, and their branches are text."""

from collections.abc import Iterator
from dataclasses import dataclass

import regex

from lorelingo.markup.nodes import Token

PLURAL, SELECT, NUMBER = "plural", "select", "plural's number"
"""The names of these codes' rules."""

_SELECTOR = r"\s*+(?:=\d++|[\w-]++)\s*+\{"
_ICU = regex.compile(
    rf"(?<head>\{{\s*+[\w.]++\s*+,\s*+(?<type>plural|selectordinal|select)\s*+,(?:\s*+offset:\s*+\d++)?{_SELECTOR})"
    r"|'[{}#]'|[{}#]"
)
_NEXT_BRANCH, _END = regex.compile(rf"\}}{_SELECTOR}"), regex.compile(r"\}\s*+\}")


@dataclass
class _Message:
    tokens: list[Token]
    counts: bool
    """Whether `#` stands for a number in it."""
    braces: int = 0
    """How many of its branch's own are open."""


def icu(text: str) -> Iterator[Token]:
    """`{keys, plural, =0 {No keys.} one {# key.} other {# keys.}}`. One that is not well closed is no message."""
    messages: list[_Message] = []
    position = 0
    while "," in text and (mark := _ICU.search(text, position)):
        start, position = mark.span()
        if mark["head"]:
            rule = SELECT if mark["type"] == "select" else PLURAL
            counts = rule == PLURAL or (bool(messages) and messages[-1].counts)
            messages.append(_Message([Token(start, position, "open", rule, "icu", "choice")], counts))
        elif not messages or mark[0][0] == "'":
            continue
        elif mark[0] == "#":
            if messages[-1].counts and not messages[-1].braces:
                messages[-1].tokens.append(Token(start, position, "named", NUMBER))
        elif mark[0] == "{" or messages[-1].braces:
            messages[-1].braces += 1 if mark[0] == "{" else -1
        elif branch := _NEXT_BRANCH.match(text, start):
            messages[-1].tokens.append(Token(start, position := branch.end(), "branch", messages[-1].tokens[0].rule))
        else:
            tokens = messages.pop().tokens
            if end := _END.match(text, start):
                yield from (*tokens, Token(start, position := end.end(), "close", tokens[0].rule, "icu"))


_FORM = r'(?:"[^"\n]*+"|[^,()"\n]*+)'
_UNREAL = regex.compile(
    rf"\{{\w++\}}\|(?:(?:plural|ordinal)\((?:\s*+\w++=(?<form>{_FORM}),?+)++"
    rf"|(?<gender>gender)\((?:\s*+(?<form>{_FORM}),?+){{1,3}}+)\)"
)


def unreal(text: str) -> Iterator[Token]:
    """`{Count}|plural(one=key,other="keys, many")` and `{Hero}|gender(he,she)`."""
    for message in _UNREAL.finditer(text) if "}|" in text else ():
        rule, position = SELECT if message["gender"] else PLURAL, message.start()
        for start, end in message.spans("form"):
            if start < end:
                quote = text[start] == '"'
                kind = "open" if position == message.start() else "branch"
                yield Token(position, start + quote, kind, rule, "unreal", "choice")  # type: ignore[arg-type]
                position = end - quote
        yield Token(position, message.end(), "close", rule, "unreal")
