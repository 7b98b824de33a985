"""What a model's files say about it: its family, its languages and the prefix that it expects."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from lorelingo import languages
from lorelingo.errors import LorelingoError

FAMILIES = {"marian": "marian", "t5": "t5", "mt5": "mt5", "lorelingo_lstm": "lstm"}
CLASS_NAMES = {"marian": "MarianMTModel", "t5": "T5ForConditionalGeneration", "mt5": "MT5ForConditionalGeneration"}
TOKENIZER_FILES = ("source.spm", "target.spm", "vocab.json", "spiece.model", "tokenizer.json", "tokenizer_config.json")
MODEL_FILES = ("config.json", "generation_config.json", "model.safetensors", *TOKENIZER_FILES)
PICKLED_WEIGHTS = "pytorch_model.bin"


def read_json(path: Path) -> dict[str, Any]:
    try:
        content = json.loads(path.read_bytes())
    except (OSError, ValueError) as error:
        raise LorelingoError(f"The model's {path.name} is missing or damaged.") from error
    if not isinstance(content, dict):
        raise LorelingoError(f"The model's {path.name} is damaged.")
    return content


@dataclass(frozen=True)
class Spec:
    """A whole model in a folder."""

    folder: Path
    name: str

    @cached_property
    def config(self) -> dict[str, Any]:
        return read_json(self.folder / "config.json")

    @cached_property
    def family(self) -> str:
        if (kind := self.config.get("model_type")) not in FAMILIES:
            raise LorelingoError(f"{self.name} is a {kind} model. Lorelingo runs Marian, T5 and mT5.")
        if not self.config.get("share_encoder_decoder_embeddings", True):
            raise LorelingoError(f"{self.name} has separate source and target vocabularies, which are not supported.")
        return FAMILIES[kind]

    @property
    def is_t5(self) -> bool:
        return self.family in ("t5", "mt5")

    @property
    def converts(self) -> bool:
        """Whether the CPU engines can run it."""
        return self.family != "lstm"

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
        """The directions that the files name. Empty if they name none, or a group of languages."""
        if self.is_t5:
            tasks = [task.split("_") for task in self.config.get("task_specific_params") or {}]
            return [(task[1], task[3]) for task in tasks if task[0] == "translation" and len(task) == 4]
        path = self.folder / "tokenizer_config.json"
        settings = read_json(path) if path.is_file() else {}
        source, target = (languages.named_in(str(settings.get(key))) for key in ("source_lang", "target_lang"))
        return [(source, target)] if source and target else []

    def prefix(self, source: str, target: str, tags: list[str]) -> str:
        """T5's task, or the one of Marian's language `tags` that asks for `target`."""
        if self.family == "t5":
            return f"translate {languages.name(source)} to {languages.name(target)}: "
        named = {code: tag for tag in sorted(tags, key=lambda tag: "cmn" in tag) if (code := _tag_language(tag))}
        return named.get(languages.closest("zh-Hans" if target == "zh" else target, named) or "", "")


def _tag_language(tag: str) -> str | None:
    try:
        return languages.normalize(tag.strip("<>"))
    except LorelingoError:
        return None
