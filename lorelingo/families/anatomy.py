"""A Transformer as plain arrays, in terms that fit every family."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

Kind = Literal["own", "cross", "feed"]


@dataclass(frozen=True)
class Linear:
    weight: np.ndarray
    """A row for each output."""
    bias: np.ndarray | None = None

    @classmethod
    def of(cls, layer: Any, scale: float = 1.0) -> "Linear":
        """From torch's."""
        return cls(layer.weight.numpy() * scale, None if layer.bias is None else layer.bias.numpy() * scale)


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
