"""The syntax of PO files: each message with the places of its parts, so that one string can be replaced alone."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from lorelingo.errors import LorelingoError

_STRING = r'"(?:[^"\\\r\n]++|\\.|\\\r?\n)*+"'
_STRINGS = re.compile(_STRING)
_TOKEN = re.compile(
    r"\s*+(?:(?P<comment>#[^\r\n]*)"
    rf"|(?P<keyword>msgctxt|msgid_plural|msgid|msgstr(?:\s*\[\s*(?P<form>\d+)\s*\])?)\s*+(?P<strings>{_STRING}(?:\s*+{_STRING})*+)"
    r"|(?P<domain>domain[ \t][^\r\n]*)|(?P<end>\Z))"
)
_ESCAPE = re.compile(r"((?:\\[0-7]{1,3}|\\x[0-9A-Fa-f]{1,2})+)|\\(\r?\n|.)")
_BYTE = re.compile(r"\\x(\w+)|\\(\d+)")
_ESCAPED = dict(zip('ntrabfv\\"', '\n\t\r\a\b\f\v\\"', strict=True))
_ESCAPING = str.maketrans({char: "\\" + letter for letter, char in _ESCAPED.items()})


class Field(NamedTuple):
    text: str
    keyword: int
    """Where its keyword starts."""
    start: int
    """Of its first quote."""
    end: int


@dataclass(slots=True)
class Message:
    start: int
    """Of its first comment or keyword."""
    domain: str = ""
    comments: list[re.Match[str]] = field(default_factory=list)
    fields: dict[str, Field] = field(default_factory=dict)
    """`msgctxt`, `msgid` and `msgid_plural`."""
    forms: dict[int, Field] = field(default_factory=dict)
    """Its `msgstr`, or one for each plural form."""

    def text(self, keyword: str) -> str:
        return self.fields[keyword].text if keyword in self.fields else ""

    def form(self, number: int) -> str:
        return self.forms[number].text if number in self.forms else ""

    @property
    def flag_lines(self) -> list[re.Match[str]]:
        return [comment for comment in self.comments if comment["comment"].startswith("#,")]

    @property
    def flags(self) -> list[str]:
        return [flag.strip() for line in self.flag_lines for flag in line["comment"][2:].split(",")]

    @property
    def end(self) -> int:
        return max(form.end for form in self.forms.values())


def parse(text: str, name: str, encoding: str) -> Iterator[Message]:
    """The messages that are not obsolete. Escapes such as `\\302\\240` are bytes in `encoding`."""

    def invalid(position: int, cause: str) -> LorelingoError:
        line = text.count("\n", 0, len(text) - len(text[position:].lstrip())) + 1
        return LorelingoError(f"{name} is not a valid PO file: line {line} {cause}.")

    position, domain, message = 0, "", None
    while token := _TOKEN.match(text, position):
        keyword, start, position = token["keyword"] or "", token.end() - len(token[0].lstrip()), token.end()
        if message and message.forms and not keyword.startswith("msgstr"):
            yield message
            message = None
        if message and message.fields and not (keyword or token["comment"]):
            raise invalid(message.start, "begins an entry that has no msgstr")
        if token["end"] is not None:
            return
        if token["domain"]:
            domain, message = token["domain"].split()[-1].strip('"'), None
        elif (token["comment"] or "").startswith("#~"):
            message = message if message and message.fields else None  # the comments above were an obsolete entry's
        elif token["comment"]:
            (message := message or Message(start, domain)).comments.append(token)
        else:
            message = message or Message(start, domain)
            value = Field(_unquote(token["strings"], encoding), start, *token.span("strings"))
            if keyword in message.fields:
                raise invalid(message.start, "begins an entry that has no msgstr")
            if not keyword.startswith("msgstr"):
                message.fields[keyword] = value
            elif "msgid" not in message.fields or int(token["form"] or 0) in message.forms:
                raise invalid(start, "has a msgstr with no msgid")
            else:
                message.forms[int(token["form"] or 0)] = value
    raise invalid(position, "has a quote that is not closed, or an unknown keyword")


def obsolete(text: str) -> Iterator[tuple[int, int, str]]:
    """Where each obsolete message stands with its comments, and its text without the `#~`."""
    for block in re.finditer(r"(?m)^(?:#.*(?:\n|\Z))++", text):
        if last := list(re.finditer(r"(?m)^#~(?!\|)(.*\n?)", block[0])):
            yield block.start(), block.start() + last[-1].end(), "".join(line[1] for line in last)


def _unquote(strings: str, encoding: str) -> str:
    def unescape(escape: re.Match[str]) -> str:
        if escape[1]:
            values = (int(hexed, 16) if hexed else int(octal, 8) % 256 for hexed, octal in _BYTE.findall(escape[1]))
            return bytes(values).decode("utf-8" if encoding.startswith("utf") else encoding, "replace")
        return "" if escape[2].endswith("\n") else _ESCAPED.get(escape[2], escape[0])

    return "".join(_ESCAPE.sub(unescape, string[1:-1]) for string in _STRINGS.findall(strings))


def quote(text: str, line_end: str) -> str:
    """As gettext lays it out, with a string for each line, but never wrapped."""
    lines = re.findall(r"[^\n]*\n|[^\n]+", text)
    return line_end.join(f'"{line.translate(_ESCAPING)}"' for line in (lines if len(lines) == 1 else ["", *lines]))
