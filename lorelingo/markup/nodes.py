"""What a line is parsed into, and the tokens that dialects find in it."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

Role = Literal["named", "value", "style", "break", "branch"]
"""`named` and `value` print something, and only `named` may change places. `style` prints nothing.

`break` divides the text around it, and `branch` divides the branches of a choice.
"""
Shape = Literal["wrapper", "choice", "aside"]
"""A `wrapper` is part of its sentence. Of a `choice` one branch shows. An `aside`, such as a speaker, stands apart."""


@dataclass(frozen=True)
class Code:
    raw: str
    role: Role
    rule: str = ""
    """The name of the rule that found it."""


@dataclass(frozen=True)
class Span:
    """A pair of codes around text that is translated."""

    open: str
    inner: "tuple[Node, ...]"
    close: str
    shape: Shape = "wrapper"
    rule: str = ""

    @property
    def raw(self) -> str:
        return self.open + raw(self.inner) + self.close


Node = str | Code | Span


def raw(nodes: "tuple[Node, ...]") -> str:
    return "".join(node if isinstance(node, str) else node.raw for node in nodes)


class Token(NamedTuple):
    start: int
    end: int
    kind: Role | Literal["open", "close"]
    rule: str
    name: str = ""
    """An opening token pairs with the next closing token of the same name. `</>` has none, and closes any tag."""
    shape: Shape = "wrapper"
    alone: Role | None = "style"
    """What an opening or closing token is without its partner. None where it is then ordinary text."""
