"""JSON as both a value and a text, so that one string can be changed and every other byte left alone."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from lorelingo.errors import LorelingoError
from lorelingo.formats.files import Splice, spliced

Path = tuple[str | int, ...]
_STRING = r'"(?:[^"\\]++|\\.)*+"'
_COMMENT = re.compile(rf"{_STRING}|(//[^\r\n]*|/\*.*?(?:\*/|\Z))", re.DOTALL)
_LAST_COMMA = re.compile(rf"{_STRING}|(,)(?=\s*+[\]}}])", re.DOTALL)
_TOKEN = re.compile(rf"{_STRING}|[\[\]{{}}]|[^\s,:\[\]{{}}]+", re.DOTALL)
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")


def _strict(text: str) -> str:
    """With spaces for the comments and last commas that people and game engines allow. All else keeps its place."""
    for pattern in (_COMMENT, _LAST_COMMA):
        text = pattern.sub(lambda found: re.sub(r"\S", " ", found[0]) if found[1] else found[0], text)
    return text


def parse(text: str, where: str) -> Any:
    try:
        try:
            value = json.loads(text)
        except ValueError:
            value = json.loads(_strict(text))
        if _SURROGATE.search(text):
            json.dumps(value, ensure_ascii=False).encode()
    except UnicodeEncodeError as error:
        half = json.dumps(error.object[error.start])
        raise LorelingoError(f"{where} holds {half}, which is half of a character.") from error
    except (ValueError, RecursionError) as error:
        raise LorelingoError(f"{where} is not valid JSON: {error}.") from error
    return value


def parse_lines(lines: Iterator[str], name: str) -> Iterator[Any]:
    return (parse(line, f"{name}, line {number},") for number, line in enumerate(lines, 1) if line.strip())


@dataclass(slots=True)
class _Value:
    member: int
    """Where its key starts, or in a list, itself."""
    start: int
    end: int
    children: list["_Value"] = field(default_factory=list)


Model = Callable[[Path], "tuple[JsonText, Path] | None"]
"""Where the likeness of a missing value stands, to be copied with its other members."""


class JsonText:
    def __init__(self, text: str) -> None:
        """`text` is known to parse."""
        self.text = text
        self._escapes = text.isascii() and bool(re.search(r"\\u(?!00[0-7])", text))

    @cached_property
    def _values(self) -> dict[Path, _Value]:
        values: dict[Path, _Value] = {}
        unclosed: list[tuple[Path, _Value]] = []
        key = None
        for token in _TOKEN.finditer(_strict(self.text)):
            if token[0] in ("]", "}"):
                unclosed.pop()[1].end = token.end()
                continue
            path, parent = unclosed[-1] if unclosed else ((), None)
            if parent and self.text[parent.start] == "{" and key is None:
                key = token
                continue
            value = _Value((key or token).start(), *token.span())
            if parent:
                path = (*path, json.loads(key[0]) if key else len(parent.children))
                parent.children.append(value)
            values[path], key = value, None
            if token[0] in ("[", "{"):
                unclosed.append((path, value))
        return values

    def _dumped(self, text: str) -> str:
        return json.dumps(text, ensure_ascii=self._escapes)

    def _holds(self, path: Path, step: str | int) -> bool:
        """Whether `path` is the kind of container that `step` can go into."""
        return path in self._values and self.text[self._values[path].start] == "[{"[isinstance(step, str)]

    def splices(self, texts: Mapping[Path, str], model: Model = lambda _: None) -> list[Splice]:
        """What sets these strings. Members that are missing on the way are added."""
        changes: dict[Path, dict[Path, str]] = defaultdict(dict)
        for path, text in texts.items():
            depth = next((n for n, step in enumerate(path) if not self._holds(path[:n], step)), len(path))
            changes[path[:depth]][path[depth:]] = text
        splices = []
        added: dict[Path, dict[Any, str]] = defaultdict(dict)
        for path, below in changes.items():
            if value := self._values.get(path):
                splices.append(Splice(value.start, value.end, self._made(path, below, model)))
            else:
                added[path[:-1]][path[-1]] = self._made(path, below, model)
        return splices + [self._appended(path, members, model) for path, members in added.items()]

    def _made(self, path: Path, below: Mapping[Path, str], model: Model) -> str:
        if () in below:
            return self._dumped(below[()])
        if not (likeness := model(path)) or likeness[1] not in likeness[0]._values:
            return "null"
        other, there = likeness
        value, inside = other._values[there], {there + rest: text for rest, text in below.items()}
        return spliced(other.text, other.splices(inside), value.start, value.end)

    def _appended(self, path: Path, members: dict[Any, str], model: Model) -> Splice:
        """Spaced as the container's last member is."""
        container, text = self._values[path], self.text
        last = container.children[-1] if container.children else None
        colon, gap = ": ", " "
        if last:
            before = text[container.children[-2].end if container.children[1:] else container.start : last.member]
            spaced = re.search(r"[ \t]*:[ \t]*\Z", text[last.member : last.start])
            colon, indent = spaced[0] if spaced else colon, re.search(r"\r?\n[ \t]*\Z", before)
            gap = indent[0] if indent else " " * (colon.endswith(" ") if spaced else before != ",")
        if text[container.start] == "{":
            new = [self._dumped(name) + colon + value for name, value in members.items()]
        else:
            places = range(len(container.children), max(members) + 1)
            new = [members.get(place) or self._made((*path, place), {}, model) for place in places]
        if last:
            return Splice(last.end, last.end, "".join(f",{gap}{member}" for member in new))
        return Splice(container.start + 1, container.start + 1, ", ".join(new))
