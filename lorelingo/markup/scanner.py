"""Finds a line's tokens: the user's patterns first, then the dialects' scans, then their rules in between."""

import re
from collections.abc import Iterator, Sequence
from functools import cache

import regex

from lorelingo.errors import LorelingoError
from lorelingo.markup import engines, general
from lorelingo.markup.nodes import Token
from lorelingo.markup.rules import Dialect, Rule

# Where two rules match at one place, the earlier wins, so the more particular dialects come first.
_ORDER = (
    *(general.PATHS, general.RUBY, general.WEBLATE, general.ICU, engines.RPG_MAKER, general.ESCAPES),
    *(engines.FFXIV, engines.UNREAL, engines.PARADOX, engines.MINECRAFT, general.BBCODE, engines.RENPY),
    *(general.XML, general.PRINTF, general.VARIABLES),
)
DIALECTS = {dialect.name: dialect for dialect in _ORDER}
ENGINES = ("ffxiv", "minecraft", "paradox", "renpy", "rpgmaker", "unreal")
PATTERN_SECONDS = 1.0
"""For the user's patterns on one text. A sound one takes milliseconds on the longest."""
OWN = "the user's pattern"
_NAME_GROUP = re.compile(r"(?<=\(\?<|\?P=)name\b")
"""Each rule gets a group of its own for it, since `lastgroup` goes wrong where groups share a name."""
_PATH_SIGN = re.compile(f"[{general.PATHS.signs}]")


def _chosen(names: Sequence[str]) -> list[Dialect]:
    if unknown := next((name for name in names if name not in DIALECTS), None):
        raise LorelingoError(f"There is no markup dialect {unknown!r}. Choose from {', '.join(sorted(DIALECTS))}.")
    return [dialect for dialect in _ORDER if not names or dialect.name in names or dialect.name not in ENGINES]


class _Rules:
    """Many rules as one regular expression, with a group around each."""

    def __init__(self, dialects: Sequence[Dialect], named: Sequence[str]) -> None:
        self._by_group: dict[str, Rule] = {}
        branches = []
        for dialect in dialects:
            rules = [rule for rule in dialect.rules if dialect.name in named or not rule.only_if_named]
            own = {f"{dialect.name}{number}": rule for number, rule in enumerate(rules)}
            self._by_group |= own
            groups = (f"(?<{group}>{_NAME_GROUP.sub(f'{group}_name', rule.pattern)})" for group, rule in own.items())
            branches += [f"(?=[{dialect.starts}])(?:{'|'.join(groups)})"] * bool(own)
        starts = "".join(dialect.starts for dialect in dialects)
        self._pattern = regex.compile(f"(?=[{starts}])(?:{'|'.join(branches)})")

    def tokens(self, text: str, start: int, end: int) -> Iterator[Token]:
        for match in self._pattern.finditer(text, start, end):
            rule, group = self._by_group[str(match.lastgroup)], f"{match.lastgroup}_name"
            name = match[group].lower() if group in self._pattern.groupindex else rule.pair
            yield Token(match.start(), match.end(), rule.kind, rule.name, name, rule.shape, rule.alone)


@cache
def _rules(names: tuple[str, ...], with_paths: bool) -> _Rules:
    """A path may begin at any word, which is slow to try, so lines that can hold none go without that dialect."""
    return _Rules([dialect for dialect in _chosen(names) if with_paths or dialect is not general.PATHS], names)


class Scanner:
    def __init__(self, patterns: Sequence[str], names: Sequence[str]) -> None:
        try:
            self._own = regex.compile("|".join(f"(?:{pattern})" for pattern in patterns)) if patterns else None
        except regex.error as error:
            raise LorelingoError(f"A markup pattern is not a regular expression: {error}") from error
        dialects, self._names = _chosen(names), tuple(names)
        self._scans = [dialect.scan for dialect in dialects if dialect.scan]
        self._sign = re.compile(f"[{''.join(one.signs or one.starts for one in dialects)}]")

    def may_hold_code(self, text: str) -> bool:
        return bool(self._own or self._sign.search(text))

    def tokens(self, text: str) -> Iterator[Token]:
        """In order, and without overlap."""
        rules, position = _rules(self._names, bool(_PATH_SIGN.search(text))), 0
        for found in self._settled(text):
            yield from (*rules.tokens(text, position, found.start), found)
            position = found.end
        yield from rules.tokens(text, position, len(text))

    def _settled(self, text: str) -> list[Token]:
        """The tokens that go before any rule's."""
        try:
            matches = self._own.finditer(text, timeout=PATTERN_SECONDS) if self._own else ()
            found = [Token(match.start(), match.end(), "value", OWN) for match in matches if match[0]]
        except TimeoutError as error:
            raise LorelingoError(
                f"A markup pattern took over {PATTERN_SECONDS:g} s on one text. Avoid repeats within repeats."
            ) from error
        found += (token for scan in self._scans for token in scan(text))
        kept: list[Token] = []
        for token in sorted(found, key=lambda one: one.start):
            if not kept or token.start >= kept[-1].end:
                kept.append(token)
        return kept
