"""A model as two graphs, and the tables that its tokens are looked up in."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from lorelingo.engines.onnx.graph import INDEX, Graph
from lorelingo.families import anatomy, models, shortlist
from lorelingo.families.anatomy import Anatomy, Attention, FeedForward, Linear, Norm, Stack
from lorelingo.families.tokenizer import Tokenizer

Attend = Callable[[int, Attention, str], str]
"""From a layer's number, its weights and its input to what the heads found, by row."""


def _layers(graph: Graph, stack: Stack, own: Attend, cross: Attend | None = None) -> str:
    def block(rows: str, norm: Norm, work: Callable[[str], str]) -> str:
        if stack.last_norm:
            return graph("Add", rows, work(graph.norm(rows, norm)))
        return graph.norm(graph("Add", rows, work(rows)), norm)

    def attend(way: Attend, number: int, attention: Attention, rows: str) -> str:
        return graph.linear(graph("Flatten", way(number, attention, rows)), attention.output)

    def feed(weights: FeedForward, rows: str) -> str:
        if stack.activation == "relu" and not weights.gate:
            return graph.rectified(rows, weights.up, weights.down)
        inner = graph.activation(graph.linear(rows, weights.up), stack.activation)
        return graph.linear(
            graph("Mul", inner, graph.linear(rows, weights.gate)) if weights.gate else inner, weights.down
        )

    rows = graph.input("rows")
    for number, layer in enumerate(stack.layers):
        for way, attention in ((own, layer.own), (cross, layer.cross)):
            if way and attention:
                rows = block(rows, attention.norm, partial(attend, way, number, attention))
        rows = block(rows, layer.feed.norm, partial(feed, layer.feed))
    return graph.norm(rows, stack.last_norm) if stack.last_norm else rows


def _encoder(stack: Stack, decoder: Stack) -> Graph:
    """Takes a row for each token. Gives each sentence's keys and values for every layer of the decoder.

    Both have the tokens last, which is the quickest way for the decoder to read them.
    """
    graph = Graph()
    bias, sizes = graph.input("bias"), graph.input("sizes", INDEX)

    def by_head(rows: str, layer: Linear, heads: int, order: tuple[int, ...]) -> str:
        shaped = graph("Reshape", graph.linear(rows, layer), graph("Concat", sizes, [heads, -1], axis=0))
        return graph("Transpose", shaped, perm=order)

    def own(_: int, attention: Attention, rows: str) -> str:
        parts = attention.query, attention.key, attention.value
        queries, keys, values = (by_head(rows, part, stack.heads, (0, 2, 1, 3)) for part in parts)
        found = graph("MatMul", graph("Softmax", graph("Add", graph.dots(queries, keys), bias)), values)
        return graph("Flatten", graph("Transpose", found, perm=(0, 2, 1, 3)), axis=2)

    states = _layers(graph, stack, own)
    for number, cross in enumerate(layer.cross for layer in decoder.layers if layer.cross):
        for name, part in (("keys", cross.key), ("values", cross.value)):
            graph.output(by_head(states, part, decoder.heads, (0, 2, 3, 1)), f"{name}{number}")
    return graph


def _decoder(stack: Stack, head: Linear) -> Graph:
    """Takes a row for each hypothesis, and writes its key and value into its past, at `places`.

    Gives the log-probabilities of the tokens in `head`, and then of the row's `extra` tokens.
    """
    graph = Graph()
    own_bias, source_bias, places = graph.input("own_bias"), graph.input("source_bias"), graph.input("places", INDEX)

    def by_head(rows: str, layer: Linear) -> str:
        return graph("Reshape", graph.linear(rows, layer), [0, stack.heads, 1, -1])

    def own(number: int, attention: Attention, rows: str) -> str:
        keys, values = (
            graph.output(graph("ScatterND", graph.input(f"past{n}"), places, by_head(rows, part)), f"present{n}")
            for n, part in enumerate((attention.key, attention.value), 2 * number)
        )
        scores = graph.dots(by_head(rows, attention.query), keys)
        return graph("MatMul", graph("Softmax", graph("Add", scores, own_bias)), values)

    def cross(number: int, attention: Attention, rows: str) -> str:
        scores = graph("MatMul", by_head(rows, attention.query), graph.input(f"keys{number}"))
        return graph.dots(graph("Softmax", graph("Add", scores, source_bias)), graph.input(f"values{number}"))

    rows = _layers(graph, stack, own, cross)
    extra = graph("Flatten", graph.dots(graph("Unsqueeze", rows, [1]), graph.input("extra")))
    logits = graph.linear(rows, head), graph("Add", extra, graph.input("extra_bias"))
    graph.output(graph("LogSoftmax", graph("Concat", *logits, axis=1)), "scores")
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
    head, listed = model.head, {*shortlist.always(tokenizer, target), tokenizer.eos}
    always = sorted(listed)
    copies = np.full((len(tokenizer), shortlist.MOST_COPIES), -1, np.int32)
    for index, row in enumerate(copies):
        found = sorted(shortlist.copies(tokenizer, index) - listed)
        row[: len(found)] = found
    folder.mkdir()
    _encoder(model.encoder, model.decoder).save(folder / "encoder.onnx")
    short = Linear(head.weight[always], None if head.bias is None else head.bias[always])
    _decoder(model.decoder, short).save(folder / "decoder.onnx")
    tables = {
        "embedding": model.embedding.astype(np.float16),
        "positions": model.positions,
        "encoder_distances": model.encoder.by_distance,
        "decoder_distances": model.decoder.by_distance,
        "head": head.weight.astype(np.float16),
        "bias": np.zeros(len(tokenizer), "f") if head.bias is None else head.bias,
        "always": np.array(always),
        "copies": copies,
    }
    for name, table in tables.items():
        np.save(folder / f"{name}.npy", table)
