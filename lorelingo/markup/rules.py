"""What a dialect is made of."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal

from lorelingo.markup.nodes import Role, Shape, Token


@dataclass(frozen=True)
class Rule:
    """One kind of code. Its pattern must take linear time: no recursion, and possessive wherever it repeats."""

    name: str
    kind: Role | Literal["open", "close"]
    pattern: str
    """For an opening or closing code, the group `name` tells which belong together, unless `pair` does."""
    example: str
    """A text that it matches whole, unless the pattern looks beyond its match. The tests try each."""
    pair: str = ""
    shape: Shape = "wrapper"
    alone: Role | None = "style"
    only_if_named: bool = False
    """Whether it would misfire on other engines' text."""


@dataclass(frozen=True)
class Dialect:
    name: str
    starts: str
    """Every character that one of its codes can begin with, as in a regular expression's set."""
    rules: tuple[Rule, ...] = ()
    scan: Callable[[str], Iterable[Token]] | None = None
    """Finds what a regular expression cannot, before any rule is tried."""
    signs: str = ""
    """A smaller set than `starts`, of which every line with one of its codes holds a character."""


def nested(opener: str, closer: str, depth: int) -> str:
    """A pattern for balanced brackets on one line. A bound on the depth keeps a run of openers linear."""
    plain = rf"[^\{opener}\{closer}\n]"
    pattern = rf"\{opener}{plain}*+\{closer}"
    for _ in range(depth - 1):
        pattern = rf"\{opener}(?:{plain}++|{pattern})*+\{closer}"
    return pattern


NAME = r"[A-Za-z_][A-Za-z0-9_]*+"
