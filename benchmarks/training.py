"""Seq2SeqTrainer with PEFT, against Lorelingo in half the time, on Wesnoth en→de."""

import tempfile
import time
from pathlib import Path
from typing import Any

import peft
import transformers

from benchmarks import peers
from benchmarks.common import T5, parser, read, row
from lorelingo import Translator, metrics
from lorelingo.corpus.prepare import prepare
from lorelingo.engines.pytorch import best_device
from lorelingo.families.models import has_bf16
from lorelingo.formats import Reading
from lorelingo.training.recipe import Recipe
from lorelingo.training.train import train


def trainer(
    base: str, prefix: str, pairs: list[tuple[str, str]], folder: Path, minutes: float, rate: float, batch: int = 16
) -> float:
    """LoRA on all linear layers, grouped by length, with a rate that falls to zero in time. Returns pairs a second."""
    model, tokenizer = peers.stock(base)
    rows = [dict(tokenizer(prefix + one, text_target=other, truncation=True, max_length=128)) for one, other in pairs]
    model = peft.get_peft_model(
        model, peft.LoraConfig(r=16, lora_alpha=32, target_modules="all-linear", task_type="SEQ_2_SEQ_LM")
    )

    class Clock(transformers.TrainerCallback):
        def on_train_begin(self, *_: Any, **__: Any) -> None:
            self.started = time.monotonic()

        def on_step_begin(self, _: Any, __: Any, control: Any, optimizer: Any, **___: Any) -> None:
            done = (time.monotonic() - self.started) / 60 / minutes
            control.should_training_stop = done >= 1
            for group in optimizer.param_groups:
                group["lr"] = rate * max(0.0, min(done / 0.03, 1 - done))

    settings = transformers.Seq2SeqTrainingArguments(
        str(folder),
        per_device_train_batch_size=batch,
        num_train_epochs=1000,
        train_sampling_strategy="group_by_length",
        bf16=has_bf16(best_device()),
        use_cpu=best_device().type == "cpu",
        save_strategy="no",
        logging_strategy="no",
        disable_tqdm=True,
    )
    collator = transformers.DataCollatorForSeq2Seq(tokenizer, model)
    run = transformers.Seq2SeqTrainer(model, settings, collator, rows, callbacks=[Clock()])
    steps = run.train().global_step
    model.save_pretrained(folder)
    return float(steps * batch / 60 / minutes)


def main() -> None:
    made = parser(__doc__)
    made.add_argument("--minutes", type=float, default=10, help="the peer's time")
    made.add_argument("--rates", type=float, nargs="+", default=[1e-3], help="learning rates to try for the peer")
    options = made.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        corpus = Path(scratch) / "corpus"
        prepare([options.data / "wesnoth/train/de"], Reading(("en",), "de"), corpus)
        data, validation = (read(corpus / f"{split}.jsonl", "en", "de") for split in ("train", "validation"))

        def show(name: str, minutes: float, model: str | Path) -> None:
            outputs = [result.text for result in Translator.load(model, "en", "de").translate(validation.sources)]
            row(name, float(minutes), metrics.quick(outputs, validation.references, "de")["chrf"])

        row("System", "Minutes", "Validation chrF")
        show("The base", 0, T5)
        for rate in options.rates:
            pairs, folder = list(zip(data.sources, data.references, strict=True)), Path(scratch) / f"peer-{rate}"
            trainer(T5, "translate English to German: ", pairs, folder, options.minutes, rate)
            show(f"Seq2SeqTrainer and PEFT, rate {rate:g}", options.minutes, folder)
        train(Recipe(T5, [str(corpus)], output=f"{scratch}/ours", max_minutes=options.minutes / 2))
        show("Lorelingo", options.minutes / 2, f"{scratch}/ours")


if __name__ == "__main__":
    main()
