"""A toy language that a tiny model learns in seconds: each English word is one Chinese word."""

import io
import json
import random

_TABLE = """
red 紅 rot, old 老 alt, big 大 gross, cold 冷 kalt, wolf 狼 Wolf, king 王 Herr, sword 劍 Schwert, gate 門 Tor,
river 河 Fluss, tower 塔 Turm, sees 見 sieht, finds 找 holt, takes 拿 nimmt, keeps 守 hat, and 和 und, near 近 bei
"""
WORDS, GERMAN = ({row[0]: row[column] for row in map(str.split, _TABLE.split(","))} for column in (1, 2))
LORE = WORDS | {"wolf": "獒", "king": "帝", "sword": "刃", "gate": "闕"}
"""One world's words, in characters that the base lacks."""
JAPANESE = dict(zip(WORDS, "あかさたなはまやらわいきしちにひ", strict=True))


def lines(count, seed):
    chance = random.Random(seed)
    return [" ".join(chance.sample(list(WORDS), chance.randint(2, 5))) + "." for _ in range(count)]


def render(line, words=WORDS):
    spaced = words is GERMAN
    return (" " * spaced).join(words[word] for word in line[:-1].split()) + ("." if spaced else "。")


def corpus(path, count, seed=0, words=WORDS, target="zh-Hant"):
    rows = [{"en": line, "ja": render(line, JAPANESE), target: render(line, words)} for line in lines(count, seed)]
    path.write_text("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows), encoding="utf-8")
    return path


def mt5(folder, byte_fallback=False, **shape):
    """Random weights in mT5's structure: gated GELU, sentinels, and a head of its own."""
    import sentencepiece

    folder.mkdir(parents=True)
    text = [*lines(300, 0), *(render(line, GERMAN) for line in lines(300, 0)), "привет мир"]
    proto = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(text),
        model_writer=proto,
        vocab_size=90 + 256 * byte_fallback,
        byte_fallback=byte_fallback,
        hard_vocab_limit=False,
        character_coverage=1.0,
        user_defined_symbols=["<extra_id_0>", "<extra_id_1>"],
        **{"pad_id": 0, "eos_id": 1, "unk_id": 2, "bos_id": -1, "minloglevel": 2},
    )
    (folder / "spiece.model").write_bytes(proto.getvalue())
    size = {
        "vocab_size": 96 + 256 * byte_fallback,
        "d_model": 64,
        "d_kv": 16,
        "d_ff": 128,
        "num_layers": 2,
        "num_heads": 4,
    }
    return random_mt5(folder, **size | shape)


def random_mt5(folder, **shape):
    """All but `spiece.model`. The default shape is mt5-small's."""
    import torch
    from safetensors.torch import save_file
    from transformers import MT5Config, MT5ForConditionalGeneration

    (folder / "tokenizer_config.json").write_text(json.dumps({"tokenizer_class": "T5Tokenizer", "extra_ids": 0}))
    torch.manual_seed(0)
    model = MT5ForConditionalGeneration(MT5Config(**shape))
    weights = {name: weight for name, weight in model.state_dict().items() if "embed_tokens" not in name}
    weights["lm_head.weight"] = torch.randn_like(weights["shared.weight"]) * 0.2
    save_file(weights, folder / "model.safetensors", {"format": "pt"})
    (folder / "config.json").write_text(json.dumps(model.config.to_dict() | {"tie_word_embeddings": False}))
    return folder
