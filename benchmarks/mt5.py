"""The memory of a whole training run on random weights of mt5-small's exact shape."""

import multiprocessing
import tempfile
from itertools import islice, product
from pathlib import Path
from typing import Any

from benchmarks.common import command, parser, row
from lorelingo import sample
from tests.support.toy import random_mt5

_ALPHABETS = {"a": (26, 135_000), "一": (150, 20_000), "а": (32, 95_000)}
"""Each script's first letter, its letters and its pieces. Training keeps the first two, about 62% of the rows."""


def generate(folder: Path) -> None:
    from sentencepiece import SentencePieceTrainer
    from sentencepiece import sentencepiece_model_pb2 as spm

    ids: dict[str, Any] = {"pad_id": 0, "eos_id": 1, "unk_id": 2, "bos_id": -1}
    SentencePieceTrainer.train(
        input=sample.SCRIPT, model_prefix=folder / "spiece", vocab_size=1200, minloglevel=2, **ids
    )
    proto = spm.ModelProto.FromString((folder / "spiece.model").read_bytes())
    pieces = dict.fromkeys(entry.piece for entry in proto.pieces)
    for first, (letters, count) in _ALPHABETS.items():
        alphabet = [chr(ord(first) + n) for n in range(letters)]
        pieces |= dict.fromkeys(map("".join, islice(product(alphabet, repeat=4), count)))
    proto.pieces.extend(
        spm.ModelProto.SentencePiece(piece=piece, score=-30) for piece in islice(pieces, len(proto.pieces), 250_100)
    )
    (folder / "spiece.model").write_bytes(proto.SerializeToString())
    random_mt5(folder)


def main() -> None:
    parser(__doc__, data=False).parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        with multiprocessing.Pool(1) as pool:  # a child starts with its parent's peak of memory
            pool.apply(generate, [Path(scratch)])
        given = ["--base", scratch, "--data", sample.SCRIPT, "--from", "zh-Hant", "--to", "en", "-o", f"{scratch}/out"]
        row("Command", "Seconds", "MB")
        command("train", "train", *given, "--max-steps", 10, "--set", "batch_tokens=1536", "--set", "validations=1")


if __name__ == "__main__":
    main()
