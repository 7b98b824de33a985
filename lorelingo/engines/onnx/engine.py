"""Shares the work among the cores. Once a model is converted and cached, it runs without torch."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

from lorelingo.engines import cpu
from lorelingo.engines.interface import Hypothesis, Ids, Search, output_limit
from lorelingo.engines.onnx import beam
from lorelingo.engines.onnx.flow import Flow
from lorelingo.engines.onnx.network import Network
from lorelingo.families.tokenizer import Tokenizer

_CONVERSION = "onnx 3"
"""Part of the cache key. Raise it when conversion changes."""
_LEAST, _MOST = 150, 30_000
"""The tokens of a core's share. Every share reads all the weights in each step, and cannot be interrupted."""
Result = TypeVar("Result")


class OnnxEngine:
    def __init__(self, tokenizer: Tokenizer, adapter: Path | None, target: str) -> None:
        def write(folder: Path) -> None:
            from lorelingo.engines.onnx.convert import convert

            convert(tokenizer, adapter, target, folder)

        folder = cpu.converted(tokenizer, adapter, (_CONVERSION, target), write)
        self.tokenizer, self._network = tokenizer, Network(folder)
        self.size = sum(path.stat().st_size for path in folder.glob("*.onnx"))
        self._workers = cpu.workers()
        self._pool, self._express = ThreadPoolExecutor(self._workers), ThreadPoolExecutor(1)
        """A small call does not wait for large ones. Each thread that decodes keeps memory, so callers' do not."""
        self.score([[tokenizer.eos]], [[]])  # compiles the kernels, or reads them from the cache

    def generate(self, inputs: Sequence[Ids], search: Search) -> list[list[Hypothesis]]:
        tokenizer, beams = self.tokenizer, 1 if search.lean else search.beams

        def work(share: list[int]) -> list[list[Hypothesis]]:
            rows = [inputs[index] for index in share]
            limits = [output_limit([row], tokenizer.spec.max_tokens) for row in rows]
            return beam.search(Flow(self._network, rows, tokenizer.pad, beams), limits, tokenizer.eos, search)

        return self._shared(work, inputs, beams)

    def score(self, inputs: Sequence[Ids], outputs: Sequence[Ids]) -> list[float]:
        def work(share: list[int]) -> list[float]:
            ended = [[*outputs[index], self.tokenizer.eos] for index in share]
            flow = Flow(self._network, [inputs[index] for index in share], self.tokenizer.pad, outputs=ended)
            return beam.score(flow, ended)

        return self._shared(work, inputs, 1)

    def _shared(self, work: Callable[[list[int]], list[Result]], inputs: Sequence[Ids], beams: int) -> list[Result]:
        """Each share has its longest inputs first, so that few are left to end alone."""
        tokens, order = sum(map(len, inputs)), sorted(range(len(inputs)), key=lambda index: -len(inputs[index]))
        count = min(len(inputs), 1 + tokens * beams // _LEAST, self._workers * (1 + tokens // self._workers // _MOST))
        shares, results = [order[first::count] for first in range(count)], dict[int, Result]()
        for share, found in zip(shares, (self._pool if count > 1 else self._express).map(work, shares), strict=True):
            results.update(zip(share, found, strict=True))
        return [results[index] for index in range(len(inputs))]
