"""Shares the work among the cores. Once a model is converted and cached, it runs without torch."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

from lorelingo.engines import cpu
from lorelingo.engines.interface import Hypothesis, Ids, Search, batches, output_limit
from lorelingo.engines.onnx import beam
from lorelingo.engines.onnx.network import Memory, Network
from lorelingo.families.tokenizer import Tokenizer

_CONVERSION = "onnx 1"
"""Part of the cache key. Raise it when conversion changes."""
_ROWS, _BYTES = 256, 72 << 20
"""A batch's most sentences, and the most memory for their keys and values."""
Result = TypeVar("Result")


class OnnxEngine:
    def __init__(self, tokenizer: Tokenizer, adapter: Path | None, target: str) -> None:
        def write(folder: Path) -> None:
            from lorelingo.engines.onnx.convert import convert

            convert(tokenizer, adapter, target, folder)

        folder = cpu.converted(tokenizer, adapter, (_CONVERSION, target), write)
        self.tokenizer, self._network = tokenizer, Network(folder)
        self.size = sum(path.stat().st_size for path in folder.glob("*.weights"))
        self._tokens = _BYTES // sum(part.nbytes for part in self._network.encode([[tokenizer.eos]], 1).values())
        self._workers = cpu.workers()
        self._pool = ThreadPoolExecutor(self._workers)

    def generate(self, inputs: Sequence[Ids], search: Search) -> list[list[Hypothesis]]:
        tokenizer = self.tokenizer

        def work(batch: list[int]) -> list[list[Hypothesis]]:
            rows = [inputs[index] for index in batch]
            limits = [output_limit([row], tokenizer.spec.max_tokens) for row in rows]
            return beam.search(Memory(self._network, rows, search.beams), limits, tokenizer.pad, tokenizer.eos, search)

        return self._shared(work, inputs, 1 if search.lean else search.beams)

    def score(self, inputs: Sequence[Ids], outputs: Sequence[Ids]) -> list[float]:
        def work(batch: list[int]) -> list[float]:
            ended = [[*outputs[index], self.tokenizer.eos] for index in batch]
            memory = Memory(self._network, [inputs[index] for index in batch], outputs=ended)
            return beam.score(memory, ended, self.tokenizer.pad)

        return self._shared(work, inputs, 1)

    def _shared(self, work: Callable[[list[int]], list[Result]], inputs: Sequence[Ids], beams: int) -> list[Result]:
        """In the fewest batches that fit and give each core as many, made as even as they can be."""

        def planned(tokens: int) -> list[list[int]]:
            return list(batches(inputs, _ROWS // beams, tokens))

        most = self._tokens // beams
        count = -(-len(planned(most)) // self._workers) * self._workers
        plan = planned(bisect_left(range(most), True, key=lambda tokens: len(planned(tokens)) <= count))
        results: dict[int, Result] = {}
        for batch, found in zip(plan, self._pool.map(work, plan), strict=True):
            results.update(zip(batch, found, strict=True))
        return [results[index] for index in range(len(results))]
