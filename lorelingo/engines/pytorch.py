"""The torch engine."""

import os
from collections.abc import Callable, Sequence
from itertools import chain
from pathlib import Path
from statistics import fmean
from typing import Any

import torch

from lorelingo.engines.interface import Hypothesis, Ids, Search, batches, output_limit
from lorelingo.families import models
from lorelingo.families.tokenizer import Tokenizer

_ZERO_GPU = bool(os.environ.get("SPACES_ZERO_GPU"))


def best_device() -> torch.device:
    if torch.cuda.is_available():
        return torch.device("cuda")
    return torch.device("mps" if torch.backends.mps.is_available() else "cpu")


class TorchEngine:
    def __init__(self, model: models.Model, tokenizer: Tokenizer) -> None:
        self.model, self.tokenizer = model, tokenizer
        self.size = sum(parameter.nbytes for parameter in model.parameters())

    @classmethod
    def load(cls, tokenizer: Tokenizer, adapter: Path | None) -> "TorchEngine":
        model = models.load(tokenizer, adapter)
        return cls(model if _ZERO_GPU else model.to(best_device()), tokenizer)

    def generate(self, inputs: Sequence[Ids], search: Search, openings: Sequence[Ids] = ()) -> list[list[Hypothesis]]:
        tokenizer = self.tokenizer
        banned = tokenizer.banned + [tokenizer.unk] * (not search.gaps)
        openings = openings or [[] for _ in inputs]
        return _run(_generate, self.model, banned, tokenizer.spec.max_tokens, inputs, openings, search)

    def score(self, inputs: Sequence[Ids], outputs: Sequence[Sequence[Ids]]) -> list[list[float]]:
        repeated = [ids for ids, own in zip(inputs, outputs, strict=True) for _ in own]
        scores = iter(_run(_token_scores, self.model, repeated, list(chain.from_iterable(outputs))))
        return [[sum(next(scores)) for _ in own] for own in outputs]


def _run(work: Callable[..., Any], model: models.Model, *arguments: Any) -> Any:
    """On ZeroGPU this runs in a worker that has the GPU for one call, and its arguments are pickled."""
    with torch.no_grad():
        return work(model.to("cuda") if _ZERO_GPU else model, *arguments)


if _ZERO_GPU:
    import spaces

    _run = spaces.GPU(_run)


def _budget(model: models.Model, cost: int) -> tuple[int, int]:
    """The rows and tokens of a batch, where each takes `cost` times the usual memory."""
    rows, tokens = (512, 16384) if model.device.type == "cuda" else (64, 2048)
    return max(1, rows // cost), tokens // cost


def _forcing(openings: Sequence[Ids]) -> Callable[[torch.Tensor, torch.Tensor], torch.Tensor]:
    """A logits processor that leaves each row only the next token of its input's opening."""

    def force(written: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
        step = written.shape[1] - 1
        for beams, opening in zip(scores.view(len(openings), -1, scores.shape[1]), openings, strict=True):
            if step < len(opening):
                beams.fill_(-torch.inf)[:, opening[step]] = 0
        return scores

    return force


def _generate(
    model: models.Model, banned: Ids, most: int, inputs: Sequence[Ids], openings: Sequence[Ids], search: Search
) -> list[list[Hypothesis]]:
    pad, eos = model.config.pad_token_id, model.config.eos_token_id
    owners: list[int] = []
    outputs: list[Ids] = []
    for batch in batches(inputs, *_budget(model, search.beams)):
        rows = [inputs[index] for index in batch]
        padded = models.pad(rows, pad, model.device)
        sequences = model.generate(
            input_ids=padded,
            attention_mask=(padded != pad).long(),
            max_new_tokens=output_limit(rows, most),
            min_new_tokens=1,
            num_beams=search.beams,
            num_return_sequences=search.count,
            no_repeat_ngram_size=search.no_repeat,
            suppress_tokens=banned,
            logits_processor=[_forcing([openings[index] for index in batch])] if any(openings) else None,
        )[:, 1:].tolist()
        owners += [index for index in batch for _ in range(search.count)]
        outputs += [ids[: ids.index(eos) + 1] if eos in ids else ids for ids in sequences]
    results: list[list[Hypothesis]] = [[] for _ in inputs]
    for owner, ids, own in zip(
        owners, outputs, _token_scores(model, [inputs[n] for n in owners], outputs), strict=True
    ):
        score = fmean(own[len(openings[owner]) :] or own)
        results[owner].append(Hypothesis(ids[:-1] if ids[-1] == eos else ids, score, ids[-1] == eos))
    return results


def _token_scores(model: models.Model, inputs: Sequence[Ids], outputs: Sequence[Ids]) -> list[list[float]]:
    """The log-probability of each token of each output."""
    pad = model.config.pad_token_id
    scores: list[list[float]] = [[] for _ in inputs]
    for batch in batches(outputs, *_budget(model, 2 + model.config.vocab_size // 20_000)):
        padded = models.pad([inputs[index] for index in batch], pad, model.device)
        labels = models.pad([outputs[index] for index in batch], pad, model.device)
        previous = torch.nn.functional.pad(labels[:, :-1], (1, 0), value=pad)
        logits = model(input_ids=padded, attention_mask=(padded != pad).long(), decoder_input_ids=previous).logits
        losses = torch.nn.functional.cross_entropy(
            logits.flatten(0, 1).float(), labels.flatten(), ignore_index=pad, reduction="none"
        )
        for index, row in zip(batch, (-losses.view_as(labels)).tolist(), strict=True):
            scores[index] = row[: len(outputs[index])]
    return scores
