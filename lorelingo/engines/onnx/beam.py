"""Beam search, in which each sentence has as many hypotheses as it needs."""

from collections.abc import Sequence

import numpy as np

from lorelingo.engines.interface import Hypothesis, Ids, Search
from lorelingo.engines.onnx.network import HIDDEN, Memory

_CLOSE = 0.3
"""A lean search follows a runner-up only while it is within this much log-probability of the best."""
_HOPE = 3.0
"""The same for a rival of a finished hypothesis. It is wide, because ending too soon is the costliest mistake."""


def search(memory: Memory, limits: Sequence[int], start: int, end: int, wanted: Search) -> list[list[Hypothesis]]:
    """`limits` has the most tokens of each sentence's output."""
    count, last_step = len(limits), np.array(limits)
    found: list[list[Hypothesis]] = [[] for _ in limits]
    to_beat = np.full(count, -np.inf)
    sentences, totals, written = np.arange(count), np.zeros(count), np.full((count, 1), start)
    while True:
        length, scores = written.shape[1], memory.step(written[:, -1])
        if length == 1 or wanted.no_repeat:
            rows, tokens = _repeating(written, wanted.no_repeat) if length > 1 else (sentences, np.full(count, end))
            scores[rows, memory.columns(rows, tokens)] = HIDDEN
        parents, columns, totals, leaders = _best(scores, totals, sentences, wanted.beams)
        sentences, tokens = sentences[parents], memory.tokens(parents, columns)
        written, finished, kept = np.column_stack([written[parents], tokens]), tokens == end, totals > HIDDEN / 2
        if wanted.lean:
            margin = np.where(finished[leaders] | (to_beat[sentences] > -np.inf), _HOPE, _CLOSE)
            rejoined = tokens == tokens[leaders]  # it would only trail behind from here on
            kept = np.where(rejoined, leaders == np.arange(len(tokens)), totals > totals[leaders] - margin)
        ended = kept & (finished | (length >= last_step[sentences]))
        for row in np.flatnonzero(ended).tolist():
            own, whole = found[sentences[row]], bool(finished[row])
            own.append(Hypothesis(written[row, 1 : length + 1 - whole].tolist(), float(totals[row]) / length, whole))
            own.sort(key=lambda one: (not one.finished, -one.score))
            if len(own) >= wanted.count:
                to_beat[sentences[row]] = own[wanted.count - 1].score if len(own) < 2 * wanted.beams else np.inf
        live = np.flatnonzero(kept & ~ended & (totals > to_beat[sentences] * length - _HOPE))
        if not len(live):
            return [own[: wanted.count] for own in found]
        live = live[memory.follow(parents[live])]
        sentences, totals, written = sentences[live], totals[live], written[live]


def score(memory: Memory, outputs: Sequence[Ids], start: int) -> list[float]:
    """The mean log-probability of each output's tokens."""
    lengths = np.array([len(ids) for ids in outputs])
    sentences, totals, tokens = np.arange(len(outputs)), np.zeros(len(outputs)), np.full(len(outputs), start)
    for position in range(lengths.max()):
        live = np.flatnonzero(lengths[sentences] > position)
        live = live[memory.follow(live)]
        sentences, scores, rows = sentences[live], memory.step(tokens[live]), np.arange(len(live))
        tokens = np.array([outputs[sentence][position] for sentence in sentences.tolist()])
        totals[sentences] += scores[rows, memory.columns(rows, tokens)]
    return list((totals / lengths).tolist())


def _best(scores: np.ndarray, totals: np.ndarray, sentences: np.ndarray, beams: int) -> tuple[np.ndarray, ...]:
    """Each sentence's best continuations: their rows, columns and totals, and which of them leads their sentence."""
    rows, columns, sums = np.arange(len(scores)), [], []
    for _ in range(beams):  # far quicker than a partial sort
        columns.append(scores.argmax(1))
        sums.append(totals + scores[rows, columns[-1]])
        scores[rows, columns[-1]] = HIDDEN
    totals, sentences = np.concatenate(sums), np.tile(sentences, beams)
    order = np.lexsort((-totals, sentences))
    first = np.searchsorted(sentences[order], sentences[order])
    kept = np.arange(len(order)) - first < beams
    best = order[kept]
    return best % len(rows), np.concatenate(columns)[best], totals[best], kept.cumsum()[first[kept]] - 1


def _repeating(written: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """The rows and the tokens that would end a second run of the same `size` tokens."""
    if written.shape[1] < size:
        return written[:0, 0], written[:0, 0]
    runs = np.lib.stride_tricks.sliding_window_view(written, size, axis=1)
    rows, places = np.nonzero((runs[..., :-1] == runs[:, -1:, 1:]).all(2))
    return rows, runs[rows, places, -1]
