"""What a model's files say about it: its family, its size and its languages."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from lorelingo.errors import LorelingoError
from lorelingo.families import FAMILIES, Family
from lorelingo.families.files import read_json


@dataclass(frozen=True)
class Spec:
    """A whole model in a folder."""

    folder: Path
    name: str

    @cached_property
    def config(self) -> dict[str, Any]:
        return read_json(self.folder / "config.json")

    @cached_property
    def family(self) -> Family:
        if (kind := self.config.get("model_type")) not in FAMILIES:
            raise LorelingoError(f"{self.name} is a {kind} model. Lorelingo runs Marian, T5 and mT5.")
        if not self.config.get("share_encoder_decoder_embeddings", True):
            raise LorelingoError(f"{self.name} has separate source and target vocabularies, which are not supported.")
        return FAMILIES[kind]

    @property
    def max_tokens(self) -> int:
        return min(512, self.config.get("max_position_embeddings", 512))

    def _most(self, *names: str) -> int:
        return max(abs(value) if isinstance(value := self.config.get(name), int) else 0 for name in names)

    @property
    def parameters(self) -> int:
        """A generous estimate from the config alone, before any weight is read."""
        width = max(self._most("d_model"), self._most("d_kv") * self._most("num_heads"))
        layers = 2 * self._most("num_layers", "num_decoder_layers", "encoder_layers", "decoder_layers")
        layer = 6 * width + 3 * self._most("d_ff", "encoder_ffn_dim", "decoder_ffn_dim")
        rows = 2 * self._most("vocab_size", "decoder_vocab_size") + 2 * self._most("max_position_embeddings")
        return width * (rows + self._most("relative_attention_num_buckets")) + max(1, layers) * (width * layer + 10_000)

    @cached_property
    def pairs(self) -> list[tuple[str, str]]:
        return self.family.pairs(self)
