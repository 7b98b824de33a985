"""What every engine offers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

Ids = list[int]


@dataclass(frozen=True)
class Search:
    beams: int = 1
    count: int = 1
    """How many hypotheses to return."""
    no_repeat: int = 0
    """If set, no run of this many tokens comes twice."""
    lean: bool = False
    """Whether an engine that can may narrow the beam wherever the model is sure."""
    gaps: bool = False
    """Whether the model may write `<unk>` for a character that its vocabulary lacks."""


USUAL = Search(beams=2, lean=True, gaps=True)


class Hypothesis(NamedTuple):
    ids: Ids
    score: float
    """The mean log-probability of the tokens that the model chose."""
    finished: bool


class Engine(Protocol):
    size: int
    """Bytes of weights in memory."""

    def generate(self, inputs: Sequence[Ids], search: Search, openings: Sequence[Ids] = ()) -> list[list[Hypothesis]]:
        """Each input's hypotheses, the best first. With `openings`, each begins with the tokens given for its input."""

    def score(self, inputs: Sequence[Ids], outputs: Sequence[Sequence[Ids]]) -> list[list[float]]:
        """The log-probability of each of an input's outputs. One with no end token is scored as a beginning."""


def batches(inputs: Sequence[Ids], rows: int, tokens: int) -> Iterator[list[int]]:
    """Indices of inputs of like length, longest first, within both budgets."""
    order = sorted(range(len(inputs)), key=lambda index: -len(inputs[index]))
    start = 0
    while start < len(order):
        size = max(1, min(rows, tokens // len(inputs[order[start]])))
        yield order[start : start + size]
        start += size


def output_limit(inputs: Sequence[Ids], most: int) -> int:
    """Room for any real translation of these inputs. An output that fills it is a loop."""
    return min(most - 1, 3 * max(map(len, inputs)) + 16)
