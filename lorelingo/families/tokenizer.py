"""Text to token ids and back, for every family, without torch.

It differs from the stock tokenizers on purpose: text never becomes a control token, a piece that the
vocabulary lacks is spelled by its characters, and it can tell which characters it cannot spell at all.
"""

import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

import regex
import sentencepiece

from lorelingo.errors import LorelingoError, first_line
from lorelingo.families.spec import Spec, read_json
from lorelingo.manifest import Scheme

Side = Literal["source", "target"]
SPACE = "▁"
NEW_ROW = -1
_CONTROL = regex.compile(r"</?s>|<pad>|<unk>|>>\w+<<")
_SENTINEL = regex.compile(r"▁?<extra_id_\d+>|<0x[0-9A-F]{2}>")
_PLAINER = str.maketrans("’‘“”„«»—–―─‐‑「」『』、。", '\'\'"""""------"""",.')


@dataclass(frozen=True)
class Inline:
    """A target term, written into the source."""

    text: str


@dataclass(frozen=True)
class Prompt:
    """What the model is asked to translate."""

    parts: tuple[str | Inline, ...]
    second: str = ""
    """The same sentence in the second source language."""


@dataclass(frozen=True)
class _Splitter:
    pieces: list[str]
    split: Callable[[str], list[str]]


def _sentencepiece(path: Path) -> _Splitter:
    model = sentencepiece.SentencePieceProcessor(model_proto=path.read_bytes())
    return _Splitter(model.id_to_piece(list(range(len(model)))), lambda text: model.encode(text, out_type=str))


def _tokenizer_json(path: Path) -> _Splitter:
    import tokenizers

    model = tokenizers.Tokenizer.from_file(str(path))
    model.no_truncation()
    model.no_padding()
    pieces = [model.id_to_token(index) or "" for index in range(model.get_vocab_size())]
    return _Splitter(pieces, lambda text: model.encode(text, add_special_tokens=False).tokens)


def _read(spec: Spec) -> tuple[dict[Side, _Splitter], list[str]]:
    """The two sides' splitters, and the piece of each row of the model's embedding."""
    try:
        if not spec.is_t5:
            ids = read_json(spec.folder / "vocab.json")
            source, target = (_sentencepiece(spec.folder / f"{side}.spm") for side in ("source", "target"))
            return {"source": source, "target": target}, sorted(ids, key=ids.__getitem__)
        path = spec.folder / "spiece.model"
        shared = _sentencepiece(path) if path.is_file() else _tokenizer_json(spec.folder / "tokenizer.json")
        return {"source": shared, "target": shared}, shared.pieces
    except Exception as error:  # the tokenizers library raises the bare class
        raise LorelingoError(f"The tokenizer of {spec.name} is missing or damaged: {first_line(error)}") from error


class Tokenizer:
    """A base's vocabulary without its sentinels, trimmed to `scripts` if any are given, and grown by `added`.

    Added pieces come last, but before Marian's `<pad>`, which CTranslate2 expects in the last row.
    """

    def __init__(self, spec: Spec, added: Sequence[str] = (), scripts: Sequence[str] = ()) -> None:
        self.spec, self.added, self.scripts = spec, list(added), list(scripts)
        self._sides, stock = _read(spec)
        letters = "".join(rf"\p{{{script}}}" for script in scripts)
        foreign = regex.compile(rf"(?V1)[\p{{L}}--[A-Za-z\p{{Common}}{letters}]]") if scripts else None
        rows = [
            row
            for row, piece in enumerate(stock[: spec.config["vocab_size"]])
            if not (piece.endswith(">") and _SENTINEL.fullmatch(piece)) and not (foreign and foreign.search(piece))
        ]
        last = [] if spec.is_t5 else [rows.pop(rows.index(stock.index("<pad>")))]
        self.first_added = len(rows)
        self.rows = rows + [NEW_ROW] * len(added) + last
        """For each id, its row in the base model."""
        self.pieces = [stock[row] for row in rows] + self.added + [stock[row] for row in last]
        self._ids = {piece: index for index, piece in enumerate(self.pieces)}
        self.pad, self.eos, self.unk = (self._ids[piece] for piece in ("<pad>", "</s>", "<unk>"))
        self._control = {
            piece: self._ids.pop(piece) for piece in self.pieces if piece[:1] in "<>" and _CONTROL.fullmatch(piece)
        }
        self.tags = [piece for piece in self._control if piece.startswith(">>")]
        self.banned = sorted(set(self._control.values()) - {self.eos})
        """Ids that no output may hold."""
        self._prefixes: dict[str, list[int]] = {}

    def __len__(self) -> int:
        return len(self.pieces)

    def encode(self, text: str, side: Side) -> list[int]:
        pieces = self._sides[side].split(text)
        try:
            return [self._ids[piece] for piece in pieces]
        except KeyError:
            return [index for piece in pieces for index in self._spell(piece)]

    def _spell(self, piece: str) -> list[int]:
        if piece in self._ids:
            return [self._ids[piece]]
        return [self._ids.get(char, self._ids.get(char.translate(_PLAINER), self.unk)) for char in piece]

    def encode_prompt(self, prompt: Prompt, scheme: Scheme) -> list[int]:
        """The model's input. Training and serving both build it here."""
        if scheme.prefix not in self._prefixes:
            tag = self._control.get(scheme.prefix)
            self._prefixes[scheme.prefix] = self.encode(scheme.prefix, "source") if tag is None else [tag]
        ids = list(self._prefixes[scheme.prefix])
        if scheme.term_mark:
            mark = self._spell(scheme.term_mark)
            for part in prompt.parts:
                ids += (
                    self.encode(part, "source")
                    if isinstance(part, str)
                    else mark + self.encode(part.text, "target") + mark
                )
        else:
            ids += self.encode("".join(part if isinstance(part, str) else part.text for part in prompt.parts), "source")
        ids.append(self.eos)
        if prompt.second and scheme.second_source:
            second = [index for index in self.encode(prompt.second, "source") if index != self.unk]
            if len(ids) + len(second) < self.spec.max_tokens // 2:
                ids += [*second, self.eos]
        return ids

    def decode(self, ids: Iterable[int]) -> str:
        pieces = (self.pieces[index] for index in ids)
        return " ".join("".join(piece for piece in pieces if piece not in self._control).replace(SPACE, " ").split())

    def unspellable(self, text: str, side: Side = "source", exactly: bool = False) -> set[str]:
        """The characters of `text` that would be lost. With `exactly`, also marks that would get a plainer form."""
        lost = set()
        for char in set(text).difference(self._ids):
            pieces = "".join(piece for piece in self._sides[side].split(char) if piece not in self._ids)
            if any(part not in self._ids and (exactly or part.translate(_PLAINER) not in self._ids) for part in pieces):
                lost.add(char)
        return lost

    def missing_pieces(self, characters: Iterable[str], side: Side) -> set[str]:
        """What must be added to spell `characters` exactly."""
        lost = self.unspellable("".join(characters), side, exactly=True)
        return {part for char in lost for part in unicodedata.normalize("NFKC", char) if part not in self._ids} - {" "}

    def id_of(self, piece: str) -> int | None:
        return self._ids.get(piece)

    def own_pieces(self, side: Side) -> list[str]:
        """The pieces of one side's SentencePiece model, most frequent first."""
        return [piece for piece in self._sides[side].pieces if piece in self._ids]

    @cached_property
    def added_ids(self) -> range:
        return range(self.first_added, self.first_added + len(self.added))
