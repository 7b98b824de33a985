"""Runs what `convert` wrote, with a row for each token and no padding."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import onnxruntime

from lorelingo.engines.interface import Ids
from lorelingo.engines.onnx import kernels
from lorelingo.engines.onnx.memory import Memory
from lorelingo.engines.onnx.scores import Scores


def _session(path: Path) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # each core has sentences of its own
    options.enable_mem_pattern = False  # it would keep a plan for each shape
    options.enable_cpu_mem_arena = path.stem == "head"  # an arena is its graph's alone, and only this one needs much
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    return onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])


class Network:
    def __init__(self, folder: Path) -> None:
        self._encoder, self._decoder, [self._head] = (
            list(map(_session, sorted(folder.glob(f"{name}*.onnx")))) for name in ("encoder", "decoder", "head")
        )
        self._tables = {path.stem: np.asarray(np.load(path, mmap_mode="r")) for path in folder.glob("*.npy")}
        self._no_bias = np.zeros_like(self._tables["decoder_bias"])
        self._no_bias.flags.writeable = False  # like the tables, so that one compiled kernel serves both
        self.layers = len(self._decoder) // 2
        self.width = self._decoder[0].run(["parts"], {"rows": self._tables["positions"][:1]})[0].shape[2]

    def extras(self, ids: Ids, output: Ids) -> Ids:
        """The tokens beyond the shortlist that this source may be translated with, or that `output` needs."""
        needed = np.setdiff1d(output, self._tables["always"]).tolist() if output else []
        return sorted({*self._tables["copies"][ids].ravel().tolist(), *needed} - {-1})

    def _through(
        self,
        stages: Sequence[onnxruntime.InferenceSession],
        memory: Memory,
        places: np.ndarray,
        attend: Callable[[int, np.ndarray], np.ndarray],
    ) -> np.ndarray:
        rows = self._tables["embedding"][memory.ids[places]] + self._tables["positions"][memory.positions[places]]
        given = {"rows": rows}
        for number, stage in enumerate(stages[:-1]):
            rows, parts = stage.run(["next", "parts"], given)
            given = {"rows": rows, "found": attend(number, parts)}
        return stages[-1].run(None, given)[-1]

    def encode(self, memory: Memory, inputs: Sequence[Ids], owners: np.ndarray) -> np.ndarray:
        """Store the keys and values that the decoder reads. Returns each input's last place."""
        lengths = np.array([len(ids) for ids in inputs])
        places, lasts = memory.add(np.concatenate(inputs), owners.repeat(lengths)), lengths.cumsum() - 1
        behind = lasts.repeat(lengths) - np.arange(len(places))
        memory.positions[places] = positions = lengths.repeat(lengths) - 1 - behind
        memory.earlier[places] = np.where(positions, np.roll(places, 1), -1)
        ends, bias = places[lasts].repeat(lengths), self._tables["encoder_bias"]
        borrowed = memory.pairs[0], memory.scales[0]

        def attend(_: int, parts: np.ndarray) -> np.ndarray:
            kernels.store(parts, 1, places, *borrowed)
            return kernels.attend(parts, ends, memory.earlier, *borrowed, bias, len(bias) // 2 - behind)

        parts = self._through(self._encoder, memory, places, attend)
        for layer, kept in enumerate(zip(memory.pairs, memory.scales, strict=True)):
            kernels.store(parts, 2 * layer, places, *kept)
        return places[lasts]

    def step(self, memory: Memory, ends: np.ndarray, sources: np.ndarray, extras: np.ndarray) -> Scores:
        """What may follow each hypothesis. Its last token, at `ends`, gets its keys and values."""
        tables = self._tables
        firsts = np.full(len(ends), len(self._no_bias) // 2)

        def attend(number: int, parts: np.ndarray) -> np.ndarray:
            kept = memory.pairs[number // 2], memory.scales[number // 2]
            if number % 2:
                return kernels.attend(parts, sources, memory.earlier, *kept, self._no_bias, firsts)
            kernels.store(parts, 1, ends, *kept)
            return kernels.attend(parts, ends, memory.earlier, *kept, tables["decoder_bias"], firsts)

        rows = self._through(self._decoder, memory, ends, attend)
        extra = kernels.dots(rows, tables["head"], extras) * tables["head_scales"][extras] + tables["head_bias"][extras]
        return Scores(tables["always"], self._head.run(["logits"], {"rows": rows})[0], extras, extra)
