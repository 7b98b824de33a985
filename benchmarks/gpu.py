"""Training in bf16 and batched decoding on a GPU, beside stock transformers."""

import argparse
import tempfile
from functools import partial
from pathlib import Path

import torch

from benchmarks import peers
from benchmarks.common import read, row
from benchmarks.training import trainer
from benchmarks.translation import ours, race
from lorelingo import Translator, metrics
from lorelingo.training.recipe import Recipe
from lorelingo.training.train import train


def main() -> None:
    made = argparse.ArgumentParser(description=__doc__)
    made.add_argument("marian", help="a small ja→zh Marian")
    made.add_argument("corpus", type=Path, help="a prepared ja→zh-Hant folder")
    made.add_argument("test", type=Path)
    made.add_argument("--minutes", type=float, default=1, help="the peer's time")
    options = made.parse_args()
    print(torch.cuda.get_device_name())
    test, translator = read(options.test, "ja", "zh-Hant"), Translator.load(options.marian, "ja", "zh-Hant")
    model, tokenizer = peers.stock(options.marian)
    stock = peers.generate(model.cuda(), tokenizer, ">>cmn_Hans<< ", beams=2, batch=256)
    converted = partial(peers.for_taiwan, stock, test.sources)
    race("Decoding", test, {"transformers, beam 2": converted, "Lorelingo": partial(ours, translator, test.sources)}, 2)
    data, validation = (read(options.corpus / f"{split}.jsonl", "ja", "zh-Hant") for split in ("train", "validation"))
    with tempfile.TemporaryDirectory() as scratch:
        peer, own = Path(scratch) / "peer", Path(scratch) / "own"
        pairs = list(zip(data.sources, data.references, strict=True))
        trainer(options.marian, ">>cmn_Hant<< ", pairs, peer, options.minutes, 2e-3, batch=128)
        train(Recipe(options.marian, [str(options.corpus)], "ja", output=str(own), max_minutes=options.minutes / 2))
        for name, minutes, folder in (
            ("Seq2SeqTrainer and PEFT", options.minutes, peer),
            ("Lorelingo", options.minutes / 2, own),
        ):
            outputs = ours(Translator.load(folder, "ja", "zh-Hant"), validation.sources)
            row("Training", name, f"{minutes:g} min", metrics.quick(outputs, validation.references, "zh-Hant")["chrf"])


if __name__ == "__main__":
    main()
