"""Stock CTranslate2 and stock transformers, each used as its documentation advises."""

import tempfile
from collections.abc import Callable, Sequence
from typing import Any

import torch
import transformers

from lorelingo import orthography
from lorelingo.engines.onnx.engine import workers
from lorelingo.hub.pull import locate

Translate = Callable[[Sequence[str]], list[str]]


def ctranslate(model: str, prefix: str, beams: int, **options: Any) -> Translate:
    """In int8, with one worker for each core and batches sorted by length."""
    import ctranslate2

    folder = str(locate(model).folder)
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    with tempfile.TemporaryDirectory() as converted:
        ctranslate2.converters.TransformersConverter(folder).convert(converted, quantization="int8", force=True)
        engine = ctranslate2.Translator(converted, inter_threads=workers(), intra_threads=1)

    def translate(lines: Sequence[str]) -> list[str]:
        tokens = [
            tokenizer.convert_ids_to_tokens(ids) for ids in tokenizer([prefix + line for line in lines]).input_ids
        ]
        results = engine.translate_batch(tokens, beam_size=beams, max_batch_size=32, **options)
        found = [tokenizer.convert_tokens_to_ids(result.hypotheses[0]) for result in results]
        return list(tokenizer.batch_decode(found, skip_special_tokens=True))

    return translate


def generate(model: Any, tokenizer: Any, prefix: str, beams: int, batch: int = 32) -> Translate:
    @torch.no_grad()
    def translate(lines: Sequence[str]) -> list[str]:
        order = sorted(range(len(lines)), key=lambda n: -len(lines[n]))
        outputs: dict[int, str] = {}
        for start in range(0, len(order), batch):
            rows = order[start : start + batch]
            inputs = tokenizer([prefix + lines[n] for n in rows], return_tensors="pt", padding=True).to(model.device)
            found = model.generate(**inputs, num_beams=beams, max_new_tokens=3 * inputs.input_ids.shape[1] + 16)
            outputs |= dict(zip(rows, tokenizer.batch_decode(found, skip_special_tokens=True), strict=True))
        return [outputs[n] for n in range(len(lines))]

    return translate


def stock(model: str) -> tuple[Any, Any]:
    folder = locate(model).folder
    return transformers.AutoModelForSeq2SeqLM.from_pretrained(folder), transformers.AutoTokenizer.from_pretrained(
        folder
    )


def for_taiwan(translate: Translate, lines: Sequence[str]) -> list[str]:
    """A peer gets our script conversion and punctuation, or its score would be far lower."""
    return [orthography.punctuate(orthography.to_script(text, "zh-Hant", True), "zh-Hant") for text in translate(lines)]
