"""A comparison as HTML: scores, charts, and lines side by side."""

import random
from collections.abc import Sequence
from difflib import SequenceMatcher
from statistics import fmean
from typing import Any

import regex

from lorelingo import languages, pages
from lorelingo.evaluation.compare import Comparison

ORDERS = ("gain", "loss", "random")
_SHOWN = 25
_TOKEN = regex.compile(rf"[{languages.CJK}]|[^\W{languages.CJK}]+|\W")


def scores(comparison: Comparison, locale: str = "en") -> str:
    return pages.render("scores", locale=locale, comparison=comparison, lengths=_by_length(comparison))


def lines(comparison: Comparison, order: str, locale: str = "en") -> str:
    """`order` is one of `ORDERS`. A gain is the last system's chrF less the first's."""
    return pages.render("lines", locale=locale, comparison=comparison, rows=_rows(comparison, order))


def page(comparison: Comparison) -> str:
    rows = {order: _rows(comparison, order) for order in ORDERS}
    return pages.render("comparison", True, comparison=comparison, lengths=_by_length(comparison), sorted_rows=rows)


def _by_length(comparison: Comparison) -> list[tuple[str, list[float]]]:
    """Up to four bands of source length in characters, each with every system's mean chrF."""
    sizes = [len(source) for source in comparison.test.sources]
    ranked = sorted(sizes)
    tops = sorted({ranked[(len(ranked) - 1) * quarter // 4] for quarter in range(1, 5)})
    bands = []
    for low, top in zip([0, *tops], tops, strict=False):
        members = [line for line, size in enumerate(sizes) if low < size <= top]
        bands.append((f"{low + 1}–{top}", [fmean(own[line] for line in members) for own in comparison.by_line]))
    return bands


def _rows(comparison: Comparison, order: str) -> list[dict[str, Any]]:
    by_line, sources, references = comparison.by_line, comparison.test.sources, comparison.test.references
    gains = [last - first * (len(by_line) > 1) for first, last in zip(by_line[0], by_line[-1], strict=True)]
    ranked = sorted(range(len(gains)), key=gains.__getitem__, reverse=order == "gain")
    return [
        {
            "number": comparison.test.places[line] + 1,
            "source": sources[line],
            "reference": references[line],
            "outputs": [
                (_differences(output.texts[line], references[line]), own[line])
                for output, own in zip(comparison.outputs, by_line, strict=True)
            ],
        }
        for line in ([random.choice(ranked)] if order == "random" else ranked[:_SHOWN])
    ]


def _differences(output: str, reference: str) -> Sequence[tuple[str, bool]]:
    """The output in stretches, each with whether the reference has it too."""
    ours, theirs = _TOKEN.findall(output), _TOKEN.findall(reference)
    changes = SequenceMatcher(None, ours, theirs).get_opcodes()
    return [("".join(ours[start:end]), kind == "equal") for kind, start, end, _, _ in changes if end > start]
