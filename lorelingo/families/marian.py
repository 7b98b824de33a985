"""Marian, as OPUS-MT lays it out: a SentencePiece model for each side, and one vocabulary for both."""

import json
import shutil
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from lorelingo import languages
from lorelingo.families import vocabulary
from lorelingo.families.anatomy import Anatomy, Block, Kind, Linear, Norm, Stack
from lorelingo.families.family import Family, Model
from lorelingo.families.files import TOKENIZER_FILES, read_json
from lorelingo.families.vocabulary import Vocabulary

if TYPE_CHECKING:
    from lorelingo.families.spec import Spec
    from lorelingo.families.tokenizer import Tokenizer

_SIDES = ("source", "target")
_ATTENTION: dict[Kind, str] = {"own": "self_attn", "cross": "encoder_attn"}


class Marian(Family):
    name = model_type = "marian"
    title = "Marian model"
    stock_class: str | None = "MarianMTModel"
    has_target_pieces = pad_is_last = True

    def vocabulary(self, spec: "Spec") -> Vocabulary:
        ids = read_json(spec.folder / "vocab.json")
        source, target = (vocabulary.from_sentencepiece(spec.folder / f"{side}.spm") for side in _SIDES)
        return Vocabulary(source, target, sorted(ids, key=ids.__getitem__))

    def save_tokenizer(self, tokenizer: "Tokenizer", folder: Path, whole_model: bool) -> None:
        from sentencepiece import sentencepiece_model_pb2

        spec = tokenizer.spec
        for name in TOKENIZER_FILES:
            if (spec.folder / name).is_file():
                shutil.copyfile(spec.folder / name, folder / name)
        for side in _SIDES:
            proto = sentencepiece_model_pb2.ModelProto.FromString((folder / f"{side}.spm").read_bytes())
            present = {entry.piece for entry in proto.pieces}
            for piece in tokenizer.pieces:
                if len(piece) == 1 and piece not in present:
                    proto.pieces.add(piece=piece, score=vocabulary.ADDED_PIECE_SCORE)
            (folder / f"{side}.spm").write_bytes(proto.SerializeToString())
        if whole_model:
            ids = {piece: index for index, piece in enumerate(tokenizer.pieces)}
        else:
            added = {piece: index for index, piece in enumerate(tokenizer.added, spec.config["vocab_size"])}
            ids = read_json(spec.folder / "vocab.json") | added
        (folder / "vocab.json").write_text(json.dumps(ids, ensure_ascii=False), encoding="utf-8")
        settings = {"tokenizer_class": "MarianTokenizer", **_stated_languages(folder)}
        (folder / "tokenizer_config.json").write_text(json.dumps(settings))

    def pairs(self, spec: "Spec") -> list[tuple[str, str]]:
        stated = _stated_languages(spec.folder)
        source, target = (languages.named_in(str(stated.get(f"{side}_lang"))) for side in _SIDES)
        return [(source, target)] if source and target else []

    def prefix(self, source: str, target: str, tags: list[str]) -> str:
        mandarin_last = sorted(tags, key=lambda tag: "cmn" in tag)  # so that it wins over other Chinese languages
        named = {code: tag for tag in mandarin_last if (code := languages.tag(tag.strip("<>")))}
        return named.get(languages.closest("zh-Hans" if target == "zh" else target, named) or "", "")

    def anatomy(self, model: Model, tables: dict[str, Any], most_tokens: int) -> Anatomy:
        encoder = model.get_encoder()
        return Anatomy(
            _stack(encoder, most_tokens),
            _stack(model.get_decoder(), most_tokens),
            tables["embedding"] * encoder.embed_scale,
            encoder.embed_positions.weight.numpy()[:most_tokens],
            Linear(tables.get("head", tables["embedding"]), tables["bias"]),
        )


def _stated_languages(folder: Path) -> dict[str, Any]:
    path = folder / "tokenizer_config.json"
    settings = read_json(path) if path.is_file() else {}
    return {key: settings[key] for key in ("source_lang", "target_lang") if key in settings}


def _stack(stack: Any, most_tokens: int) -> Stack:
    def norm(found: Any) -> Norm:
        return Norm(found.weight.numpy(), found.bias.numpy(), found.eps)

    blocks = []
    for layer in stack.layers:
        for kind, name in _ATTENTION.items():
            if found := getattr(layer, name, None):
                up = [Linear.of(found.q_proj, found.scaling), Linear.of(found.k_proj), Linear.of(found.v_proj)]
                blocks.append(Block(kind, norm(getattr(layer, f"{name}_layer_norm")), up, Linear.of(found.out_proj)))
        blocks.append(Block("feed", norm(layer.final_layer_norm), [Linear.of(layer.fc1)], Linear.of(layer.fc2)))
    no_bias = np.zeros((2 * most_tokens - 1, stack.layers[0].self_attn.num_heads), "f")
    return Stack(blocks, None, stack.config.activation_function, no_bias)
