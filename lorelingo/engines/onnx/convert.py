"""A model as graphs, each of which leads from one attention to the next, and the tables that go with them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from lorelingo.engines.onnx.graph import Graph, quantized
from lorelingo.families import anatomy, models, shortlist
from lorelingo.families.anatomy import Anatomy, FeedForward, Linear, Norm, Stack
from lorelingo.families.tokenizer import Tokenizer


def _stages(stack: Stack, last: Sequence[Linear]) -> Iterator[Graph]:
    """Each takes the `rows` and what attention `found`, and gives the new rows and the next attention's inputs.

    The final one gives the rows through the `last` layers.
    """
    graph = Graph()
    rows = graph.input("rows")

    def before(norm: Norm) -> str:
        return graph.norm(rows, norm) if stack.last_norm else rows

    def after(change: str, norm: Norm) -> str:
        return graph("Add", rows, change) if stack.last_norm else graph.norm(graph("Add", rows, change), norm)

    def ended(inputs: str, layers: Sequence[Linear]) -> Graph:
        graph.output(graph("Identity", rows), "next")
        if layers:
            graph.output(graph("Reshape", graph.linear(inputs, _joined(layers)), [0, len(layers), -1]), "parts")
        return graph

    for layer in stack.layers:
        for attention in filter(None, (layer.own, layer.cross)):
            own = (attention.key, attention.value) if attention is layer.own else ()
            yield ended(before(attention.norm), [attention.query, *own])
            graph = Graph()
            rows = graph.input("rows")
            rows = after(graph.linear(graph.input("found"), attention.output), attention.norm)
        rows = after(_feed(graph, before(layer.feed.norm), layer.feed, stack.activation), layer.feed.norm)
    rows = before(stack.last_norm) if stack.last_norm else rows
    yield ended(rows, last)


def _joined(layers: Sequence[Linear]) -> Linear:
    biases = [layer.bias for layer in layers if layer.bias is not None]
    return Linear(np.concatenate([layer.weight for layer in layers]), np.concatenate(biases) if biases else None)


def _feed(graph: Graph, rows: str, feed: FeedForward, activation: str) -> str:
    if activation == "relu" and not feed.gate:
        return graph.rectified(rows, feed.up, feed.down)
    inner = graph.activation(graph.linear(rows, feed.up), activation)
    return graph.linear(graph("Mul", inner, graph.linear(rows, feed.gate)) if feed.gate else inner, feed.down)


def _head(head: Linear, always: list[int]) -> Graph:
    graph = Graph()
    bias = head.bias[always] if head.bias is not None and head.bias.any() else None
    graph.output(graph.linear(graph.input("rows"), Linear(head.weight[always], bias)), "logits")
    return graph


def _balanced(model: Anatomy) -> Anatomy:
    """A few of T5's last states dwarf the others, which rounding would then erase. Move half of that into the head."""
    if not (norm := model.decoder.last_norm):
        return model
    head = model.head
    shift = np.sqrt(head.weight.std(0).clip(1e-4) / np.abs(norm.gain).clip(1e-4))
    decoder = replace(model.decoder, last_norm=replace(norm, gain=norm.gain * shift))
    return replace(model, decoder=decoder, head=replace(head, weight=head.weight / shift))


def convert(tokenizer: Tokenizer, adapter: Path | None, target: str, folder: Path) -> None:
    model = _balanced(anatomy.of(models.load(tokenizer, adapter), tokenizer.spec))
    listed = {*shortlist.always(tokenizer, target), tokenizer.eos}
    copies = np.full((len(tokenizer), shortlist.MOST_COPIES), -1, np.int32)
    for index, row in enumerate(copies):
        found = sorted(shortlist.copies(tokenizer, index) - listed)
        row[: len(found)] = found
    folder.mkdir()
    read = [part for layer in model.decoder.layers if layer.cross for part in (layer.cross.key, layer.cross.value)]
    for name, stages in (("encoder", _stages(model.encoder, read)), ("decoder", _stages(model.decoder, []))):
        for number, graph in enumerate(stages):
            graph.save(folder / f"{name}-{number:03}.onnx")
    _head(model.head, sorted(listed)).save(folder / "head.onnx")
    head, head_scales = quantized(model.head.weight)
    tables = {
        "embedding": model.embedding.astype(np.float16),
        "positions": model.positions,
        "encoder_bias": model.encoder.by_distance,
        "decoder_bias": model.decoder.by_distance,
        "head": head,
        "head_scales": head_scales,
        "head_bias": np.zeros_like(head_scales) if model.head.bias is None else model.head.bias,
        "always": np.array(sorted(listed)),
        "copies": copies,
    }
    for name, table in tables.items():
        np.save(folder / f"{name}.npy", np.ascontiguousarray(table))
