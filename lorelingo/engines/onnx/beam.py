"""Beam search, in which each sentence has as many hypotheses as it needs."""

from collections.abc import Sequence

import numpy as np

from lorelingo.engines.interface import Hypothesis, Ids, Search
from lorelingo.engines.onnx.flow import Flow
from lorelingo.engines.onnx.scores import HIDDEN, Scores

_CLOSE = 0.5
"""A lean search follows a runner-up only while it is within this much log-probability of the best."""
_HOPE = 3.0
"""The same for a rival of a finished hypothesis. It is wide, because ending too soon is the costliest mistake."""


def search(flow: Flow, limits: Sequence[int], end: int, wanted: Search) -> list[list[Hypothesis]]:
    """`limits` has the most tokens of each sentence's output."""
    found: list[list[Hypothesis]] = [[] for _ in limits]
    longest, to_beat = np.array(limits), np.full(len(limits), -np.inf)
    while scores := flow.step():
        _ban(flow, scores, end, wanted.no_repeat)
        rows, ids, totals, leaders = _best(flow, scores, wanted.beams)
        sentences, lengths = flow.sentences[rows], flow.lengths[rows] + 1
        finished, kept = ids == end, totals > HIDDEN / 2
        if wanted.lean:
            margin = np.where(finished[leaders] | (to_beat[sentences] > -np.inf), _HOPE, _CLOSE)
            rejoined = ids == ids[leaders]  # it would only trail behind from here on
            kept = np.where(rejoined, leaders == np.arange(len(ids)), totals > totals[leaders] - margin)
        ended = kept & (finished | (lengths >= longest[sentences]))
        for n in np.flatnonzero(ended).tolist():
            own, whole = found[sentences[n]], bool(finished[n])
            written = flow.written(rows[n]) + [int(ids[n])] * (not whole)
            own.append(Hypothesis(written, float(totals[n] / lengths[n]), whole))
            own.sort(key=lambda one: (not one.finished, -one.score))
            if len(own) >= wanted.count:
                to_beat[sentences[n]] = own[wanted.count - 1].score if len(own) < 2 * wanted.beams else np.inf
        live = kept & ~ended & (totals > to_beat[sentences] * lengths - _HOPE)
        flow.follow(rows[live], ids[live], totals[live])
    return [own[: wanted.count] for own in found]


def score(flow: Flow, outputs: Sequence[Ids]) -> list[float]:
    """The mean log-probability of each output's tokens."""
    lengths, means = np.array([len(ids) for ids in outputs]), np.empty(len(outputs))
    every, firsts = np.concatenate(outputs), lengths.cumsum() - lengths
    while scores := flow.step():
        ids = every[firsts[flow.sentences] + flow.lengths]
        totals, live = flow.totals + scores.of(ids), flow.lengths + 1 < lengths[flow.sentences]
        means[flow.sentences] = totals / lengths[flow.sentences]
        flow.follow(np.flatnonzero(live), ids[live], totals[live])
    return list(means.tolist())


def _ban(flow: Flow, scores: Scores, end: int, size: int) -> None:
    """An empty output, and any token that would end a second run of the same `size` tokens."""
    banned = [(row, end) for row in np.flatnonzero(flow.lengths == 0).tolist()]
    for row in range(len(flow.sentences)) if size else ():
        ids = flow.written(row)
        tail = ids[len(ids) - size + 1 :]
        banned += [(row, ids[n]) for n in range(size - 1, len(ids)) if ids[n - size + 1 : n] == tail]
    if banned:
        scores.ban(*np.array(banned).T)


def _best(flow: Flow, scores: Scores, beams: int) -> tuple[np.ndarray, ...]:
    """Each sentence's best continuations: their rows, tokens and totals, and which of them leads their sentence."""
    ids, gains = map(np.concatenate, zip(*(scores.pop() for _ in range(beams)), strict=True))
    rows = np.arange(len(ids)) % len(flow.sentences)
    totals, sentences = flow.totals[rows] + gains, flow.sentences[rows]
    order = np.lexsort((-totals, sentences))
    first = np.searchsorted(sentences[order], sentences[order])
    kept = np.arange(len(order)) - first < beams
    best = order[kept]
    return rows[best], ids[best], totals[best], kept.cumsum()[first[kept]] - 1
