"""Text to token ids and back, for every family, without torch.

It differs from the stock tokenizers on purpose: text never becomes a control token, a piece that the
vocabulary lacks is spelled by its characters, and it can tell which characters it cannot spell at all.
"""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import regex

from lorelingo.errors import LorelingoError, first_line
from lorelingo.families.spec import Spec
from lorelingo.families.vocabulary import BYTE_PIECE
from lorelingo.manifest import Scheme
from lorelingo.orthography import GAP

Side = Literal["source", "target"]
SPACE = "▁"
NEW_ROW = -1
_CONTROL = regex.compile(r"</?s>|<pad>|<unk>|>>\w+<<")
_SENTINEL = regex.compile(rf"▁?<extra_id_\d+>|{BYTE_PIECE.pattern}")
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


class Tokenizer:
    """A base's vocabulary without its sentinels, trimmed to `scripts` if any are given, and grown by `added`.

    Added pieces come last, but before Marian's `<pad>`, which its tools expect in the last row.
    """

    def __init__(self, spec: Spec, added: Sequence[str] = (), scripts: Sequence[str] = ()) -> None:
        self.spec, self.added, self.scripts = spec, list(added), list(scripts)
        family = spec.family
        try:
            vocabulary = family.vocabulary(spec)
        except Exception as error:  # the tokenizers library raises the bare class
            raise LorelingoError(f"The tokenizer of {spec.name} is missing or damaged: {first_line(error)}") from error
        self._sides, stock = {"source": vocabulary.source, "target": vocabulary.target}, vocabulary.rows
        letters = "".join(rf"\p{{{script}}}" for script in scripts)
        foreign = regex.compile(rf"(?V1)[\p{{L}}--[A-Za-z\p{{Common}}{letters}]]") if scripts else None
        rows = [
            row
            for row, piece in enumerate(stock[: spec.config["vocab_size"]])
            if not (piece.endswith(">") and _SENTINEL.fullmatch(piece)) and not (foreign and foreign.search(piece))
        ]
        last = [rows.pop(rows.index(stock.index("<pad>")))] if family.pad_is_last else []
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
        self.banned = sorted(set(self._control.values()) - {self.eos, self.unk})
        """Ids that no output may hold. `<unk>` is for each search to allow."""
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
        pieces = (GAP if index == self.unk else self.pieces[index] for index in ids)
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
