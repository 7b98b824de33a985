"""Keeps a core busy: as sentences end, the next take their place."""

from collections.abc import Sequence

import numpy as np

from lorelingo.engines.interface import Ids
from lorelingo.engines.onnx.memory import Memory
from lorelingo.engines.onnx.network import Network
from lorelingo.engines.onnx.scores import Scores

_ROWS, _BYTES = 128, 48 << 20
"""No sentence begins while there are more hypotheses than this, or while their sources take more memory."""
_ENCODED = 256
"""About how many tokens are encoded at once, so that their states stay in the processor's cache."""


class Flow:
    """The hypotheses in progress, a row each."""

    def __init__(self, network: Network, inputs: Sequence[Ids], start: int, outputs: Sequence[Ids] = ()) -> None:
        """Any `outputs` can be scored, whatever tokens they hold."""
        self._network, self._inputs, self._start, self._begun = network, inputs, start, 0
        self._memory = Memory(network.layers, network.width)
        self._lengths, self._sources = np.array([len(ids) for ids in inputs]), np.empty(len(inputs), np.int64)
        extras = [network.extras(ids, outputs[n] if outputs else []) for n, ids in enumerate(inputs)]
        self._extras = np.full((len(inputs), max(1, *map(len, extras))), -1)
        for row, extra in zip(self._extras, extras, strict=True):
            row[: len(extra)] = extra
        self.sentences, self._ends = np.empty((2, 0), np.int64)
        self.totals = np.empty(0)
        """Each row's log-probability."""

    def step(self) -> Scores | None:
        """What may follow each row, or None once every sentence has ended."""
        network, memory = self._network, self._memory
        memory.keep(self.sentences)
        room = _BYTES // (4 * network.layers * network.width)
        while self._begun < len(self._inputs) and len(self.sentences) < _ROWS and self._held() < room:
            count = 1 + int(self._lengths[self._begun : self._begun + _ROWS // 2].cumsum()[:-1].searchsorted(_ENCODED))
            new = np.arange(self._begun, self._begun + count)
            self._begun += count
            self._sources[new] = network.encode(memory, [self._inputs[n] for n in new.tolist()], new)
            starts = memory.extend(np.full(count, -1), np.full(count, self._start), new)
            self.sentences, self._ends = np.append(self.sentences, new), np.append(self._ends, starts)
            self.totals = np.append(self.totals, np.zeros(count))
        if not len(self.sentences):
            return None
        return network.step(memory, self._ends, self._sources[self.sentences], self._extras[self.sentences])

    def _held(self) -> int:
        return int(self._lengths[self.sentences].sum())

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
