"""What a file demands of a translation in one place. The rules are data, so they can be applied without the file."""

import re
from typing import NamedTuple

from lorelingo.formats import printf

_BANS = {
    "line break": re.compile("[\r\n]"),
    "tab": re.compile("\t"),
    "blank line": re.compile(r"\n[ \t\r]*\n"),
    "control character": re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]"),
    "gettext separator": re.compile("\x04"),
}
_NO_TEXT = re.compile("[\0\ud800-\udfff]")
INLINE_CODE = re.compile(r'<x id="(\d+)"/>|<g id="(\d+)">|</g>')
"""How an inline element of XLIFF or TMX stands in a text."""


class Rules(NamedTuple):
    bans: str = ""
    """What cannot be stored there, by its names in `_BANS`, with commas between."""
    longest: int = 0
    inline_codes: int = 0
    """How many inline elements it may use."""
    dialect: str = ""
    """Of a format string, as `printf.DIALECTS` names it."""
    plural: str = ""
    """The plural source, against which every form's arguments are checked."""
    may_omit: bool = False
    """Whether it is a plural form for so few numbers that it may spell the number out."""

    def fault(self, source: str, text: str) -> str | None:
        """Why the file would not load, or the program fail, with this text."""
        if _NO_TEXT.search(text):
            return "it holds a character that is not text"
        for name in filter(None, self.bans.split(",")):
            if _BANS[name].search(text):
                return f"this file cannot hold a {name} there"
        if self.longest and len(text) > self.longest:
            return f"it is longer than the {self.longest:,} characters that this file holds"
        if self.inline_codes and not self._tags_are_sound(text):
            return "its inline tags are not paired, or are not the source's"
        return printf.mismatch(self.plural or source, text, self.dialect, self.may_omit) if self.dialect else None

    def _tags_are_sound(self, text: str) -> bool:
        depth, numbers = 0, []
        for tag in INLINE_CODE.finditer(text):
            depth += bool(tag[2]) - (tag[0] == "</g>")
            numbers += [int(number) for number in tag.groups() if number]
            if depth < 0:
                return False
        return not depth and len(set(numbers)) == len(numbers) and all(0 < n <= self.inline_codes for n in numbers)


NO_RULES = Rules()


def with_edge_newlines(source: str, text: str) -> str:
    """`text`, beginning and ending with a line break just where `source` does. gettext demands it."""
    body = source.strip("\r\n")
    before, _, after = source.partition(body) if body else ("", "", "")
    if bool(before) != text.startswith(("\r", "\n")):
        text = before + text.lstrip("\r\n")
    if bool(after) != text.endswith(("\r", "\n")):
        text = text.rstrip("\r\n") + after
    return text
