"""A Marian or a T5 as plain arrays, in terms that fit both."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import nn

from lorelingo.families import models
from lorelingo.families.spec import Spec


@dataclass(frozen=True)
class Linear:
    weight: np.ndarray
    """A row for each output."""
    bias: np.ndarray | None = None


@dataclass(frozen=True)
class Norm:
    gain: np.ndarray
    bias: np.ndarray | None
    """Without one, the mean is not taken away."""
    epsilon: float


@dataclass(frozen=True)
class Attention:
    query: Linear
    key: Linear
    value: Linear
    output: Linear
    norm: Norm


@dataclass(frozen=True)
class FeedForward:
    up: Linear
    gate: Linear | None
    """Multiplies what the activation gives."""
    down: Linear
    norm: Norm


@dataclass(frozen=True)
class Layer:
    own: Attention
    cross: Attention | None
    feed: FeedForward


@dataclass(frozen=True)
class Stack:
    layers: list[Layer]
    last_norm: Norm | None
    """If there is one, each norm comes before its block. If not, after."""
    activation: str
    by_distance: np.ndarray
    """A column for each head: what it adds to the score of a key, from the farthest after the query to before it."""


@dataclass(frozen=True)
class Anatomy:
    encoder: Stack
    decoder: Stack
    embedding: np.ndarray
    positions: np.ndarray
    """Added to the embedding."""
    head: Linear


def of(model: models.Model, spec: Spec) -> Anatomy:
    """Every constant factor is already in the weights."""
    config, tables = model.config, {name: table.numpy() for name, table in models.tables(model).items()}
    encoder, decoder = (
        (_t5 if spec.is_t5 else _marian)(stack, spec.max_tokens) for stack in (model.get_encoder(), model.get_decoder())
    )
    head = Linear(tables.get("head", tables["embedding"]) * models.output_scale(model), tables.get("bias"))
    if spec.is_t5:
        return Anatomy(encoder, decoder, tables["embedding"], np.zeros((spec.max_tokens, config.d_model), "f"), head)
    stack = model.get_encoder()
    positions = stack.embed_positions.weight.numpy()[: spec.max_tokens]
    return Anatomy(encoder, decoder, tables["embedding"] * stack.embed_scale, positions, head)


def _linear(layer: nn.Linear, scale: float = 1.0) -> Linear:
    return Linear(layer.weight.numpy() * scale, None if layer.bias is None else layer.bias.numpy() * scale)


def _marian(stack: nn.Module, most: int) -> Stack:
    def norm(found: nn.LayerNorm) -> Norm:
        return Norm(found.weight.numpy(), found.bias.numpy(), found.eps)

    def attention(layer: nn.Module, name: str) -> Attention:
        found = getattr(layer, name)
        query, key, value = _linear(found.q_proj, found.scaling), _linear(found.k_proj), _linear(found.v_proj)
        return Attention(query, key, value, _linear(found.out_proj), norm(getattr(layer, f"{name}_layer_norm")))

    layers = [
        Layer(
            attention(layer, "self_attn"),
            attention(layer, "encoder_attn") if hasattr(layer, "encoder_attn") else None,
            FeedForward(_linear(layer.fc1), None, _linear(layer.fc2), norm(layer.final_layer_norm)),
        )
        for layer in stack.layers
    ]
    heads = stack.layers[0].self_attn.num_heads
    return Stack(layers, None, stack.config.activation_function, np.zeros((2 * most - 1, heads), "f"))


def _t5(stack: nn.Module, most: int) -> Stack:
    def norm(found: nn.Module) -> Norm:
        return Norm(found.weight.numpy(), None, found.variance_epsilon)

    def attention(part: nn.Module) -> Attention:
        found = getattr(part, "SelfAttention", None) or part.EncDecAttention
        return Attention(_linear(found.q), _linear(found.k), _linear(found.v), _linear(found.o), norm(part.layer_norm))

    def feed(part: nn.Module) -> FeedForward:
        found = part.DenseReluDense
        up, gate = (found.wi_0, _linear(found.wi_1)) if stack.config.is_gated_act else (found.wi, None)
        return FeedForward(_linear(up), gate, _linear(found.wo), norm(part.layer_norm))

    layers = [
        Layer(attention(own), attention(cross[0]) if cross else None, feed(last))
        for own, *cross, last in (block.layer for block in stack.block)
    ]
    square = stack.block[0].layer[0].SelfAttention.compute_bias(most, most)[0]
    by_distance = torch.cat([square[:, 0, 1:].flip(1), square[:, :, 0]], 1).T.numpy()
    return Stack(layers, norm(stack.final_layer_norm), stack.config.dense_act_fn, by_distance)
