"""Bulk translation beside CTranslate2 at beam 2. Each figure is the best of several alternating rounds."""

import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from benchmarks import peers
from benchmarks.common import T5, parser, read, row, timed
from lorelingo import Translator, metrics
from lorelingo.evaluation.testset import TestSet
from lorelingo.translator.translator import Line


def race(name: str, test: TestSet, systems: dict[str, Callable[[], list[str]]], rounds: int) -> None:
    results = [{label: timed(work) for label, work in systems.items()} for _ in range(rounds)]
    for label in systems:
        seconds = min(result[label][1] for result in results)
        scores = metrics.quick(results[0][label][0], test.references, test.reading.target)
        row(name, label, len(test.rows) / seconds, f"{scores['chrf']:.2f}")


def ours(translator: Translator, lines: Sequence[Line], beams: int | None = None) -> list[str]:
    return [result.text for result in translator.translate(lines, beams=beams)]


def opus_sized(marian: str, folder: Path) -> str:
    """Random weights in OPUS-MT's shape, with a small Marian's pieces padded to 65,001. Half are the target's."""
    import json

    from sentencepiece import sentencepiece_model_pb2 as spm
    from transformers import MarianConfig, MarianMTModel

    pieces = list(json.loads((Path(marian) / "vocab.json").read_bytes()))[:-1]
    for side, start in (("source", 0x4E00), ("target", 0x6000)):
        proto = spm.ModelProto.FromString((Path(marian) / f"{side}.spm").read_bytes())
        known, room = set(pieces), (65_000 - len(pieces)) // (2 if side == "source" else 1)
        new = [piece for n in range(70_000) if (piece := chr(start + n // 300) + chr(0x8000 + n % 300)) not in known][
            :room
        ]
        proto.pieces.extend(spm.ModelProto.SentencePiece(piece=piece, score=-30) for piece in new)
        pieces += new
        (folder / f"{side}.spm").write_bytes(proto.SerializeToString())
    (folder / "vocab.json").write_text(json.dumps({piece: n for n, piece in enumerate([*pieces, "<pad>"])}))
    (folder / "tokenizer_config.json").write_bytes((Path(marian) / "tokenizer_config.json").read_bytes())
    shape = {"layers": 6, "attention_heads": 8, "ffn_dim": 2048}
    sizes = {f"{stack}_{key}": value for stack in ("encoder", "decoder") for key, value in shape.items()}
    ids = {"pad_token_id": 65_000, "decoder_start_token_id": 65_000, "eos_token_id": 0}
    config = MarianConfig(
        vocab_size=65_001, d_model=512, max_position_embeddings=512, activation_function="swish", **sizes, **ids
    )
    MarianMTModel(config).save_pretrained(folder)
    return str(folder)


def fixed_length(marian: str, test: TestSet, rounds: int, length: int = 24) -> None:
    """Random weights have no real confidence or end, so this times one pass of the engine."""
    from unittest.mock import patch

    from lorelingo.backends.interface import USUAL, Search, Segment

    with tempfile.TemporaryDirectory() as folder:
        model = opus_sized(marian, Path(folder))
        backend = Translator.load(model, "ja", "zh-Hans").system.backend
        peer = peers.ctranslate(model, ">>cmn_Hans<< ", 2, min_decoding_length=length, max_decoding_length=length)
        segments = list(map(Segment, test.sources))

        def one_pass(search: Search) -> list[str]:
            return [drafts[0].text for drafts in backend.generate(segments, search)]

        with patch("lorelingo.engines.onnx.engine.output_limit", return_value=length):
            systems: dict[str, Callable[[], list[str]]] = {
                "CTranslate2, beam 2": partial(peer, test.sources),
                "Lorelingo": partial(one_pass, USUAL),
                "Lorelingo, --beams 1": partial(one_pass, Search()),
                "Lorelingo, --beams 2": partial(one_pass, Search(2)),
            }
            race(f"OPUS-MT's size, {length} tokens", test, systems, rounds)


def main() -> None:
    made = parser(__doc__)
    made.add_argument("--marian", help="a small ja→zh Marian")
    made.add_argument("--adapter", help="a term-aware en→de adapter")
    made.add_argument("--rounds", type=int, default=2)
    options = made.parse_args()
    row("Model and test set", "System", "Lines/s", "chrF")
    peer, translator = peers.ctranslate(T5, "translate English to German: ", 2), Translator.load(T5, "en", "de")
    for path in ("terminology/wmt25-ende.jsonl", "terminology/iate-414.jsonl"):
        test = read(options.data / path, "en", "de")
        systems = {
            "CTranslate2, beam 2": partial(peer, test.sources),
            "Lorelingo": partial(ours, translator, test.sources),
            "Lorelingo, --beams 1": partial(ours, translator, test.sources, 1),
        }
        if options.adapter:
            systems["Lorelingo, adapter and terms"] = partial(ours, Translator.load(options.adapter), test.requests())
        race(f"t5-small, {Path(path).stem}", test, dict(systems), options.rounds)
    if options.marian:
        test = read(options.data / "ffxiv/test.jsonl", "ja", "zh-Hant")
        marian = peers.ctranslate(options.marian, ">>cmn_Hans<< ", 2)
        own = partial(ours, Translator.load(options.marian, "ja", "zh-Hant"), test.sources)
        race(
            "small Marian, FFXIV",
            test,
            {"CTranslate2, beam 2": partial(peers.for_taiwan, marian, test.sources), "Lorelingo": own},
            options.rounds,
        )
        fixed_length(options.marian, TestSet.of(test.rows[:300], test.reading), options.rounds)


if __name__ == "__main__":
    main()
