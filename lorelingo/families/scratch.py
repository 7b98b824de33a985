"""Untrained models, with one vocabulary for both sides learnt from the corpus, so that shared characters are copied."""

import io
import json
from collections.abc import Iterable
from pathlib import Path

import sentencepiece
import torch
from transformers import MarianConfig, MarianMTModel

from lorelingo.families.recurrent import LstmConfig, LstmModel

_CHARACTERS_PER_PIECE = 300
"""With more pieces than its corpus can teach, a model memorises them."""


def create(
    kind: str,
    lines: Iterable[str],
    folder: Path,
    *,
    vocabulary: int,
    width: int,
    layers: tuple[int, int],
    seed: int = 0,
) -> None:
    """Write a model in OPUS-MT's file layout. `vocabulary` is the most pieces beyond single characters."""
    text = list(lines)
    vocabulary = min(vocabulary, sum(map(len, text)) // _CHARACTERS_PER_PIECE)
    torch.manual_seed(seed)
    proto = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(text),
        model_writer=proto,
        vocab_size=vocabulary + len({char for line in text for char in line}) + 16,
        hard_vocab_limit=False,
        character_coverage=1.0,
        split_digits=True,
        eos_id=0,
        unk_id=1,
        bos_id=-1,
        num_threads=2,
        minloglevel=2,
    )
    learnt = sentencepiece.SentencePieceProcessor(model_proto=proto.getvalue())
    pieces = [*learnt.id_to_piece(list(range(len(learnt)))), "<pad>"]
    pad = len(pieces) - 1
    common = {
        "vocab_size": len(pieces),
        "d_model": width,
        "pad_token_id": pad,
        "decoder_start_token_id": pad,
        "eos_token_id": 0,
    }
    if kind == "lstm":
        model = LstmModel(LstmConfig(**common))
    else:
        shape = {"attention_heads": max(1, width // 64), "ffn_dim": 3 * width}
        sizes = {f"{stack}_{key}": value for stack in ("encoder", "decoder") for key, value in shape.items()}
        model = MarianMTModel(
            MarianConfig(
                **common,
                **sizes,
                encoder_layers=layers[0],
                decoder_layers=layers[1],
                activation_function="relu",
                scale_embedding=True,
                max_position_embeddings=512,
                init_std=0.4 * width**-0.5,
            )
        )
    with torch.no_grad():
        model.get_input_embeddings().weight.normal_(std=0.7 * width**-0.5)[pad] = 0
    model.save_pretrained(folder)
    for side in ("source", "target"):
        (folder / f"{side}.spm").write_bytes(proto.getvalue())
    ids = {piece: index for index, piece in enumerate(pieces)}
    (folder / "vocab.json").write_text(json.dumps(ids, ensure_ascii=False), encoding="utf-8")
