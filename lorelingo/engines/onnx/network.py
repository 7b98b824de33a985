"""Runs what `convert` wrote, with a row for each token and no padding."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from lorelingo.engines.interface import Ids
from lorelingo.engines.onnx import kernels
from lorelingo.engines.onnx.layers import Product, Stack
from lorelingo.engines.onnx.memory import Memory
from lorelingo.engines.onnx.scores import Scores


class Network:
    def __init__(self, folder: Path) -> None:
        plan, vectors = json.loads((folder / "plan.json").read_bytes()), load_file(folder / "vectors.safetensors")
        self._encoder, self._decoder = (Stack(plan[name], vectors, folder) for name in ("encoder", "decoder"))
        self._head, *self._sources = (Product(one, vectors, folder) for one in (plan["head"], *plan["sources"]))
        self._tables = {path.stem: np.asarray(np.load(path, mmap_mode="r")) for path in folder.glob("*.npy")}
        self._no_bias = np.zeros_like(self._decoder.by_distance)
        self.layers, self.width = len(self._sources), self._sources[0].width

    def extras(self, ids: Ids, output: Ids) -> Ids:
        """The tokens beyond the shortlist that this source may be translated with, or that `output` needs."""
        needed = np.setdiff1d(output, self._tables["always"]).tolist() if output else []
        return sorted({*self._tables["copies"][ids].ravel().tolist(), *needed} - {-1})

    def _embedded(self, memory: Memory, places: np.ndarray) -> np.ndarray:
        return self._tables["embedding"][memory.ids[places]] + self._tables["positions"][memory.positions[places]]

    def encode(self, memory: Memory, inputs: Sequence[Ids], owners: np.ndarray) -> np.ndarray:
        """Store the keys and values that the decoder reads. Returns each input's last place."""
        lengths = np.array([len(ids) for ids in inputs])
        places, lasts = memory.add(np.concatenate(inputs), owners.repeat(lengths)), lengths.cumsum() - 1
        behind = lasts.repeat(lengths) - np.arange(len(places))
        memory.positions[places] = positions = lengths.repeat(lengths) - 1 - behind
        memory.earlier[places] = np.where(positions, np.roll(places, 1), -1)
        ends, bias = places[lasts].repeat(lengths), self._encoder.by_distance
        borrowed = memory.pairs[0], memory.scales[0]

        def attend(_: str, __: int, parts: np.ndarray) -> np.ndarray:
            kernels.store(parts, 1, places, *borrowed)
            return kernels.attend(parts, ends, memory.earlier, *borrowed, bias, len(bias) // 2 - behind)

        states = kernels.rounded(self._encoder(self._embedded(memory, places), attend))
        for source, *kept in zip(self._sources, memory.pairs, memory.scales, strict=True):
            kernels.store(source(states), 0, places, *kept)
        return places[lasts]

    def step(self, memory: Memory, ends: np.ndarray, sources: np.ndarray, extras: np.ndarray) -> Scores:
        """What may follow each hypothesis. Its last token, at `ends`, gets its keys and values."""
        tables = self._tables
        firsts = np.full(len(ends), len(self._no_bias) // 2)

        def attend(kind: str, layer: int, parts: np.ndarray) -> np.ndarray:
            kept = memory.pairs[layer], memory.scales[layer]
            if kind == "cross":
                return kernels.attend(parts, sources, memory.earlier, *kept, self._no_bias, firsts)
            kernels.store(parts, 1, ends, *kept)
            return kernels.attend(parts, ends, memory.earlier, *kept, self._decoder.by_distance, firsts)

        rows = self._decoder(self._embedded(memory, ends), attend)
        extra = kernels.dots(rows, tables["head"], extras) * tables["head_scales"][extras] + tables["head_bias"][extras]
        return Scores(tables["always"], self._head(kernels.rounded(rows))[:, 0], extras, extra)
