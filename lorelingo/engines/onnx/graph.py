"""Writes an ONNX graph, one operation at a time. Values are known by their names."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import onnx
from onnx import helper, numpy_helper

from lorelingo.errors import LorelingoError
from lorelingo.families.anatomy import Linear, Norm

_FLOAT = onnx.TensorProto.FLOAT
_RUNTIME = "com.microsoft"
_TINY = 1e-20


class _Bytes(NamedTuple):
    """Rows in which `steps` above `zero` stands for each row's `size`."""

    values: str
    size: str
    zero: int
    steps: int


class Graph:
    def __init__(self) -> None:
        self._graph = onnx.GraphProto(name="lorelingo")
        self._rounded: dict[str, _Bytes] = {}

    def input(self, name: str) -> str:
        self._graph.input.append(helper.make_tensor_value_info(name, _FLOAT, None))
        return name

    def output(self, value: str, name: str) -> str:
        """Give a value its public name, by which it is known from then on."""
        next(node for node in self._graph.node if node.name == value).output[0] = name
        self._graph.output.append(helper.make_tensor_value_info(name, _FLOAT, None))
        return name

    def __call__(self, operation: str, *inputs: Any, domain: str = "", **attributes: Any) -> str:
        """Whatever is not a name becomes a constant."""
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        name = f"{operation}{len(self._graph.node)}"
        self._graph.node.append(helper.make_node(operation, names, [name], name, domain=domain, **attributes))
        return name

    def _constant(self, value: Any) -> str:
        array = np.asarray(value, np.float32 if isinstance(value, float) else None)
        self._graph.initializer.append(numpy_helper.from_array(array, f"constant{len(self._graph.initializer)}"))
        return str(self._graph.initializer[-1].name)

    def linear(self, rows: str, layer: Linear) -> str:
        return self._scaled(*self._product(self._bytes(rows), layer), layer)

    def rectified(self, rows: str, up: Linear, down: Linear) -> str:
        """Two layers with a ReLU between. Rounding to unsigned bytes is that ReLU, and a row's scale can pass by it."""
        inner, size = self._product(self._bytes(rows), up)
        if up.bias is not None:
            inner = self._scaled(inner, size, up)
        most = self("Max", self("ReduceMax", inner, [1]), _TINY)
        small = self("QuantizeLinear", inner, self("Reshape", self("Div", most, 255.0), [-1]), axis=0)
        size = self("Mul", most, size) if up.bias is None else most
        return self._scaled(*self._product(_Bytes(small, size, 0, 255), down), down)

    def _bytes(self, rows: str) -> _Bytes:
        """Each row has its own scale, so that no sentence affects another."""
        if rows not in self._rounded:
            size = self("Max", self("ReduceMax", self("Abs", rows), [1]), _TINY)
            small = self("QuantizeLinear", self("Div", rows, size), 1 / 127, np.uint8(128))
            self._rounded[rows] = _Bytes(small, size, 128, 127)
        return self._rounded[rows]

    def _product(self, rows: _Bytes, layer: Linear) -> tuple[str, str]:
        weight, scales = quantized(layer.weight)
        inputs = rows.values, weight.T, 1 / rows.steps, scales, np.uint8(rows.zero)
        return self("MatMulIntegerToFloat", *inputs, domain=_RUNTIME), rows.size

    def _scaled(self, product: str, size: str, layer: Linear) -> str:
        scaled = self("Mul", product, size)
        return scaled if layer.bias is None else self("Add", scaled, layer.bias)

    def norm(self, rows: str, norm: Norm) -> str:
        if norm.bias is None:
            return self("RMSNormalization", rows, norm.gain, epsilon=norm.epsilon)
        return self("LayerNormalization", rows, norm.gain, norm.bias, epsilon=norm.epsilon)

    def activation(self, rows: str, name: str) -> str:
        if name == "relu":
            return self("Relu", rows)
        if name in ("swish", "silu"):
            return self("QuickGelu", rows, domain=_RUNTIME, alpha=1.0)
        if name in ("gelu", "gelu_new"):
            return self("Gelu", rows, approximate="none" if name == "gelu" else "tanh")
        raise LorelingoError(f"This model's activation, {name}, needs --engine torch.")

    def save(self, path: Path) -> None:
        opsets = [helper.make_opsetid("", 23), helper.make_opsetid(_RUNTIME, 1)]
        model = helper.make_model(self._graph, opset_imports=opsets, ir_version=11)
        onnx.save(model, path, save_as_external_data=True, location=f"{path.stem}.weights")


def quantized(weight: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Without VNNI, x86 adds neighbouring products in 16 bits. That overflows unless each pair's sum fits a byte."""
    pairs = np.add.reduceat(weight, np.arange(0, weight.shape[1], 2), axis=1)
    scales = np.maximum(np.abs(weight).max(1), np.abs(pairs).max(1)).clip(1e-20) / 127
    return np.rint(weight / scales[:, None]).astype(np.int8), scales
