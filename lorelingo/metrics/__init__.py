"""Scores. BLEU, chrF, TER and the paired bootstrap come from sacrebleu."""

import logging
import math
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from sacrebleu.metrics import BLEU, CHRF
from sacrebleu.significance import PairedTest

from lorelingo import languages
from lorelingo.metrics.ter import QuickTER

RESAMPLES = 1000
Scores = dict[str, Any]

logging.getLogger("sacrebleu").setLevel(logging.ERROR)


def bleu(language: str) -> BLEU:
    """With the tokenizer that sacrebleu picks for this target."""
    return BLEU(trg_lang=languages.base(language))


def quick(outputs: Sequence[str], references: Sequence[str], language: str) -> Scores:
    return {
        name: metric.corpus_score(outputs, [references]).score
        for name, metric in (("bleu", bleu(language)), ("chrf", CHRF()))
    }


def sentence_chrf(outputs: Sequence[str], references: Sequence[str]) -> list[float]:
    metric = CHRF()
    return [
        metric.sentence_score(output, [reference]).score for output, reference in zip(outputs, references, strict=True)
    ]


def term_rate(outputs: Sequence[str], terms: Sequence[Sequence[Sequence[str]]]) -> float | None:
    """The share of terms with a target that is a substring of its line, in any case. A term is its targets."""
    hits = [
        any(target.lower() in output.lower() for target in term)
        for output, row in zip(outputs, terms, strict=True)
        for term in row
    ]
    return 100 * sum(hits) / len(hits) if hits else None


def score(systems: Sequence[tuple[str, Sequence[str]]], references: Sequence[str], language: str) -> list[Scores]:
    """BLEU, chrF and chrF++ of each system, with a 95% interval and, against the first system, a p-value."""
    metrics = {"bleu": bleu(language), "chrf": CHRF(), "chrf++": CHRF(word_order=2)}
    numbered: list[tuple[str, Sequence[str]]] = [
        (str(number), list(outputs)) for number, (_, outputs) in enumerate(systems)
    ]
    # sacrebleu gives the baseline its interval only if there is something to test against it.
    signatures, results = PairedTest(
        numbered + numbered[:1] * (len(numbered) == 1), metrics, [list(references)], "bs", RESAMPLES
    )()
    baseline: Mapping[str, Any] = {column: values[0] for column, values in results.items()}
    columns = dict(zip(metrics, (column for column in results if column != "System"), strict=True))
    rows = []
    for number, (name, outputs) in enumerate(systems):
        found: Mapping[str, Any] = {metric: results[column][number] for metric, column in columns.items()}
        same = number and list(outputs) == list(systems[0][1])  # the bootstrap would call no difference significant
        p_values = {
            metric: None
            if not number
            else 1.0
            if same or result.score == baseline[columns[metric]].score
            else float(result.p_value)
            for metric, result in found.items()
        }
        rows.append(
            {
                "name": name,
                **{metric: float(result.score) for metric, result in found.items()},
                "p_value": p_values["bleu"],
                "chrf_p_value": p_values["chrf"],
                "bleu_interval": float(found["bleu"].ci),
                "lines": len(references),
                "signatures": {metric: str(signatures[column]) for metric, column in columns.items()},
            }
        )
    return rows


def details(outputs: Sequence[str], references: Sequence[str], language: str) -> Scores:
    """Individual and cumulative n-gram BLEU, TER, ROUGE and exact match."""
    metric = bleu(language)
    result = metric.corpus_score(outputs, [references])
    logs = [math.log(precision) if precision else -math.inf for precision in result.precisions]
    cjk = languages.is_cjk(language)
    ter = QuickTER(normalized=cjk, asian_support=cjk)
    pairs = [
        tuple(metric.tokenizer(text.lower()).split() for text in pair) for pair in zip(outputs, references, strict=True)
    ]
    scores = {
        "bleu_individual": [result.bp * precision for precision in result.precisions],
        "bleu_cumulative": [result.bp * math.exp(sum(logs[:n]) / n) for n in range(1, 5)],
        "ter": ter.corpus_score(outputs, [references]).score,
        "ter_signature": str(ter.get_signature()),
        "exact_match": 100
        * sum(one.strip() == other.strip() for one, other in zip(outputs, references, strict=True))
        / len(outputs),
    }
    for kind in "12L":
        overlaps = [_overlap(output, reference, kind) for output, reference in pairs]
        scores[f"rouge{kind}"] = (
            100 * sum(2 * shared / (own + theirs or 1) for shared, own, theirs in overlaps) / len(pairs)
        )
        scores[f"rouge{kind}_recall"] = 100 * sum(shared / (theirs or 1) for shared, _, theirs in overlaps) / len(pairs)
    return scores


def _overlap(output: list[str], reference: list[str], kind: str) -> tuple[int, int, int]:
    """What the two share, and the size of each, in n-grams or for "L" in the longest common subsequence."""
    if kind != "L":
        one, other = (
            Counter(zip(*(tokens[n:] for n in range(int(kind))), strict=False)) for tokens in (output, reference)
        )
        return (one & other).total(), one.total(), other.total()
    places: Counter[str] = Counter()
    for place, token in enumerate(reference):
        places[token] |= 1 << place
    row = 0  # Allison and Dix: a row of the dynamic programme, as one bit for each step up
    for token in output:
        union = row | places[token]
        row = union & ~(union - (row << 1 | 1))
    return row.bit_count(), len(output), len(reference)
