"""Runs systems on a test set and scores them. The command line and the app both show a `Comparison`."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from lorelingo import languages, manifest, metrics, verdict
from lorelingo.corpus.prepare import line_key
from lorelingo.errors import LorelingoError
from lorelingo.evaluation import order
from lorelingo.evaluation.testset import TestSet
from lorelingo.terms.glossary import Glossary
from lorelingo.translator import Translator

TINY = 100


@dataclass(frozen=True)
class Output:
    name: str
    texts: list[str]
    seconds: float | None = None
    seen: int = 0
    """How many of the test's lines the system was trained on, where its folder tells."""


def run(translator: Translator, test: TestSet, name: str, use_terms: bool = True, beams: int | None = None) -> Output:
    started = time.perf_counter()
    results = (translator if use_terms else translator.using(Glossary())).translate(
        test.requests(use_terms), beams=beams
    )
    seconds, seen = time.perf_counter() - started, 0
    if (folder := translator.system.folder) and (folder / manifest.SEEN_LINES).is_file():
        keys = [line_key(source) for source in test.sources]
        seen = int(np.isin(keys, np.load(folder / manifest.SEEN_LINES, allow_pickle=False)).sum())
    return Output(name, [result.text for result in results], seconds, seen)


class Comparison:
    """The first output is the baseline. `glossary` adds to the terms that the rows list, for the term rate."""

    def __init__(self, test: TestSet, outputs: Sequence[Output], glossary: Glossary | None = None) -> None:
        if not outputs:
            raise LorelingoError("There is nothing to score. Give a model, or another engine's output.")
        self.test, self.outputs = test, outputs
        references, target, terms = test.references, test.reading.target, test.terms(glossary or Glossary())
        self.systems = metrics.score([(output.name, output.texts) for output in outputs], references, target)
        for scores, output in zip(self.systems, outputs, strict=True):
            scores |= metrics.details(output.texts, references, target)
            scores["term_rate"] = metrics.term_rate(output.texts, terms)
            scores["lines_per_second"] = output.seconds and len(references) / output.seconds

    @cached_property
    def by_line(self) -> list[list[float]]:
        """Each system's chrF on each line."""
        return [metrics.sentence_chrf(output.texts, self.test.references) for output in self.outputs]

    @property
    def verdicts(self) -> list[verdict.Verdict]:
        """On each system after the baseline."""
        return [verdict.of(self.systems, number) for number in range(1, len(self.systems))]

    @cached_property
    def warnings(self) -> list[str]:
        test, target = self.test, self.test.reading.target
        faults = (order.fault(output.name, output.texts, test.references, target) for output in self.outputs)
        found = [fault for fault in faults if fault]
        if not found and order.unrelated_lengths(test.sources, test.references):
            found.append("The references look shuffled or shifted: their lengths do not follow the sources'.")
        found += [
            f"{output.seen:,} of the {len(test.rows):,} lines were in the training data of {output.name}, "
            "so its scores are too high."
            for output in self.outputs
            if output.seen
        ]
        if test.in_other_script():
            found.append(f"Many references are not in the script of {languages.name(target)}, so the scores are low.")
        if test.total > len(test.rows):
            found.append(f"{test.total - len(test.rows):,} rows lack a source or a reference, and are not scored.")
        if len(test.rows) < TINY:
            found.append(f"The test set is tiny ({len(test.rows)} lines), so small differences may be chance.")
        if any(not scores["bleu"] and scores["chrf"] > 50 for scores in self.systems):
            found.append("BLEU is 0 because it needs runs of four words. Go by chrF and exact match.")
        return found

    def to_json(self) -> dict[str, Any]:
        reading = self.test.reading
        return {
            "systems": self.systems,
            "sources": reading.sources,
            "target": reading.target,
            "warnings": self.warnings,
        }
