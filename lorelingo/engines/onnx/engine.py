"""Shares the work among the cores. Once a model is converted and cached, it runs without torch."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from pathlib import Path
from typing import TypeVar

import psutil

from lorelingo import manifest, storage
from lorelingo.engines.interface import Hypothesis, Ids, Search, output_limit
from lorelingo.engines.onnx import beam
from lorelingo.engines.onnx.flow import Flow
from lorelingo.engines.onnx.network import Network
from lorelingo.families.files import MODEL_FILES, PICKLED_WEIGHTS
from lorelingo.families.tokenizer import Tokenizer

_CONVERSION = "onnx 4"
"""Part of the cache key. Raise it when conversion changes."""
_LEAST_SHARE, _MOST_SHARE = 150, 30_000
"""The tokens of a core's share. Every share reads all the weights in each step, and cannot be interrupted."""
Result = TypeVar("Result")


def workers() -> int:
    cores = psutil.cpu_count(logical=False) or 1
    return min(cores, len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else cores, 16)


def _converted(tokenizer: Tokenizer, adapter: Path | None, target: str) -> Path:
    """Keyed on the files themselves, so that a retrained folder or a new commit is converted again."""

    def write(folder: Path) -> None:
        from lorelingo.engines.onnx.convert import convert

        convert(tokenizer, adapter, target, folder)

    files = [tokenizer.spec.folder / name for name in (*MODEL_FILES, PICKLED_WEIGHTS)]
    if adapter:
        files += [adapter / name for name in (manifest.ADAPTER_CONFIG, manifest.ADAPTER_WEIGHTS, manifest.ADDED_ROWS)]
    key = _CONVERSION, target, storage.stamp(files), tokenizer.added, tokenizer.scripts
    return storage.cached("converted", key, write)


class OnnxEngine:
    def __init__(self, tokenizer: Tokenizer, adapter: Path | None, target: str) -> None:
        folder = _converted(tokenizer, adapter, target)
        self.tokenizer, self._network = tokenizer, Network(folder)
        self.size = sum(path.stat().st_size for path in folder.glob("*.onnx"))
        self._workers = workers()
        self._pool, self._express = ThreadPoolExecutor(self._workers), ThreadPoolExecutor(1)
        """A small call does not wait for large ones. Each thread that decodes keeps memory, so callers' do not."""
        self.score([[tokenizer.eos]], [[[tokenizer.eos]]])  # compiles the kernels, or reads them from the cache

    def generate(self, inputs: Sequence[Ids], search: Search, openings: Sequence[Ids] = ()) -> list[list[Hypothesis]]:
        tokenizer, beams = self.tokenizer, 1 if search.lean else search.beams

        def work(share: list[int]) -> list[list[Hypothesis]]:
            rows = [inputs[index] for index in share]
            given = [openings[index] if openings else [] for index in share]
            longest = [output_limit([row], tokenizer.spec.max_tokens) for row in rows]
            flow = Flow(self._network, rows, tokenizer.pad, beams, given)
            return beam.search(flow, beam.Bounds(longest, given, tokenizer.eos, tokenizer.unk), search)

        return self._shared(work, inputs, beams)

    def score(self, inputs: Sequence[Ids], outputs: Sequence[Sequence[Ids]]) -> list[list[float]]:
        def work(share: list[int]) -> list[list[float]]:
            own = [outputs[index] for index in share]
            needed = [list(chain.from_iterable(rivals)) for rivals in own]
            return beam.score(Flow(self._network, [inputs[n] for n in share], self.tokenizer.pad, 1, needed), own)

        return self._shared(work, inputs, 1)

    def _shared(self, work: Callable[[list[int]], list[Result]], inputs: Sequence[Ids], beams: int) -> list[Result]:
        """Each share has its longest inputs first, so that few are left to end alone."""
        tokens, order = sum(map(len, inputs)), sorted(range(len(inputs)), key=lambda index: -len(inputs[index]))
        rounds = 1 + tokens // self._workers // _MOST_SHARE
        count = min(len(inputs), 1 + tokens * beams // _LEAST_SHARE, self._workers * rounds)
        shares, results = [order[first::count] for first in range(count)], dict[int, Result]()
        for share, found in zip(shares, (self._pool if count > 1 else self._express).map(work, shares), strict=True):
            results.update(zip(share, found, strict=True))
        return [results[index] for index in range(len(inputs))]
