"""The parts of a converted model, as its plan describes them."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime

from lorelingo.engines.onnx import kernels
from lorelingo.engines.onnx.kernels import Rounded

Plan = dict[str, Any]
Vectors = dict[str, np.ndarray]
Attend = Callable[[str, int, np.ndarray], np.ndarray]
"""From a block's kind, its layer, and each row's query, key and value, to what the heads found."""


class Product:
    def __init__(self, plan: Plan, vectors: Vectors, folder: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # each core has sentences of its own
        options.enable_mem_pattern = options.enable_cpu_mem_arena = False  # or each product keeps memory to itself
        self._session = onnxruntime.InferenceSession(folder / plan["file"], options, ["CPUExecutionProvider"])
        self._bias, self.width = vectors[plan["bias"]], len(vectors[plan["bias"]]) // plan["parts"]

    def unscaled(self, rows: Rounded) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The product, each row's scale and the bias, for a kernel that applies them as it goes."""
        return self._session.run(["product"], {"rows": rows[0]})[0], rows[1], self._bias

    def __call__(self, rows: Rounded) -> np.ndarray:
        """By row and part."""
        kernels.rescale(*(found := self.unscaled(rows)))
        return found[0].reshape(len(found[0]), -1, self.width)


def _norm(plan: Plan, vectors: Vectors) -> Callable[[np.ndarray], np.ndarray]:
    settings = vectors[plan["gain"]], vectors[plan["bias"]], plan["epsilon"], plan["centred"]
    return lambda rows: kernels.normed(rows, *settings)


class Stack:
    def __init__(self, plan: Plan, vectors: Vectors, folder: Path) -> None:
        self._blocks = [
            (
                block["kind"],
                block["zero"],
                _norm(block["norm"], vectors),
                Product(block["up"], vectors, folder),
                Product(block["down"], vectors, folder),
            )
            for block in plan["blocks"]
        ]
        self._last_norm = plan["last_norm"] and _norm(plan["last_norm"], vectors)
        self._curve, self.by_distance = vectors[plan["curve"]], vectors[plan["by_distance"]]

    def __call__(self, rows: np.ndarray, attend: Attend) -> np.ndarray:
        layer = 0
        for kind, zero, norm, up, down in self._blocks:
            given = kernels.rounded(norm(rows) if self._last_norm else rows)
            if kind == "feed":
                inner, layer = kernels.activated(*up.unscaled(given), self._curve, up.width, zero), layer + 1
            else:
                inner = kernels.rounded(attend(kind, layer, up(given)))
            kernels.add(rows, *down.unscaled(inner))
            rows = rows if self._last_norm else norm(rows)
        return self._last_norm(rows) if self._last_norm else rows
