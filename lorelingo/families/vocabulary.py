"""A model's pieces, and the libraries that cut text into them."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

import sentencepiece

ADDED_PIECE_SCORE = -15.0
"""The log-probability of an added piece: below that of any piece that the base has."""
BYTE_PIECE = re.compile(r"<0x([0-9A-F]{2})>")


@dataclass(frozen=True)
class Splitter:
    pieces: list[str]
    """The most frequent first."""
    split: Callable[[str], list[str]]


@dataclass(frozen=True)
class Vocabulary:
    source: Splitter
    target: Splitter
    rows: list[str]
    """The piece of each row of the model's embedding."""


def from_sentencepiece(path: Path) -> Splitter:
    model = sentencepiece.SentencePieceProcessor(model_proto=path.read_bytes())
    return _splitter(model.id_to_piece(list(range(len(model)))), lambda text: model.encode(text, out_type=str))


def from_tokenizer_json(path: Path) -> Splitter:
    import tokenizers

    model = tokenizers.Tokenizer.from_file(str(path))
    model.no_truncation()
    model.no_padding()
    pieces = [model.id_to_token(index) or "" for index in range(model.get_vocab_size())]
    return _splitter(pieces, lambda text: model.encode(text, add_special_tokens=False).tokens)


def _splitter(pieces: list[str], split: Callable[[str], list[str]]) -> Splitter:
    return Splitter(pieces, (lambda text: _without_bytes(split(text))) if "<0x80>" in pieces else split)


def _without_bytes(pieces: list[str]) -> list[str]:
    """With byte fallback, a rare character comes as its UTF-8 bytes. It is given back whole, as an unknown piece."""
    joined: list[str] = []
    for are_bytes, group in groupby(pieces, lambda piece: bool(BYTE_PIECE.fullmatch(piece))):
        run = list(group)
        joined += bytes(int(piece[3:5], 16) for piece in run).decode(errors="replace") if are_bytes else run
    return joined
