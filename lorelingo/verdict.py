"""Whether one system beats another. `train`, the card, `--push`, `compare` and the app all ask here."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

from lorelingo import pages

Outcome = Literal["better", "worse", "unclear"]
SIGNIFICANT = 0.05
"""The usual level, for the paired bootstrap."""


class Verdict(NamedTuple):
    outcome: Outcome
    name: str = ""
    baseline: str = ""
    bleu_p: float = 1.0
    chrf_p: float = 1.0

    def words(self, locale: str = "en") -> str:
        return pages.phrase(locale, self.outcome if self.name else "unscored", **self._asdict())


def of(systems: Sequence[Mapping[str, Any]], number: int = 1) -> Verdict:
    """On a row of `metrics.score`, against the first.

    BLEU is blind on short lines, so a significant gain in BLEU or in chrF will do, if the other has not fallen.
    """
    if len(systems) <= number:
        return Verdict("unclear")
    baseline, own = systems[0], systems[number]
    p_values = {"bleu": own["p_value"], "chrf": own["chrf_p_value"]}
    gains = [own[metric] - baseline[metric] for metric in p_values]
    sure = [gain for gain, p_value in zip(gains, p_values.values(), strict=True) if p_value < SIGNIFICANT]
    outcome: Outcome = "unclear"
    if sure and min(gains) >= 0:
        outcome = "better"
    elif sure and max(sure) < 0:  # a sure loss is not excused by a gain that may be chance
        outcome = "worse"
    return Verdict(outcome, own["name"], baseline["name"], *p_values.values())
