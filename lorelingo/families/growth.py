"""Vocabulary growth: first values for added rows, and tokenizer files that stock transformers reads."""

import json
import shutil
from pathlib import Path

import torch
from sentencepiece import sentencepiece_model_pb2

from lorelingo import orthography
from lorelingo.families import models
from lorelingo.families.spec import TOKENIZER_FILES, read_json
from lorelingo.families.tokenizer import Tokenizer

_RARE = -15.0
"""The log-probability of an added piece."""


def first_rows(model: models.Model, tokenizer: Tokenizer) -> dict[str, torch.Tensor]:
    """A character starts near its variant in the other script if the base has one, else as a random row."""
    twins = []
    for char in tokenizer.added:
        known = (tokenizer.id_of(variant) for variant in orthography.variants(char))
        twins.append(next((index for index in known if index is not None and index not in tokenizer.added_ids), -1))
    twin = torch.tensor(twins)
    rows = {}
    for name, table in models.tables(model).items():
        own = table[: tokenizer.first_added].float()
        noise = torch.randn(len(twin), *own.shape[1:]) * own.std(0)
        has_twin = (twin >= 0).view(-1, *[1] * (own.dim() - 1))
        rows[name] = torch.where(has_twin, own[twin] + 0.1 * noise, own.mean(0) + 0.5 * noise)
    return rows


def save_tokenizer(tokenizer: Tokenizer, folder: Path, whole_model: bool) -> None:
    """Write the grown tokenizer. Beside an adapter, added ids follow the base's last row; a whole model has our ids."""
    spec = tokenizer.spec
    size = spec.config["vocab_size"]
    if spec.is_t5:
        _save_t5(tokenizer, folder, whole_model)
        return
    for name in TOKENIZER_FILES:
        if (spec.folder / name).is_file():
            shutil.copyfile(spec.folder / name, folder / name)
    for side in ("source", "target"):
        proto = sentencepiece_model_pb2.ModelProto.FromString((folder / f"{side}.spm").read_bytes())
        present = {entry.piece for entry in proto.pieces}
        for piece in tokenizer.pieces:
            if len(piece) == 1 and piece not in present:
                proto.pieces.add(piece=piece, score=_RARE)
        (folder / f"{side}.spm").write_bytes(proto.SerializeToString())
    if whole_model:
        ids = {piece: index for index, piece in enumerate(tokenizer.pieces)}
    else:
        ids = read_json(spec.folder / "vocab.json") | {piece: size + n for n, piece in enumerate(tokenizer.added)}
    (folder / "vocab.json").write_text(json.dumps(ids, ensure_ascii=False), encoding="utf-8")
    path = folder / "tokenizer_config.json"
    settings = read_json(path) if path.is_file() else {}
    kept = {key: settings[key] for key in ("source_lang", "target_lang") if key in settings}
    path.write_text(json.dumps({"tokenizer_class": "MarianTokenizer", **kept}))


def _save_t5(tokenizer: Tokenizer, folder: Path, whole_model: bool) -> None:
    from transformers import T5Tokenizer

    stock = json.loads(T5Tokenizer.from_pretrained(tokenizer.spec.folder).backend_tokenizer.to_str())
    size = tokenizer.spec.config["vocab_size"]
    vocabulary = stock["model"]["vocab"][:size]
    if whole_model:
        vocabulary = [vocabulary[row] for row in tokenizer.rows[: tokenizer.first_added]]
    else:
        vocabulary += [[f"<unused_{row}>", -100.0] for row in range(len(vocabulary), size)]
    stock["model"]["vocab"] = vocabulary + [[piece, _RARE] for piece in tokenizer.added]
    stock["added_tokens"] = [token for token in stock["added_tokens"] if "extra_id" not in token["content"]]
    (folder / "tokenizer.json").write_text(json.dumps(stock, ensure_ascii=False), encoding="utf-8")
    (folder / "tokenizer_config.json").write_text(json.dumps({"tokenizer_class": "T5Tokenizer", "extra_ids": 0}))
