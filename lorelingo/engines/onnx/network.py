"""Runs the two graphs that `convert` wrote."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnxruntime

from lorelingo.engines.interface import Ids, batches

HIDDEN = -1e30
"""The score of what may not be seen or chosen."""
_ENCODED = 256
"""How many tokens are encoded at once, so that their states stay in the processor's cache."""
_GROWTH = 8
"""The least room, in tokens, that is added to the past at a time. All of it is read in every step."""


def _session(path: Path) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # each core has a batch of its own
    options.enable_mem_pattern = False  # it would keep a plan for each shape, and few come twice
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    return onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])


def _padding(inputs: Sequence[Ids]) -> np.ndarray:
    lengths = np.array([len(ids) for ids in inputs])
    return np.where(np.arange(lengths.max()) < lengths[:, None, None, None], 0, np.float32(HIDDEN))


class Network:
    def __init__(self, folder: Path) -> None:
        self.encoder, self.decoder = _session(folder / "encoder.onnx"), _session(folder / "decoder.onnx")
        self.tables = {path.stem: np.asarray(np.load(path, mmap_mode="r")) for path in folder.glob("*.npy")}

    def rows(self, tokens: np.ndarray, positions: np.ndarray | int) -> np.ndarray:
        return self.tables["embedding"][tokens] + self.tables["positions"][positions]

    def by_distance(self, stack: str, queries: np.ndarray, keys: int) -> np.ndarray:
        table = self.tables[f"{stack}_distances"]
        return table.take(queries[:, None] - np.arange(keys) + table.shape[1] // 2, axis=1, mode="clip")

    def encode(self, inputs: Sequence[Ids], room: int) -> dict[str, np.ndarray]:
        """The decoder's keys and values, in arrays of `room` rows. The longest input must be the first."""
        names = [output.name for output in self.encoder.get_outputs()]
        whole: dict[str, np.ndarray] = {}
        for batch in batches(inputs, len(inputs), _ENCODED):
            own, width = [inputs[row] for row in batch], len(inputs[batch[0]])
            tokens, positions = np.array([ids + [0] * (width - len(ids)) for ids in own]), np.arange(width)
            given = {
                "rows": self.rows(tokens, positions).reshape(tokens.size, -1),
                "bias": self.by_distance("encoder", positions, width) + _padding(own),
                "sizes": np.array(tokens.shape),
            }
            for name, part in zip(names, self.encoder.run(None, given), strict=True):
                if name not in whole:
                    whole[name] = np.zeros((room, *part.shape[1:]), "f")
                whole[name][batch, ..., :width] = part
        return whole


class Memory:
    """What the decoder holds of each hypothesis: its source, and its past.

    These arrays are larger than the model, so they are changed in place, and only where hypotheses part or end.
    """

    def __init__(self, network: Network, inputs: Sequence[Ids], beams: int = 1, outputs: Sequence[Ids] = ()) -> None:
        """It starts with a hypothesis for each input. Any `outputs` can be scored, whatever tokens they hold."""
        self._network, self._binding, tables = network, network.decoder.io_binding(), network.tables
        self._always, self._beams, room = tables["always"], beams, len(inputs) * beams
        extras = [set(tables["copies"][ids].ravel().tolist()) - {-1} for ids in inputs]
        for extra, output in zip(extras, outputs, strict=False):
            extra.update(np.setdiff1d(output, self._always).tolist())
        self._extras = np.full((room, max(1, *map(len, extras))), -1)
        for row, extra in zip(self._extras, extras, strict=False):
            row[: len(extra)] = sorted(extra)
        self._sources = network.encode(inputs, room)
        heads, depth = self._sources["keys0"].shape[1:3]
        self._past = [np.empty((room, heads, 0, depth), "f") for _ in self._sources]
        self._sources |= {
            "source_bias": _padding(list(inputs) * beams),
            "extra": tables["head"][self._extras].astype("f"),
            "extra_bias": np.where(self._extras < 0, HIDDEN, tables["bias"][self._extras]),
        }
        self._sentences, self._length = np.full(room, -1), 0
        """Whose source each row holds."""
        self._sentences[: len(inputs)] = range(len(inputs))

    def tokens(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """The tokens that these places in the scores stand for."""
        beyond = columns - len(self._always)
        return np.where(beyond < 0, self._always.take(columns, mode="clip"), self._extras[rows, beyond.clip(0)])

    def columns(self, rows: np.ndarray, tokens: np.ndarray) -> np.ndarray:
        found = np.searchsorted(self._always, tokens)
        extra = len(self._always) + (self._extras[rows] == tokens[:, None]).argmax(1)
        return np.where(self._always.take(found, mode="clip") == tokens, found, extra)

    def follow(self, parents: np.ndarray) -> list[int]:
        """Go on with a hypothesis for each of these rows. Returns the order that they now have.

        A row's first child stays in it. The others fill the gaps, if they can where their source is already.
        """
        order, homeless = [-1] * len(parents), []
        for child, parent in enumerate(parents.tolist()):
            if parent < len(order) and order[parent] < 0:
                order[parent] = child
            else:
                homeless.append(child)
        gaps = [row for row, child in enumerate(order) if child < 0]
        for child in homeless:
            parent, sentences = parents[child], self._sentences
            gap = next((row for row in gaps if sentences[row] == sentences[parent]), gaps[-1])
            gaps.remove(gap)
            order[gap], source = child, (sentences, self._extras, *self._sources.values())
            for array in (*self._past, *(source if sentences[gap] != sentences[parent] else ())):
                array[gap] = array[parent]
        return order

    def step(self, tokens: np.ndarray) -> np.ndarray:
        """Add a token to each hypothesis. Returns the log-probabilities of what comes next."""
        network, binding, rows, position = self._network, self._binding, len(tokens), self._length
        self._length += 1
        if self._length > self._past[0].shape[2]:
            self._grow(rows)
        _, heads, room, _ = self._past[0].shape
        own_bias = network.by_distance("decoder", np.array([position]), room)
        own_bias[..., self._length :] = HIDDEN
        places = np.full((rows, heads, 1, 3), position)
        places[..., 0, 0], places[..., 0, 1] = np.arange(rows)[:, None], np.arange(heads)
        given = {"rows": network.rows(tokens, position), "own_bias": own_bias, "places": places}
        given |= {name: array[:rows] for name, array in self._sources.items()}
        given |= {f"past{number}": past[:rows] for number, past in enumerate(self._past)}
        written = {f"present{number}": past[:rows] for number, past in enumerate(self._past)}
        written["scores"] = np.empty((rows, len(self._always) + self._extras.shape[1]), "f")
        for name, array in given.items():
            binding.bind_cpu_input(name, array)
        for name, array in written.items():
            binding.bind_output(name, "cpu", 0, np.float32, array.shape, array.ctypes.data)
        network.decoder.run_with_iobinding(binding)
        return written["scores"]

    def _grow(self, rows: int) -> None:
        most, heads, room, depth = self._past[0].shape
        shape = min(most, rows * self._beams), heads, room + max(_GROWTH, room // 3), depth
        for number, old in enumerate(self._past):
            self._past[number] = new = np.empty(shape, "f")
            new[:rows, :, :room], new[:rows, :, room:] = old[:rows], 0
