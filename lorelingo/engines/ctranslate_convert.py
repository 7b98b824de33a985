"""Merges an adapter into its base and converts the result for CTranslate2."""

from pathlib import Path
from typing import Any

import torch
from ctranslate2.converters import TransformersConverter

from lorelingo.families import models, shortlist
from lorelingo.families.tokenizer import Tokenizer


class _Vocabulary:
    """As much of a transformers tokenizer as the converter reads."""

    pad_token, eos_token, unk_token = "<pad>", "</s>", "<unk>"

    def __init__(self, names: list[str]) -> None:
        self._names = names

    def get_vocab(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(self._names)}

    def convert_ids_to_tokens(self, index: int) -> str:
        return self._names[index]


class _Converter(TransformersConverter):
    def __init__(self, model: models.Model, names: list[str], folder: Path) -> None:
        model.config.save_pretrained(folder)
        super().__init__(str(folder))
        self._model, self._vocabulary = model, _Vocabulary(names)

    def load_model(self, *_: Any, **__: Any) -> models.Model:
        return self._model

    def load_tokenizer(self, *_: Any, **__: Any) -> _Vocabulary:
        return self._vocabulary


def convert(
    tokenizer: Tokenizer, adapter: Path | None, names: list[str], target: str, exact: bool, folder: Path
) -> None:
    model = models.load(tokenizer, adapter)
    spec = _Converter(model, names, folder)._load()
    if not tokenizer.spec.is_t5:
        _keep_start_row(spec, model, tokenizer)
    spec.validate()
    spec.optimize(quantization="float32" if exact else "int8")
    spec.save(str(folder))
    if not exact:
        _write_shortlist(tokenizer, names, target, folder / "vmap.txt")


def _keep_start_row(spec: Any, model: models.Model, tokenizer: Tokenizer) -> None:
    """The converter assumes that Marian's `<pad>` row, which starts the decoder, is zero. Fine-tuning can move it."""
    row = models.tables(model)["embedding"][tokenizer.pad]
    if torch.any(row != 0):
        weight = spec.decoder.embeddings.weight.clone()
        weight[tokenizer.unk] = row  # `<unk>` is never generated, so its row is free
        spec.decoder.embeddings.weight = weight
        spec.decoder.start_from_zero_embedding = False
        spec.config.decoder_start_token = "<unk>"


def _write_shortlist(tokenizer: Tokenizer, names: list[str], target: str, path: Path) -> None:
    """CTranslate2's vocabulary map: a source token, a tab, and the tokens that it allows. An empty key always holds."""
    always = shortlist.always(tokenizer, target)
    allowed = {"": always} | {name: shortlist.copies(tokenizer, index) - always for index, name in enumerate(names)}
    lines = (f"{name}\t{' '.join(names[index] for index in sorted(ids))}\n" for name, ids in allowed.items() if ids)
    path.write_bytes("".join(lines).encode())
