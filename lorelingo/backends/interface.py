"""What every backend offers."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Protocol

from lorelingo.engines.interface import USUAL, Search

__all__ = ["USUAL", "Backend", "Draft", "Hint", "Question", "Score", "Search", "Segment"]


class Hint(NamedTuple):
    """How a stretch of the source is to be translated."""

    start: int
    end: int
    target: str


class Segment(NamedTuple):
    source: str
    second: str = ""
    """The same sentence in the second source language."""
    terms: tuple[Hint, ...] = ()
    """In order, and without overlap."""
    opening: str = ""
    """What the translation must begin with."""


class Draft(NamedTuple):
    text: str
    """In the target's script. `orthography.GAP` stands for a character that could be neither written nor recovered."""
    score: float = 0.0
    """The mean log-probability of its tokens."""
    finished: bool = True


class Question(NamedTuple):
    """How likely each of these texts is as the segment's translation."""

    segment: Segment
    texts: Sequence[str]
    whole: bool = True
    """False where they are only beginnings."""


class Score(NamedTuple):
    total: float
    """The log-probability."""
    tokens: int

    @property
    def mean(self) -> float:
        return self.total / self.tokens


class Backend(Protocol):
    size: int
    """Bytes of weights in memory."""
    reads_terms: bool
    """Whether it has learnt to follow a segment's terms. Others can only be shown the target in the source's place."""
    reads_second: bool

    def generate(self, segments: Sequence[Segment], search: Search) -> list[list[Draft]]:
        """At least one draft for each segment, the best first."""

    def score(self, questions: Sequence[Question]) -> list[list[Score]]: ...

    def unreadable(self, text: str) -> set[str]:
        """The characters of a source that it would lose, or take for an instruction."""

    def can_write(self, text: str) -> bool: ...

    def words(self) -> Iterable[str]:
        """Source words that it knows well, the most frequent first."""
