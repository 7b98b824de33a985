"""A PO file's header: its language, charset and plural rule, and changing one field of it alone."""

import codecs
import gettext
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from lorelingo.formats import po
from lorelingo.formats.files import Splice

_CHARSET = re.compile(r"text/plain; *charset=([\w.-]+)", re.IGNORECASE)
_OFTEN = 5
"""msgfmt lets a plural form leave out its number only if fewer than this many of the numbers to 1,000 select it."""
_MOST_FORMS = 6
"""Arabic's. No language has more."""


class Plurals(NamedTuple):
    forms: int
    singular: int
    """The form for 1."""
    rare: frozenset[int]


@lru_cache(maxsize=64)
def plurals_of(rule: str) -> Plurals | None:
    """None for a template's `nplurals=INTEGER`, and for a rule that cannot be evaluated."""
    if not (stated := re.search(r"nplurals\s*=\s*(\d+)\s*;\s*plural\s*=([^;]+)", rule)):
        return None
    try:
        select, count = gettext.c2py(stated[2].strip()), int(stated[1])
        uses = Counter(map(select, range(1001)))
    except (ValueError, ZeroDivisionError, SyntaxError, RecursionError):
        return None
    if not 0 < count <= _MOST_FORMS:
        return None
    return Plurals(count, select(1), frozenset(form for form in range(count) if uses[form] < _OFTEN and count > 1))


def declared_codec(text: str) -> str | None:
    try:
        return codecs.lookup(declared[1]).name if (declared := _CHARSET.search(text)) else None
    except LookupError:  # a template says CHARSET
        return None


def locale_of(code: str) -> str:
    """As gettext spells it."""
    code = {"zh-Hant": "zh-TW", "zh-Hans": "zh-CN"}.get(code, code)
    return code.replace("-Latn", "@latin").replace("-", "_")


@dataclass
class Header:
    file_text: str
    line_end: str
    string: po.Field | None
    """The `msgstr` that holds it. None in a file with no header."""

    @property
    def text(self) -> str:
        return self.string.text if self.string else ""

    def get(self, name: str) -> str | None:
        found = re.search(rf"^{name}:[ \t]*(.*)", self.text, re.MULTILINE)
        return found[1].strip() if found else None

    def splices(self, values: Mapping[str, str]) -> list[Splice]:
        """What sets these fields, and leaves the others as they are laid out."""
        end = self.line_end
        lines = {name: po.quote(f"{name}: {value}\n", end) for name, value in values.items()}
        if not (string := self.string):
            return [Splice(0, 0, end.join(['msgid ""', 'msgstr ""', *lines.values(), "", ""]))] if lines else []
        splices = []
        for name, line in lines.items():
            # From the name to the next "\n", across any strings that the value is wrapped over.
            field = re.compile(rf'(?:(?<=")|(?<=\\n)){name}:(?:[^"\\]|\\[^n]|"\s*")*?(?:\\n|(?="\Z))')
            if found := field.search(self.file_text, string.start, string.end):
                splices.append(Splice(*found.span(), line[1:-1]))
            else:
                gap = '"\\n"' + end if string.text and not string.text.endswith("\n") else ""
                splices.append(Splice(string.end, string.end, end + gap + line))
        return splices
