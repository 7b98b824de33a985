"""The CTranslate2 engine. Once a model is converted and cached, it runs without torch."""

from collections.abc import Sequence
from pathlib import Path

import ctranslate2

from lorelingo.engines import cpu
from lorelingo.engines.interface import Hypothesis, Ids, Search, batches, output_limit
from lorelingo.families.tokenizer import Tokenizer

_CONVERSION = 1
"""Part of the cache key. Raise it when conversion changes."""
_ROWS, _TOKENS = 64, 4096


class CTranslateEngine:
    """In int8 with a shortlist of output tokens or, if `exact`, in float32 with all of them."""

    def __init__(self, tokenizer: Tokenizer, adapter: Path | None, target: str, exact: bool = False) -> None:
        self.tokenizer, self._exact = tokenizer, exact
        # Tokens are named by their ids, since pieces may hold characters that CTranslate2's files cannot.
        special = {tokenizer.pad: "<pad>", tokenizer.eos: "</s>", tokenizer.unk: "<unk>"}
        self._names = [special.get(index) or str(index) for index in range(len(tokenizer))]
        self._ids = {name: index for index, name in enumerate(self._names)}

        def write(folder: Path) -> None:
            from lorelingo.engines.ctranslate_convert import convert

            convert(tokenizer, adapter, self._names, target, exact, folder)

        folder = cpu.converted(tokenizer, adapter, (_CONVERSION, ctranslate2.__version__, target, exact), write)
        self.size = (folder / "model.bin").stat().st_size
        self._workers = cpu.workers()
        self.translator = ctranslate2.Translator(
            str(folder), device="cpu", inter_threads=self._workers, intra_threads=1, max_queued_batches=-1
        )
        banned = [index for index in tokenizer.banned if exact or index == tokenizer.pad]
        self._banned = [[self._names[index]] for index in banned if tokenizer.spec.is_t5 or index != tokenizer.pad]

    def _named(self, ids: Ids) -> list[str]:
        return [self._names[index] for index in ids]

    def generate(self, inputs: Sequence[Ids], search: Search) -> list[list[Hypothesis]]:
        pending: dict[int, ctranslate2.AsyncTranslationResult] = {}
        share = max(4, -(-len(inputs) // self._workers))
        for batch in batches(inputs, min(share, max(1, _ROWS // search.beams)), _TOKENS // search.beams):
            rows = [inputs[index] for index in batch]
            futures = self.translator.translate_batch(
                [self._named(row) for row in rows],
                asynchronous=True,
                beam_size=search.beams,
                num_hypotheses=search.count,
                no_repeat_ngram_size=search.no_repeat,
                max_input_length=0,
                max_decoding_length=output_limit(rows, self.tokenizer.spec.max_tokens),
                disable_unk=True,
                suppress_sequences=self._banned,
                use_vmap=not self._exact,
                return_scores=True,
                return_end_token=True,
            )
            pending.update(zip(batch, futures, strict=True))
        results = (pending[index].result() for index in range(len(inputs)))
        return [list(map(self._hypothesis, result.hypotheses, result.scores)) for result in results]

    def _hypothesis(self, names: list[str], score: float) -> Hypothesis:
        finished = names[-1:] == ["</s>"]
        return Hypothesis([self._ids[name] for name in names[: len(names) - finished]], score, finished)

    def score(self, inputs: Sequence[Ids], outputs: Sequence[Ids]) -> list[float]:
        results = self.translator.score_batch(
            list(map(self._named, inputs)), list(map(self._named, outputs)), max_batch_size=16
        )
        return [sum(result.log_probs) / len(result.log_probs) for result in results]
