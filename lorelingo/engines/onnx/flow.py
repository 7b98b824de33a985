"""Keeps a core busy: as sentences end, the next take their place."""

from collections.abc import Sequence

import numpy as np

from lorelingo.engines.interface import Ids
from lorelingo.engines.onnx.memory import Memory
from lorelingo.engines.onnx.network import Network
from lorelingo.engines.onnx.scores import Scores

_ROWS, _BYTES = 128, 48 << 20
"""A sentence begins only while fewer hypotheses than this are expected, and their sources take less memory."""
_ENCODED = 256
"""About how many tokens are encoded at once, so that their states stay in the processor's cache."""


class Flow:
    """The hypotheses in progress, a row each."""

    def __init__(
        self, network: Network, inputs: Sequence[Ids], start: int, beams: int = 1, outputs: Sequence[Ids] = ()
    ) -> None:
        """A sentence is expected to have `beams` hypotheses. It may use any token that its `outputs` hold."""
        self._most_sentences = _ROWS // beams
        self._most_tokens = _BYTES // (4 * network.layers * network.width * beams)
        self._network, self._inputs, self._start, self._begun = network, inputs, start, 0
        self._lengths, self._sources = np.array([len(ids) for ids in inputs]), np.empty(len(inputs), np.int64)
        at_once = min(self._most_tokens, int(self._lengths[: self._most_sentences].sum()))
        self._memory = Memory(network.layers, network.width, at_once * (2 + beams))
        extras = [network.extras(ids, outputs[n] if outputs else []) for n, ids in enumerate(inputs)]
        self._extras = np.full((len(inputs), max(1, *map(len, extras))), -1)
        for row, extra in zip(self._extras, extras, strict=True):
            row[: len(extra)] = extra
        self.sentences, self._ends = np.empty((2, 0), np.int64)
        self.totals = np.empty(0)
        """Each row's log-probability."""

    def step(self) -> Scores | None:
        """What may follow each row, or None once every sentence has ended."""
        self._memory.keep(self.sentences)
        while self._begun < len(self._inputs) and (room := self._room()):
            lengths = self._lengths[self._begun : self._begun + room]
            self._begin(1 + int(lengths.cumsum()[:-1].searchsorted(_ENCODED)))
        if not len(self.sentences):
            return None
        return self._network.step(self._memory, self._ends, self._sources[self.sentences], self._extras[self.sentences])

    def _room(self) -> int:
        """How many sentences may begin. They wait until there is room for several."""
        held = np.unique(self.sentences)
        free = self._most_sentences - len(held)
        return free if 8 * free >= self._most_sentences and self._lengths[held].sum() <= self._most_tokens else 0

    def _begin(self, count: int) -> None:
        new = np.arange(self._begun, self._begun + count)
        self._sources[new] = self._network.encode(self._memory, self._inputs[self._begun : self._begun + count], new)
        starts = self._memory.extend(np.full(count, -1), np.full(count, self._start), new)
        self.sentences, self._ends = np.append(self.sentences, new), np.append(self._ends, starts)
        self.totals, self._begun = np.append(self.totals, np.zeros(count)), self._begun + count

    @property
    def lengths(self) -> np.ndarray:
        """How many tokens each row has written."""
        return self._memory.positions[self._ends]

    def written(self, row: int) -> Ids:
        return self._memory.written(self._ends[row])

    def follow(self, rows: np.ndarray, ids: np.ndarray, totals: np.ndarray) -> None:
        """Go on with only these rows, each with a token more. A row may come several times."""
        self.sentences, self.totals = self.sentences[rows], totals
        self._ends = self._memory.extend(self._ends[rows], ids, self.sentences)
