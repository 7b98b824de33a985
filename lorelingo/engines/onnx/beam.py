"""Beam search, in which each sentence has as many hypotheses as it needs, and the scoring of given outputs."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from lorelingo.engines.interface import Hypothesis, Ids, Search
from lorelingo.engines.onnx.flow import Flow
from lorelingo.engines.onnx.scores import HIDDEN, Scores

_RUNNER_UP_MARGIN = 0.5
"""A lean search follows a runner-up only while it is within this much log-probability of the best."""
_FINISHED_MARGIN = 3.0
"""The same for a rival of a finished hypothesis. It is wide, because ending too soon is the costliest mistake."""


@dataclass(frozen=True)
class Bounds:
    """What a search may write."""

    longest: Sequence[int]
    """The most tokens of each sentence's output."""
    openings: Sequence[Ids]
    """What each sentence's output begins with."""
    end: int
    unknown: int


class Continuations(NamedTuple):
    """Each sentence's best next tokens, sorted by sentence and then by total. Every array has an item for each."""

    rows: np.ndarray
    """The hypothesis that it extends."""
    ids: np.ndarray
    totals: np.ndarray
    """That hypothesis's log-probability with this token."""
    leaders: np.ndarray
    """The index of the best continuation of the same sentence."""


def search(flow: Flow, bounds: Bounds, wanted: Search) -> list[list[Hypothesis]]:
    """Beam search with threshold pruning (Freitag and Al-Onaizan 2017), ranked by mean log-probability."""
    found: list[list[Hypothesis]] = [[] for _ in bounds.longest]
    longest, given = np.array(bounds.longest), np.array([len(ids) for ids in bounds.openings])
    to_beat = np.full(len(longest), -np.inf)  # the mean that a hypothesis needs to be among the results
    while scores := flow.step():
        _ban(flow, scores, bounds, wanted)
        if len(forced := np.flatnonzero(flow.lengths < given[flow.sentences])):
            places = zip(flow.sentences[forced].tolist(), flow.lengths[forced].tolist(), strict=True)
            scores.force(forced, np.array([bounds.openings[sentence][place] for sentence, place in places]))
        rows, ids, totals, leaders = _best(flow, scores, wanted.beams)
        sentences, lengths = flow.sentences[rows], flow.lengths[rows] + 1
        chosen = np.maximum(1, lengths - given[sentences])
        finished, kept = ids == bounds.end, totals > HIDDEN / 2
        if wanted.lean:
            has_rival = finished[leaders] | (to_beat[sentences] > -np.inf)
            margin = np.where(has_rival, _FINISHED_MARGIN, _RUNNER_UP_MARGIN)
            rejoined = ids == ids[leaders]  # it would only trail behind from here on
            kept = np.where(rejoined, leaders == np.arange(len(ids)), totals > totals[leaders] - margin)
        ended = kept & (finished | (lengths >= longest[sentences]))
        for n in np.flatnonzero(ended).tolist():
            own, whole = found[sentences[n]], bool(finished[n])
            written = flow.written(rows[n]) + [int(ids[n])] * (not whole)
            own.append(Hypothesis(written, float(totals[n] / chosen[n]), whole))
            own.sort(key=lambda one: (not one.finished, -one.score))
            if len(own) >= wanted.count:
                to_beat[sentences[n]] = own[wanted.count - 1].score if len(own) < 2 * wanted.beams else np.inf
        live = kept & ~ended & (totals > to_beat[sentences] * chosen - _FINISHED_MARGIN)
        flow.follow(rows[live], ids[live], totals[live])
    return [own[: wanted.count] for own in found]


def score(flow: Flow, outputs: Sequence[Sequence[Ids]]) -> list[list[float]]:
    """The log-probability of each of a sentence's outputs. Outputs share a row for as long as they begin alike."""
    flat = list(chain.from_iterable(outputs))
    sentences = np.repeat(np.arange(len(outputs)), [len(own) for own in outputs])
    lengths, tokens = np.array([len(ids) for ids in flat]), np.concatenate(flat)
    starts, totals = lengths.cumsum() - lengths, np.zeros(len(flat))
    rows = np.full(len(flat), -1)  # each output's row, or -1 before it begins and after it ends
    while scores := flow.step():
        begun, first_rows = np.flatnonzero(flow.lengths == 0), np.full(len(outputs), -1)
        first_rows[flow.sentences[begun]] = begun
        rows = np.maximum(rows, first_rows[sentences])
        active = np.flatnonzero(rows >= 0)
        own, written = rows[active], flow.lengths[rows[active]]
        ids = tokens[starts[active] + written]
        totals[active] += scores.of(own, ids)
        live = written + 1 < lengths[active]
        _, firsts, shared = np.unique(own[live] << 32 | ids[live], return_index=True, return_inverse=True)
        rows[active], rows[active[live]] = -1, shared
        flow.follow(own[live][firsts], ids[live][firsts], totals[active[live]][firsts])
    found = iter(totals.tolist())
    return [list(islice(found, len(own))) for own in outputs]


def _ban(flow: Flow, scores: Scores, bounds: Bounds, wanted: Search) -> None:
    """An empty output, `<unk>` unless gaps are wanted, and any token that would end a repeated run."""
    every, size = range(len(flow.sentences)), wanted.no_repeat
    banned = [(row, bounds.end) for row in np.flatnonzero(flow.lengths == 0).tolist()]
    banned += [] if wanted.gaps else [(row, bounds.unknown) for row in every]
    for row in every if size else ():
        ids = flow.written(row)
        tail = ids[len(ids) - size + 1 :]
        banned += [(row, ids[n]) for n in range(size - 1, len(ids)) if ids[n - size + 1 : n] == tail]
    if banned:
        scores.ban(*np.array(banned).T)


def _best(flow: Flow, scores: Scores, beams: int) -> Continuations:
    ids, gains = map(np.concatenate, zip(*(scores.pop() for _ in range(beams)), strict=True))
    rows = np.arange(len(ids)) % len(flow.sentences)
    totals, sentences = flow.totals[rows] + gains, flow.sentences[rows]
    order = np.lexsort((-totals, sentences))
    first = np.searchsorted(sentences[order], sentences[order])  # where each one's sentence begins in that order
    kept = np.arange(len(order)) - first < beams
    best = order[kept]
    return Continuations(rows[best], ids[best], totals[best], kept.cumsum()[first[kept]] - 1)
