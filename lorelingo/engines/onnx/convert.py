"""Writes a model as an int8 graph for each product, its vectors and tables, and a plan of how they fit together."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper
from safetensors.numpy import save_file

from lorelingo.engines.onnx.kernels import SIGNED
from lorelingo.errors import LorelingoError
from lorelingo.families import models, shortlist
from lorelingo.families.anatomy import Anatomy, Block, Linear, Norm, Stack
from lorelingo.families.tokenizer import Tokenizer

_AT_ONCE = 1024
"""Rows. A copy of all mT5's would take 300 MB."""
_CURVES: dict[str, tuple[float, float]] = {"relu": (0, 0), "swish": (1, 0), "silu": (1, 0)}
"""As `kernels.activated` takes them."""
_CURVES |= dict.fromkeys(("gelu", "gelu_new", "gelu_fast", "gelu_pytorch_tanh"), (1.5957691, 0.0713548))


def quantized(weight: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Without VNNI, x86 adds neighbouring products in 16 bits. That overflows unless each pair's sum fits a byte."""
    small, scales = np.empty(weight.shape, np.int8), np.empty(len(weight), "f")
    for rows in (slice(start, start + _AT_ONCE) for start in range(0, len(weight), _AT_ONCE)):
        pairs = np.add.reduceat(weight[rows], np.arange(0, weight.shape[1], 2), axis=1)
        scales[rows] = np.maximum(np.abs(weight[rows]).max(1), np.abs(pairs).max(1)).clip(1e-20) / 127
        small[rows] = np.rint(weight[rows] / scales[rows, None])
    return small, scales


def _bias(layer: Linear) -> np.ndarray:
    return np.zeros(len(layer.weight), "f") if layer.bias is None else layer.bias


class _Writer:
    """Each method writes a part, and returns its entry in the plan."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._products = folder, 0
        self.vectors: dict[str, np.ndarray] = {}

    def _vector(self, values: Any) -> str:
        self.vectors[name := str(len(self.vectors))] = np.array(values, "f")
        return name

    def product(self, layers: list[Linear], zero: int = SIGNED) -> dict[str, Any]:
        """The layers' outputs side by side."""
        weight, scales = quantized(np.concatenate([layer.weight for layer in layers]))
        constants = {"weight": weight.T, "step": np.float32(1), "scales": scales, "zero": np.uint8(zero)}
        graph = helper.make_graph(
            [helper.make_node("MatMulIntegerToFloat", ["rows", *constants], ["product"], domain="com.microsoft")],
            "product",
            [helper.make_tensor_value_info("rows", onnx.TensorProto.UINT8, None)],
            [helper.make_tensor_value_info("product", onnx.TensorProto.FLOAT, None)],
            [numpy_helper.from_array(np.asarray(value), name) for name, value in constants.items()],
        )
        opsets = [helper.make_opsetid("", 21), helper.make_opsetid("com.microsoft", 1)]
        file, self._products = f"{self._products}.onnx", self._products + 1
        onnx.save(helper.make_model(graph, opset_imports=opsets, ir_version=10), self._folder / file)
        return {"file": file, "bias": self._vector(np.concatenate(list(map(_bias, layers)))), "parts": len(layers)}

    def _norm(self, norm: Norm) -> dict[str, Any]:
        bias = self._vector(np.zeros_like(norm.gain) if norm.bias is None else norm.bias)
        return {
            "gain": self._vector(norm.gain),
            "bias": bias,
            "epsilon": norm.epsilon,
            "centred": norm.bias is not None,
        }

    def _block(self, block: Block, activation: str) -> dict[str, Any]:
        zero = 0 if (block.kind, activation, len(block.up)) == ("feed", "relu", 1) else SIGNED
        up, down = self.product(block.up[:1] if block.kind == "cross" else block.up), self.product([block.down], zero)
        return {"kind": block.kind, "norm": self._norm(block.norm), "up": up, "down": down, "zero": zero}

    def stack(self, stack: Stack) -> dict[str, Any]:
        if stack.activation not in _CURVES:
            raise LorelingoError(f"This model's activation, {stack.activation}, needs --engine torch.")
        return {
            "blocks": [self._block(block, stack.activation) for block in stack.blocks],
            "last_norm": stack.last_norm and self._norm(stack.last_norm),
            "curve": self._vector(_CURVES[stack.activation]),
            "by_distance": self._vector(np.ascontiguousarray(stack.by_distance)),
        }


def _balanced(model: Anatomy) -> Anatomy:
    """A few of T5's last states dwarf the others, which rounding would then erase. Move half of that into the head."""
    if not (norm := model.decoder.last_norm):
        return model
    head = model.head
    shift = np.sqrt(head.weight.std(0).clip(1e-4) / np.abs(norm.gain).clip(1e-4))
    decoder = replace(model.decoder, last_norm=replace(norm, gain=norm.gain * shift))
    return replace(model, decoder=decoder, head=replace(head, weight=head.weight / shift))


def _anatomy(tokenizer: Tokenizer, adapter: Path | None) -> Anatomy:
    model, spec = models.load(tokenizer, adapter), tokenizer.spec
    tables = {name: table.numpy() for name, table in models.tables(model).items()}
    return spec.family.anatomy(model, tables, spec.max_tokens)


def convert(tokenizer: Tokenizer, adapter: Path | None, target: str, folder: Path) -> None:
    model = _balanced(_anatomy(tokenizer, adapter))
    listed = shortlist.always(tokenizer, target)
    always, copies = np.array(sorted(listed)), np.full((len(tokenizer), shortlist.MOST_COPIES), -1, np.int32)
    for index, row in enumerate(copies):
        found = sorted(shortlist.copies(tokenizer, index) - listed)
        row[: len(found)] = found
    writer = _Writer(folder)
    plan = {
        "encoder": writer.stack(model.encoder),
        "sources": [writer.product(block.up[1:]) for block in model.decoder.blocks if block.kind == "cross"],
        "decoder": writer.stack(model.decoder),
        "head": writer.product([Linear(model.head.weight[always], _bias(model.head)[always])]),
    }
    (folder / "plan.json").write_text(json.dumps(plan))
    save_file(writer.vectors, folder / "vectors.safetensors")
    head, head_scales = quantized(model.head.weight)
    tables = {
        "embedding": model.embedding.astype(np.float16),
        "positions": model.positions,
        "head": head,
        "head_scales": head_scales,
        "head_bias": _bias(model.head),
        "always": always,
        "copies": copies,
    }
    for name, table in tables.items():
        np.save(folder / f"{name}.npy", table)
