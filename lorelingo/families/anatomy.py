"""A Marian or a T5 as plain arrays, in terms that fit both."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import torch
from torch import nn

from lorelingo.families import models
from lorelingo.families.spec import Spec

Kind = Literal["own", "cross", "feed"]
_MARIAN_ATTENTION: dict[Kind, str] = {"own": "self_attn", "cross": "encoder_attn"}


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
class Block:
    kind: Kind
    norm: Norm
    up: list[Linear]
    """Attention's query, key and value, or what is activated and any gate."""
    down: Linear


@dataclass(frozen=True)
class Stack:
    blocks: list[Block]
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

    blocks = []
    for layer in stack.layers:
        for kind, name in _MARIAN_ATTENTION.items():
            if found := getattr(layer, name, None):
                up = [_linear(found.q_proj, found.scaling), _linear(found.k_proj), _linear(found.v_proj)]
                blocks.append(Block(kind, norm(getattr(layer, f"{name}_layer_norm")), up, _linear(found.out_proj)))
        blocks.append(Block("feed", norm(layer.final_layer_norm), [_linear(layer.fc1)], _linear(layer.fc2)))
    heads = stack.layers[0].self_attn.num_heads
    return Stack(blocks, None, stack.config.activation_function, np.zeros((2 * most - 1, heads), "f"))


def _t5(stack: nn.Module, most: int) -> Stack:
    def norm(found: nn.Module) -> Norm:
        return Norm(found.weight.numpy(), None, found.variance_epsilon)

    def block(part: nn.Module) -> Block:
        if found := getattr(part, "DenseReluDense", None):
            up = [found.wi_0, found.wi_1] if stack.config.is_gated_act else [found.wi]
            return Block("feed", norm(part.layer_norm), list(map(_linear, up)), _linear(found.wo))
        own = hasattr(part, "SelfAttention")
        found = part.SelfAttention if own else part.EncDecAttention
        up = [found.q, found.k, found.v]
        return Block("own" if own else "cross", norm(part.layer_norm), list(map(_linear, up)), _linear(found.o))

    blocks = [block(part) for layer in stack.block for part in layer.layer]
    square = stack.block[0].layer[0].SelfAttention.compute_bias(most, most)[0]
    by_distance = torch.cat([square[:, 0, 1:].flip(1), square[:, :, 0]], 1).T.numpy()
    return Stack(blocks, norm(stack.final_layer_norm), stack.config.dense_act_fn, by_distance)
