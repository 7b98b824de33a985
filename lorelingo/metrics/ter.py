"""sacrebleu's TER, to the same result, without the minutes that it takes on paragraphs."""

from functools import lru_cache, partial
from typing import Any

from rapidfuzz.distance import Levenshtein
from sacrebleu.metrics import TER, lib_ter


class QuickTER(TER):
    def _compute_segment_statistics(self, hypothesis: str, ref_kwargs: dict[str, Any]) -> list[Any]:
        [reference] = ref_kwargs["ref_words"]
        numbers: dict[str, int] = {}
        one, other = (
            [numbers.setdefault(word, len(numbers)) for word in side] for side in (hypothesis.split(), reference)
        )
        return [_edits(one, other) if other else len(one), len(other)]


def _edits(words: list[Any], reference: list[Any]) -> int:
    """sacrebleu tries each shift with a slow edit distance that keeps to a band, and so is never below the true one.

    Here the true one picks the shift. If the two agree on it, sacrebleu would have picked it too.
    """
    banded = lib_ter.BeamEditDistance(reference)
    recalled = lru_cache(maxsize=2)(lambda held: banded(list(held)))

    def quick(current: list[Any], tried: list[Any]) -> tuple[int, str]:
        return recalled(tuple(tried)) if tried is current else (Levenshtein.distance(tried, reference), "")

    shifts = checked = 0
    while True:
        gain, shifted, total = lib_ter._shift(words, reference, partial(quick, words), checked)
        if total >= lib_ter._MAX_SHIFT_CANDIDATES:
            break
        if gain > 0 and recalled(tuple(words))[0] - recalled(tuple(shifted))[0] != gain:
            gain, shifted, _ = lib_ter._shift(words, reference, banded, checked)
        if gain <= 0:
            break
        words, shifts, checked = shifted, shifts + 1, total
    return shifts + recalled(tuple(words))[0]
